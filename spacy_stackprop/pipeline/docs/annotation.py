"""Reading the annotation that Docs already have, which may be partial."""

from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc

from ...data.analysis import ROOT, Annotation
from ...data.arrays import MISSING, Bools, Ints
from ...data.batch import Batch
from .batch import to_batch, token_at
from .confidence import read_confidence
from .multiwords import read_whole_tokens


def read_annotation(docs: Sequence[Doc]) -> Annotation:
    batch = to_batch(docs)
    token_heads, words = _token_heads(docs, batch), batch.word_tokens
    rooted = _reach_root(docs, batch, token_heads)
    annotation = Annotation(batch, *_sentence_starts(batch, token_heads, rooted))
    annotation.columns = {
        n: keys[words] for n, keys in batch.given.items() if n != "head"
    }
    annotation.confidence = read_confidence(docs, batch)
    word_of = np.full(len(batch) + 1, MISSING)
    word_of[words] = np.arange(len(words))
    for first, whole in batch.whole_tokens().items():
        word_of[whole.token] = first + (whole.shown or 0)
    annotation.heads = word_of[token_heads[words]]
    read_whole_tokens(docs, annotation)
    return annotation


def _token_heads(docs: Sequence[Doc], batch: Batch) -> Ints:
    """spaCy stores a missing head as a root with no label, or with a left-over one."""
    relative, deps = batch.given["head"].view(np.int64), batch.given["dep"]
    heads = np.arange(len(batch)) + relative
    stray = (heads < 0) | (heads >= len(batch))
    stray |= batch.text_numbers[np.where(stray, 0, heads)] != batch.text_numbers
    if stray.any():
        raise _broken(docs, batch, stray, "has a head outside its Doc")
    roots = (relative == 0) & (deps != 0)
    named = roots.copy()
    named[roots] = [batch.strings[key].upper() == ROOT for key in deps[roots].tolist()]
    roots &= named | ~_in_doc_with(batch, named)
    heads[(relative == 0) & ~roots] = MISSING
    return heads


def _reach_root(docs: Sequence[Doc], batch: Batch, heads: Ints) -> Bools:
    """Whether each token's heads lead to a root. Refuses cycles."""
    places = np.arange(len(heads))
    tops = parents = np.where(heads == MISSING, places, heads)
    for _ in range(int(batch.text_lengths.max(initial=0)).bit_length()):
        tops = tops[tops]
    if (circling := parents[tops] != tops).any():
        raise _broken(
            docs, batch, np.isin(places, tops[circling]), "is on a cycle of heads"
        )
    return heads[tops] != MISSING


def _sentence_starts(batch: Batch, heads: Ints, rooted: Bools) -> tuple[Bools, Bools]:
    """The tokens that start a sentence, and those of which we can be sure.

    spaCy puts a start at the left edge of each subtree that has a root. Next to a
    missing head, that may not be where the sentence starts.
    """
    preset, doc_starts = batch.starts, batch.text_starts()
    starts = (preset == 1) | doc_starts
    is_root = heads == np.arange(len(heads))
    parsed = _in_doc_with(batch, is_root)
    segments = starts.cumsum()
    has_root = np.bincount(segments, is_root)[segments] > 0
    roots_before = is_root.cumsum() - is_root
    follows_root = roots_before > np.maximum.accumulate(roots_before * doc_starts)
    starts &= doc_starts | ~parsed | (has_root & follows_root)
    certain = (preset != 0) & (~parsed | (rooted & np.roll(rooted, 1)))
    # Every Doc has its first token marked, annotated or not.
    certain[doc_starts] = (parsed | _in_doc_with(batch, preset == -1))[doc_starts]
    return starts, certain


def _in_doc_with(batch: Batch, flags: Bools) -> Bools:
    return np.bincount(batch.text_numbers, flags)[batch.text_numbers] > 0


def _broken(
    docs: Sequence[Doc], batch: Batch, culprits: Bools, problem: str
) -> ValueError:
    token = token_at(docs, batch, int(culprits.argmax()))
    doc, index = token.doc, token.i
    context = doc[max(index - 5, 0) : index + 6].text
    return ValueError(
        f"Broken gold tree: token {index} ({token.text!r}) {problem}, near {context!r}."
    )
