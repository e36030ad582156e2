"""Multiword tokens in the extensions, as Tokens have no place for them."""

from bisect import bisect_right
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import numpy as np
from spacy.tokens import Doc, Token

from ...data.analysis import Analysis
from ...data.arrays import MISSING, Bools
from ...data.batch import Batch
from .batch import token_at
from .extensions import (
    CONFIDENCE,
    HEAD_WORD,
    WORDS,
    Word,
    key,
    mark_multiword,
    stored_words,
)


def store_multiwords(docs: Sequence[Doc], analysis: Analysis) -> Bools | slice:
    """Returns the words whose annotation goes on a Token."""
    batch, wholes = analysis.batch, {}
    for first, multiword in batch.multiwords.items():
        token = token_at(docs, batch, multiword.token)
        mark_multiword(doc := token.doc, token.i, multiword.text, multiword.forms)
        if multiword.is_whole:
            wholes[first] = token
        else:
            for place, form in enumerate(multiword.forms, token.i):
                if (subtoken := doc[place]).text != form:
                    subtoken.norm_ = form
    if not wholes:
        return slice(None)
    shown = np.ones(len(batch.word_keys), bool)
    for first, token in wholes.items():
        words = _store_words(analysis, first, token)
        shown[first : first + len(words)] = [word["is_head"] for word in words]
    if "dep" in analysis.columns:
        _store_head_words(docs, analysis, shown)
    return shown


def read_whole_tokens(docs: Sequence[Doc], annotation: Analysis) -> None:
    """Correct the words of such Tokens, which all have their Token's annotation."""
    batch, heads = annotation.batch, annotation.heads
    for first, whole in batch.whole_tokens().items():
        token = token_at(docs, batch, whole.token)
        for child in token.children:
            inner = token.doc.user_data.get(key(HEAD_WORD, child.idx))
            if inner is not None:
                number = _shown_in(batch, whole.token - token.i + child.i)
                if number != MISSING:
                    heads[number] = _word_in(batch, whole.token, inner)
        words = stored_words(token, whole.forms) or [{}] * len(whole.forms)
        for place, word in enumerate(words, first):
            if place != first + (whole.shown or 0):
                heads[place] = _find_head(batch, token, whole.token, word.get("head"))
                for name, keys in annotation.columns.items():
                    (keys[place],) = batch.strings.add([word.get(name, "")])
                if annotation.confidence is not None and CONFIDENCE in word:
                    annotation.confidence[place] = word[CONFIDENCE]


def _store_words(analysis: Analysis, first: int, token: Token) -> list[Word]:
    whole, shown = analysis.batch.multiwords[first], analysis.shown(first)
    old = stored_words(token, whole.forms) or [{"text": form} for form in whole.forms]
    words = [dict(word, is_head=n == shown) for n, word in enumerate(old)]
    if whole.shown not in (None, shown):
        _show(token, words[shown])
    for place, word in enumerate(words, first):
        for name, keys in analysis.columns.items():
            word[name] = analysis.label(int(keys[place]))
        if "dep" in analysis.columns:
            word["head"] = _address(analysis, token, place)
        if analysis.confidence is not None:
            word[CONFIDENCE] = float(analysis.confidence[place])
    token.doc.user_data[key(WORDS, token.idx)] = words
    return words


def _show(token: Token, word: Word) -> None:
    """Put on the Token what an earlier component said of its new head word."""
    for name in word.keys() & {"pos", "tag", "lemma"}:
        setattr(token, f"{name}_", word[name])
    if word.get("morph"):
        token.set_morph(word["morph"])


def _store_head_words(docs: Sequence[Doc], analysis: Analysis, shown: Bools) -> None:
    """Mark each Token whose head is a word that no Token shows."""
    batch, heads = analysis.batch, analysis.heads
    for doc in docs:
        for name in list(doc.user_data):
            if type(name) is tuple and name[:2] == ("._.", HEAD_WORD):
                del doc.user_data[name]
    for word in np.flatnonzero(shown & ~shown[heads] & (heads != MISSING)).tolist():
        token = token_at(docs, batch, int(batch.word_tokens[word]))
        if address := _address(analysis, token, word):
            token.doc.user_data[key(HEAD_WORD, token.idx)] = address[1]


def _address(analysis: Analysis, token: Token, word: int) -> tuple[int, int] | None:
    """In characters from a word's Token to its head's, and in words within that one."""
    word_tokens = analysis.batch.word_tokens
    if (head := int(analysis.heads[word])) == MISSING:
        return None
    other = token.nbor(int(word_tokens[head] - word_tokens[word]))
    first = int(word_tokens.searchsorted(word_tokens[head]))
    return other.idx - token.idx, head - first


def _find_head(batch: Batch, token: Token, number: int, address: Any) -> int:
    """The reverse of `_address`. `number` is the Token's in the batch."""
    if not address:
        return MISSING
    character, last = token.idx + address[0], token.doc[-1]
    if not 0 <= character < last.idx + len(last):  # in a Doc made from a Span
        return MISSING
    place = bisect_right(token.doc, character, key=attrgetter("idx")) - 1
    return _word_in(batch, number - token.i + place, address[1])


def _word_in(batch: Batch, token: int, place: int) -> int:
    first, end = batch.word_tokens.searchsorted([token, token + 1]).tolist()
    return min(first + place, end - 1) if first < end else MISSING


def _shown_in(batch: Batch, token: int) -> int:
    multiword = batch.multiwords.get(first := _word_in(batch, token, 0))
    return first + (multiword.shown or 0) if multiword else first
