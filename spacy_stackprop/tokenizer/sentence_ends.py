"""Where sentences start in edited prose, as far as its punctuation makes that plain.

The segmenter learns from these labels as it does from a treebank's.
"""

from collections.abc import Sequence
from random import Random

import numpy as np

from ..data.arrays import MISSING, Ints
from ..data.punctuation import CLOSING_BRACKET, MARKS, OPENING_BRACKET, QUOTE, STOPS
from .full_stops import FullStops

_SINGLE_QUOTES = "'", "’", "‘"
# In words. A longer bracket may hold whole sentences.
_SHORT_BRACKET = 25
# How often an abbreviation is put in at each kind of place. The first is the largest.
_BEFORE_NUMBER, _BEFORE_NAME, _BEFORE_WORD = 0.08, 0.03, 0.003
_AT_START, _AT_END, _NUMBERED = 0.01, 0.07, 0.015
# And the title of a work, before a word.
_TITLE = 0.0005

# A word, whether whitespace follows it, and 1, 0 or MISSING for a sentence's start.
type Labelled = tuple[str, bool, int]


def label_paragraph(
    words: Sequence[str], gaps: Sequence[bool], stops: FullStops, chance: Random
) -> list[Labelled]:
    """With more abbreviations and titles put in, as a text has too few of them."""
    starts = label_starts(words, gaps, stops).tolist()
    result: list[Labelled] = []
    for word, gap, start in zip(words, gaps, starts, strict=True):
        draw = chance.random()
        if draw > _BEFORE_NUMBER or not stops.abbreviations or len(result) < 2:
            pass
        elif start == 1 and result[-1][:2] == (".", True):
            if draw < _AT_END and result[-2][2] == 0:
                if stops.starts_after(last := chance.choice(stops.final), word):
                    result[-2:] = [(last, True, 0)]
            elif draw < _AT_END + _AT_START and word in stops.openers:
                first, *rest = _shortened(chance.choice(words).title(), stops, chance)
                number = str(chance.randrange(1, 13))
                result += [(first[0], first[1], 1), *rest, (number, True, 0)]
                word, start = word.lower(), 0
        elif start == 0 and result[-1][1] and result[-1][0][-1] not in ".?!":
            if word.islower() and draw < _TITLE:
                result += _title(words, chance)
            elif word[0].isdigit() and draw < _NUMBERED and stops.numbered:
                name = chance.choice(stops.numbered)
                result += [(name, False, 0), (".", True, 0)]
            elif word[0].isdigit() or (word.islower() and draw < _BEFORE_WORD):
                result += _shortened(chance.choice(words), stops, chance)
            elif word.istitle() and word not in stops.openers and draw < _BEFORE_NAME:
                result += _before_name(chance.choice(result)[0], stops, chance)
        result.append((word, gap, start))
    return result


def _shortened(word: str, stops: FullStops, chance: Random) -> list[Labelled]:
    """A real abbreviation, or this word's beginning, or some of its letters.

    Half are cut off from their full stops, as unknown ones are.
    """
    letters = word if chance.random() < 0.6 else word[:1] + word[2::2]
    short = letters[: chance.randint(2, 6)]
    is_whole = short == word and len(word) > 1
    if chance.random() < 0.4 or not short.isalpha() or is_whole:
        short = chance.choice(stops.abbreviations)[:-1]
    if chance.random() < 0.5:
        return [(f"{short}.", True, 0)]
    return [(short, False, 0), (".", True, 0)]


def _before_name(word: str, stops: FullStops, chance: Random) -> list[Labelled]:
    """An initial, a real abbreviation, or a title made from this word."""
    if word.isalpha() and chance.random() < 0.3:
        return [(f"{word[: chance.randint(3, 4)].title()}.", True, 0)]
    letter = word[0].upper() if chance.random() < 0.8 else word[0]
    return _shortened(letter, stops, chance)


def _title(words: Sequence[str], chance: Random) -> list[Labelled]:
    """The first few of these words in quotes, some with a "?" or a "!"."""
    own = [word.title() for word in words[: chance.randint(1, 5)] if word.isalpha()]
    signs = [*chance.choice(["", "?", "!"]), '"']
    title = [('"', False, 0), *((word, True, 0) for word in own[:-1])]
    title += ((word, False, 0) for word in [*own[-1:], *signs[:-1]])
    return [*title, (signs[-1], True, 0)] if own else []


def label_starts(words: Sequence[str], gaps: Sequence[bool], stops: FullStops) -> Ints:
    """1, 0 or MISSING for each word of a paragraph."""
    starts = np.zeros(len(words), np.int64)
    starts[:1] = 1
    for stop, word in enumerate(words[:-1]):
        if word in STOPS or (word[-1] == "." and word[0].isalnum()):
            start = stop + 1
            while start < len(words) and not gaps[start - 1] and _closes(words[start]):
                start += 1
            if start < len(words) and words[start] not in STOPS:
                starts[start] = _label(words, gaps, stop, start, stops)
    opened = None
    for place, word in enumerate(words):
        if MARKS.get(word) == OPENING_BRACKET:
            opened = place
        elif MARKS.get(word) == CLOSING_BRACKET and opened is not None:
            if not starts[opened] and place - opened < _SHORT_BRACKET:
                starts[opened : place + 1] = 0
            opened = None
    return starts


def _closes(word: str) -> bool:
    return MARKS.get(word) in (CLOSING_BRACKET, QUOTE) or word in _SINGLE_QUOTES


def _label(
    words: Sequence[str],
    gaps: Sequence[bool],
    stop: int,
    start: int,
    stops: FullStops,
) -> int:
    mark, is_enclosed = words[stop], start > stop + 1
    rest = words[start : start + 6]
    first = next((word for word in rest[:3] if word[0].isalnum()), "")
    if words[start][0] in ",;:" or not first:
        return 0 if first else MISSING
    if mark not in STOPS:  # an abbreviation
        if words[start] == first and stops.starts_after(mark, first):
            return 1 if stop else MISSING
        return MISSING if len(first) == 1 or is_enclosed else 0
    if ".." in mark or mark == "…" or (mark.isascii() and not gaps[start - 1]):
        return MISSING
    if first[0].islower():
        return 0 if mark != "." else MISSING
    if first in stops.openers:
        return MISSING if stop < 2 and mark == "." else 1
    if mark == ".":
        # It may follow an abbreviation that the tokenizer did not know.
        before = words[stop - 1]
        if first[0].isdigit() and before in stops.numbered:
            return 0
        is_short = len(before) < 2 or (len(before) < 5 and before.istitle()) or stop < 2
        is_note = first[0].isdigit() or MARKS.get(words[start]) == OPENING_BRACKET
        return MISSING if is_short or is_note else 1
    if is_enclosed and words[start] == first:
        # "Why?" Tom asked.
        is_tag = len(rest) > 2 and rest[1].islower() and rest[2] in (".", ",")
        return 0 if is_tag else MISSING
    return 1
