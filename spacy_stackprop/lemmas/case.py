"""A lemma's case, which is decided apart from its ending."""

import unicodedata
from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

from .candidates import NAME, Tagged, Tags, tag_contexts
from .edit_trees import AS_WRITTEN, LOWER, TITLE, is_simple, small
from .known_words import KnownWords
from .ranker import Choice

_UPPER = "u"
CASES = LOWER, TITLE, AS_WRITTEN, _UPPER
CASE_CHOICES = [Choice(case, ()) for case in CASES]


def in_case(lemma: str, case: str, text: str) -> str:
    """`lemma` is in small letters, and `text` is the word as it was written."""
    if case == LOWER:
        return lemma
    if case == TITLE and is_simple(text) and is_simple(lemma):
        return lemma.capitalize()
    written = unicodedata.normalize("NFC", text)
    if len(form := small(text)) != len(written):
        written = form
    shared = (
        len(form)
        if form == lemma
        else sum(takewhile(bool, map(str.__eq__, form, lemma, strict=False)))
    )
    if case == AS_WRITTEN:
        return written[:shared] + lemma[shared:]
    # The word's own capital, as Turkish has two for what others write as "i".
    first = written[0] if shared and written[0].isupper() else lemma[0].title()
    return first + (lemma[1:].upper() if case == _UPPER else lemma[1:])


class CaseSetting(NamedTuple):
    """All that decides the case. Many words share one."""

    tags: Tags
    is_first: bool
    shape: str
    size: int
    seen: str  # the cases that its lemmas had in training
    usual: str  # its case in raw text
    ending: str

    def contexts(self) -> list[str]:
        (pos, _, _), is_first, shape, size, seen, usual, ending = self
        return [
            *tag_contexts(*self.tags)[:4],
            f"{shape} {pos}",
            f"{shape} {pos} {is_first} {bool(seen)}",
            f"{shape} {pos} #{size}",
            f"{shape} ={seen}",
            f"{shape} ={seen} {pos} {is_first}",
            f"{shape} {usual} {pos}",
            f"{shape} {usual} ={seen}",
            f"-{ending} {pos}",
        ]


def is_usual(text: str, pos: str) -> bool:
    """Whether it is written as such words are, so that its spelling says no more."""
    return text.isalpha() and (text.istitle() if pos == NAME else text.islower())


def case_setting(
    word: Tagged, lemma: str, rules: Iterable[str], known: KnownWords
) -> CaseSetting:
    """`rules` are those that the word had in training."""
    text = word.text
    shape = "x" if text.islower() else "X" if text.isupper() else "xX"
    if text[0].isupper() and text[1:].islower():
        shape = "Xx"
    is_plain = is_usual(text, word.pos)
    return CaseSetting(
        word.tags,
        word.is_first,
        shape if text.isalpha() else f"{shape}-",
        0 if is_plain else min(len(text), 7),
        "".join(sorted({rule[0] for rule in rules})),
        "" if is_plain else known.usage(lemma)[1],
        "" if is_plain else lemma[-3:],
    )
