"""Writing and reading the extensions, which hold what a Token has no place for."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from spacy.tokens import Doc, Token

from ...data.arrays import MISSING, Bools, Floats, Hashes, Ints
from ...data.batch import Tokens
from .extensions import CONFIDENCE, HEAD_WORD, WORDS, key, mark_multiword

Word = dict[str, Any]


def store_multiwords(
    tokens: Tokens,
    columns: dict[str, Hashes],
    heads: Ints | None,
    confidence: Floats | None,
) -> tuple[Bools | slice, list[Callable[[], None]]]:
    """Returns the words whose annotation goes on a Token, and what to do after that.

    Of the words of one Token, it is the one nearest to the root.
    """
    wholes = {}
    for first, multiword in tokens.multiwords.items():
        doc, start = tokens.locate(multiword.token)
        mark_multiword(doc, start, multiword.text, multiword.forms)
        if multiword.is_whole:
            wholes[first] = multiword.forms, doc[start]
        else:
            for place, form in enumerate(multiword.forms, start):
                if (token := doc[place]).text != form:
                    token.norm_ = form
    if not wholes:
        return slice(None), []
    shown = np.ones(len(tokens.word_keys), bool)
    moved: list[Callable[[], None]] = []
    for first, (forms, token) in wholes.items():
        places = range(first, first + len(forms))
        old = _stored(token, forms) or [{"text": form} for form in forms]
        main = earlier = _main(old)
        if heads is not None:
            main = int(np.argmin([_depth(heads, place) for place in places]))
        words = [dict(word, is_head=n == main) for n, word in enumerate(old)]
        for place, word in zip(places, words, strict=True):
            word |= {n: tokens.strings[int(keys[place])] for n, keys in columns.items()}
            if heads is not None:
                word["head"] = _address(tokens, token, int(heads[place]))
            if confidence is not None:
                word[CONFIDENCE] = float(confidence[place])
            shown[place] = word["is_head"]
        token.doc.user_data[key(WORDS, token.idx)] = words
        if main != earlier and len(old[main]) > 1:
            moved.append(partial(_show, token, words[main]))
    if heads is not None:
        _store_head_words(tokens, heads, shown)
    return shown, moved


def store_confidence(tokens: Tokens, words: Ints, confidence: Floats) -> None:
    ends = words.searchsorted(tokens.doc_lengths.cumsum()).tolist()
    characters = tokens["idx"][words].tolist()
    entries = [key(CONFIDENCE, character) for character in characters]
    values = confidence.tolist()
    for doc, start, end in zip(tokens.docs, [0, *ends], ends, strict=False):
        doc.user_data.update(zip(entries[start:end], values[start:end], strict=True))


def read_confidence(tokens: Tokens) -> Iterator[tuple[int, float]]:
    """For the words that have one."""
    sure: dict[int, float] = {}
    for doc, place in tokens.places():
        if any(CONFIDENCE in name for name in doc.user_data if type(name) is tuple):
            sure |= _confidences(tokens, doc, place)
    for first, main, words in read_whole_tokens(tokens) if sure else ():
        for number, word in enumerate(words, first):
            if number != main and CONFIDENCE in word:
                sure[number] = word[CONFIDENCE]
    return iter(sure.items())


def _confidences(tokens: Tokens, doc: Doc, place: slice) -> dict[int, float]:
    first, end = tokens.word_tokens.searchsorted([place.start, place.stop]).tolist()
    characters = tokens["idx"][tokens.word_tokens[first:end]].tolist()
    values = (doc.user_data.get(key(CONFIDENCE, c)) for c in characters)
    return {n: value for n, value in enumerate(values, first) if value is not None}


def read_whole_tokens(tokens: Tokens) -> Iterator[tuple[int, int, list[Word]]]:
    """For each Token of several words: its first word, the one it shows, and all."""
    for first, multiword in tokens.multiwords.items():
        if multiword.is_whole:
            doc, start = tokens.locate(multiword.token)
            words = _stored(doc[start], multiword.forms) or [{}] * len(multiword.forms)
            yield first, first + _main(words), words


def find_head(tokens: Tokens, token: int, address: Any) -> int:
    """The reverse of `_address`."""
    if not address:
        return MISSING
    doc, place = tokens.locate(token)
    characters = tokens["idx"][token - place : token - place + len(doc)]
    character = max(doc[place].idx + address[0], 0)
    head = token - place + int(characters.searchsorted(character, side="right")) - 1
    return word_in(tokens, head, address[1])


def word_in(tokens: Tokens, token: int, place: int) -> int:
    first, end = tokens.word_tokens.searchsorted([token, token + 1]).tolist()
    return min(first + place, end - 1) if first < end else MISSING


def extension(tokens: Tokens, token: int, name: str) -> Any:
    doc, place = tokens.locate(token)
    return doc.user_data.get(key(name, doc[place].idx))


def _stored(token: Token, forms: tuple[str, ...]) -> list[Word] | None:
    words = token.doc.user_data.get(key(WORDS, token.idx))
    return words if words and len(words) == len(forms) else None


def _main(words: list[Word]) -> int:
    return next((n for n, word in enumerate(words) if word.get("is_head")), 0)


def _depth(heads: Ints, word: int) -> int:
    depth = 0
    while heads[word] not in (word, MISSING):
        word, depth = heads[word], depth + 1
    return depth


def _address(tokens: Tokens, token: Token, head: int) -> tuple[int, int] | None:
    """In characters from this Token to the head's, and in words within that one."""
    if head == MISSING:
        return None
    other = tokens.word_tokens[head]
    first = int(tokens.word_tokens.searchsorted(other))
    return int(tokens["idx"][other]) - token.idx, head - first


def _store_head_words(tokens: Tokens, heads: Ints, shown: Bools) -> None:
    """Mark each Token whose head is a word that no Token shows."""
    for doc in tokens.docs:
        for name in list(doc.user_data):
            if type(name) is tuple and name[:2] == ("._.", HEAD_WORD):
                del doc.user_data[name]
    for word in np.flatnonzero(shown & ~shown[heads] & (heads != MISSING)).tolist():
        doc, place = tokens.locate(int(tokens.word_tokens[word]))
        if address := _address(tokens, doc[place], int(heads[word])):
            doc.user_data[key(HEAD_WORD, doc[place].idx)] = address[1]


def _show(token: Token, word: Word) -> None:
    """Put on the Token what an earlier component said of its new head word."""
    for name in word.keys() & {"pos", "tag", "lemma"}:
        setattr(token, f"{name}_", word[name])
    if word.get("morph"):
        token.set_morph(word["morph"])
