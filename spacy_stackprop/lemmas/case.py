"""A lemma's case, which is decided apart from its ending."""

import unicodedata
from collections.abc import Iterable
from itertools import takewhile

from .candidates import Tagged, tag_contexts
from .edit_trees import AS_WRITTEN, LOWER, TITLE, small
from .known_words import KnownWords
from .ranker import Choice

_UPPER = "u"
CASES = LOWER, TITLE, AS_WRITTEN, _UPPER
CASE_CHOICES = [Choice(case, ()) for case in CASES]


def in_case(lemma: str, case: str, text: str) -> str:
    """`lemma` is in small letters, and `text` is the word as it was written."""
    if case == LOWER:
        return lemma
    written = unicodedata.normalize("NFC", text)
    if len(form := small(text)) != len(written):
        written = form
    shared = sum(takewhile(bool, map(str.__eq__, form, lemma, strict=False)))
    if case == AS_WRITTEN:
        return written[:shared] + lemma[shared:]
    # The word's own capital, as Turkish has two for what others write as "i".
    first = written[0] if shared and written[0].isupper() else lemma[0].title()
    return first + (lemma[1:].upper() if case == _UPPER else lemma[1:])


def case_contexts(
    word: Tagged, lemma: str, seen: Iterable[str], known: KnownWords
) -> list[str]:
    """`seen` are the rules that the word had in training."""
    text, pos = word.text, word.pos
    shape = "x" if text.islower() else "X" if text.isupper() else "xX"
    if text[0].isupper() and text[1:].islower():
        shape = "Xx"
    shape += "" if text.isalpha() else "-"
    cases = "".join(sorted({rule[0] for rule in seen}))
    usual = known.usage(lemma)[1]
    return [
        *tag_contexts(pos, word.tag, word.morph)[:4],
        f"{shape} {pos}",
        f"{shape} {pos} {word.is_first} {bool(cases)}",
        f"{shape} {pos} #{min(len(text), 7)}",
        f"{shape} ={cases}",
        f"{shape} ={cases} {pos} {word.is_first}",
        f"{shape} {usual} {pos}",
        f"{shape} {usual} ={cases}",
        f"-{lemma[-3:]} {pos}",
    ]
