"""Reading the annotation that Docs already have, which may be partial."""

from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc

from ...data.analysis import ROOT, Analysis, Annotation
from ...data.arrays import MISSING, Bools, Ints
from ...data.batch import Batch
from .batch import to_batch, token_at
from .confidence import read_confidence
from .multiwords import read_whole_tokens


def read_annotation(docs: Sequence[Doc]) -> Annotation:
    """To learn from or to score, so a cycle is an error."""
    batch = to_batch(docs, is_annotated=True)
    heads = _token_heads(docs, batch)
    known = _known_starts(batch, heads, _reach_root(docs, batch, heads))
    annotation = Annotation(batch, _sentence_starts(batch, heads), known)
    return _read_words(docs, annotation, heads)


def read_parse(docs: Sequence[Doc]) -> Analysis:
    """To write out, whether or not the heads make trees."""
    batch = to_batch(docs, is_annotated=True)
    heads = _token_heads(docs, batch)
    starts = _sentence_starts(batch, heads)
    # A word that hangs from whitespace takes the head of that.
    for word in np.flatnonzero(batch.is_word & ~batch.is_word[heads]).tolist():
        seen, head = {word, MISSING}, heads[word]
        while head not in seen and not batch.is_word[head]:
            seen.add(head)
            head = heads[head]
        heads[word] = head
    return _read_words(docs, Analysis(batch, starts), heads)


def _read_words[Found: Analysis](
    docs: Sequence[Doc], annotation: Found, token_heads: Ints
) -> Found:
    batch, words = annotation.batch, annotation.batch.word_tokens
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


def _sentence_starts(batch: Batch, heads: Ints) -> Bools:
    """spaCy puts a start at the left edge of each subtree that has a root.

    Next to a missing head, that may not be where the sentence starts.
    """
    text_starts, is_root = batch.text_starts(), heads == np.arange(len(heads))
    starts = (batch.starts == 1) | text_starts
    segments = starts.cumsum()
    has_root = np.bincount(segments, is_root)[segments] > 0
    roots_before = is_root.cumsum() - is_root
    follows_root = roots_before > np.maximum.accumulate(roots_before * text_starts)
    is_parsed = _in_doc_with(batch, is_root)
    return starts & (text_starts | ~is_parsed | (has_root & follows_root))


def _known_starts(batch: Batch, heads: Ints, rooted: Bools) -> Bools:
    """The tokens of which we can be sure whether they start a sentence."""
    is_parsed = _in_doc_with(batch, heads == np.arange(len(heads)))
    known = (batch.starts != 0) & (~is_parsed | (rooted & np.roll(rooted, 1)))
    # Every Doc has its first token marked, annotated or not.
    firsts = batch.text_starts()
    known[firsts] = (is_parsed | _in_doc_with(batch, batch.starts == -1))[firsts]
    return known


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
