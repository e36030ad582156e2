"""Reading the annotation that Docs already have, which may be partial."""

import numpy as np

from ...data.arrays import MISSING, Bools, Ints
from ...data.batch import Tokens
from ...inference.sentences import first_words
from .extensions import HEAD_WORD
from .multiwords import Word, extension, find_head, read_whole_tokens, word_in

ROOT = "ROOT"


class Annotation:
    """Arrays by word. A root is its own head; a missing label is the empty string."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        words = tokens.word_tokens
        self.labels = {
            name: tokens.strings.many(tokens[name][words])
            for name in ("pos", "tag", "morph", "lemma", "dep")
        }
        token_heads = _token_heads(tokens)
        rooted = _reach_root(tokens, token_heads)
        word_of = np.full(len(tokens) + 1, MISSING)
        word_of[words] = np.arange(len(words))
        wholes = list(read_whole_tokens(tokens))
        for _, main, _ in wholes:
            word_of[words[main]] = main
        self.heads: Ints = word_of[token_heads[words]]
        for whole in wholes:
            self._read_words(*whole, word_of)
        starts, certain = _sentence_starts(tokens, token_heads, rooted)
        # Whether each word is first in its sentence, and whether that is known.
        self.first: Bools = first_words(tokens, starts)
        self.first_is_known: Bools = certain[words]

    def _read_words(
        self, first: int, main: int, words: list[Word], word_of: Ints
    ) -> None:
        """Those of one Token. The main one has the Token's own annotation."""
        tokens = self.tokens
        token = int(tokens.word_tokens[first])
        doc, place = tokens.locate(token)
        for child in doc[place].children:
            child = token - place + child.i
            if (inner := extension(tokens, child, HEAD_WORD)) is not None:
                self.heads[word_of[child]] = word_in(tokens, token, inner)
        for place, word in enumerate(words, first):
            if place != main:
                self.heads[place] = find_head(tokens, token, word.get("head"))
                for name, labels in self.labels.items():
                    labels[place] = word.get(name, "")


def _token_heads(tokens: Tokens) -> Ints:
    """spaCy stores a missing head as a root with no label, or with a left-over one."""
    relative, deps = tokens.signed("head"), tokens["dep"]
    heads = np.arange(len(tokens)) + relative
    stray = (heads < 0) | (heads >= len(tokens))
    stray |= tokens.doc_numbers[np.where(stray, 0, heads)] != tokens.doc_numbers
    if stray.any():
        raise _broken(tokens, stray, "has a head outside its Doc")
    roots = (relative == 0) & (deps != 0)
    named = roots.copy()
    named[roots] = [tokens.strings[key].upper() == ROOT for key in deps[roots].tolist()]
    roots &= named | ~_in_doc_with(tokens, named)
    heads[(relative == 0) & ~roots] = MISSING
    return heads


def _reach_root(tokens: Tokens, heads: Ints) -> Bools:
    """Whether each token's heads lead to a root. Refuses cycles."""
    places = np.arange(len(heads))
    tops = parents = np.where(heads == MISSING, places, heads)
    for _ in range(int(tokens.doc_lengths.max(initial=0)).bit_length()):
        tops = tops[tops]
    if (circling := parents[tops] != tops).any():
        raise _broken(tokens, np.isin(places, tops[circling]), "is on a cycle of heads")
    return heads[tops] != MISSING


def _sentence_starts(tokens: Tokens, heads: Ints, rooted: Bools) -> tuple[Bools, Bools]:
    """The tokens that start a sentence, and those of which we can be sure.

    spaCy puts a start at the left edge of each subtree that has a root. Next to a
    missing head, that may not be where the sentence starts.
    """
    marks, doc_starts = tokens.signed("sent_start"), tokens.doc_starts()
    starts = (marks == 1) | doc_starts
    is_root = heads == np.arange(len(heads))
    parsed = _in_doc_with(tokens, is_root)
    segments = starts.cumsum()
    has_root = np.bincount(segments, is_root)[segments] > 0
    roots_before = is_root.cumsum() - is_root
    follows_root = roots_before > np.maximum.accumulate(roots_before * doc_starts)
    starts &= doc_starts | ~parsed | (has_root & follows_root)
    certain = (marks != 0) & (~parsed | (rooted & np.roll(rooted, 1)))
    # Every Doc has its first token marked, annotated or not.
    certain[doc_starts] = (parsed | _in_doc_with(tokens, marks == -1))[doc_starts]
    return starts, certain


def _in_doc_with(tokens: Tokens, flags: Bools) -> Bools:
    return np.bincount(tokens.doc_numbers, flags)[tokens.doc_numbers] > 0


def _broken(tokens: Tokens, culprits: Bools, problem: str) -> ValueError:
    token = int(culprits.argmax())
    doc, index = tokens.locate(token)
    context = doc[max(index - 5, 0) : index + 6].text
    return ValueError(
        f"Broken gold tree: token {index} ({doc[index].text!r}) {problem}, "
        f"near {context!r}."
    )
