"""What the segmenter sees beyond its window: stops, open brackets and open quotes.

Saved segmenters depend on these, so a change here is a change of the model format.
"""

import numpy as np

from ..data.arrays import Bools, Hashes, Ints
from ..data.punctuation import (
    CLOSING_BRACKET,
    MARKS,
    NONE,
    OPENING_BRACKET,
    QUOTE,
    STOP,
)
from ..data.strings import keys_of
from ..kernels.compilation import flat_kernel, inner_kernel

CUES, VALUES = 4, 32
# In words. A bracket or a quote that is open for longer was never closed.
_REACH = 60
_KEYS = keys_of(list(MARKS))
# A hash table with no two of them in one slot.
_SLOTS = next(n for n in range(512, 2**16) if len(set(_KEYS % n)) == len(_KEYS))
_SLOT_KEYS, _SLOT_MARKS = np.zeros(_SLOTS, np.uint64), np.zeros(_SLOTS, np.uint8)
_SLOT_KEYS[_KEYS % _SLOTS], _SLOT_MARKS[_KEYS % _SLOTS] = _KEYS, list(MARKS.values())


def find_cues(keys: Hashes, gaps: Bools, texts: Ints) -> Ints:
    """(words, CUES): for the boundary before each word, numbers below VALUES."""
    cues, marks = np.zeros((len(keys), CUES), np.uint8), np.empty(len(keys), np.uint8)
    _find_cues(_SLOT_KEYS, _SLOT_MARKS, keys, gaps, texts, marks, cues)
    return cues


@inner_kernel
def _size(words: int) -> int:
    """From 0 to 7."""
    size = min(words, 4)
    return size + (words > 6) + (words > 12) + (words > 24)


@flat_kernel
def _find_cues(
    slot_keys: Hashes,
    slot_marks: Ints,
    keys: Hashes,
    gaps: Bools,
    texts: Ints,
    marks: Ints,
    cues: Ints,
) -> None:
    count = len(keys)
    for word in range(count):
        slot = keys[word] % np.uint64(len(slot_keys))
        marks[word] = slot_marks[slot] if slot_keys[slot] == keys[word] else NONE
    # How far it is to the next stop, and whether the text ends before there is one.
    distance, is_end = 0, True
    for word in range(count - 1, -1, -1):
        if marks[word] == STOP or word + 1 == count or texts[word + 1] != texts[word]:
            distance, is_end = 0, marks[word] != STOP
        cues[word, 0] = 2 * _size(distance) + is_end
        distance += 1
    begun = since = bracket = quote = 0
    bracket_leads = quote_leads = False
    for word in range(count):
        if word == 0 or texts[word] != texts[word - 1]:
            begun, since, bracket, quote = word, 0, -1, -1
        # How long the stretch is that would end here, and whether it is the first.
        cues[word, 1] = 2 * _size(since) + (word - since <= begun)
        mark, leads = marks[word], since == 0 or marks[word - 1] == STOP
        if mark == NONE:
            before = word - 1
            while before > begun and marks[before] > STOP:
                before -= 1
            since = 1 if word > begun and marks[before] == STOP else since + 1
        elif mark == OPENING_BRACKET and (bracket < 0 or word - bracket > _REACH):
            bracket, bracket_leads = word, leads
        elif mark == CLOSING_BRACKET and bracket >= 0:
            _enclose(cues[:, 2], texts, bracket, word, bracket_leads)
            bracket = -1
        elif mark == QUOTE:
            is_apart = word == begun or gaps[word - 1]
            if quote >= 0 and not (
                is_apart
                and not gaps[word]
                and marks[word - 1] != QUOTE
                and word + 1 < count
                and texts[word + 1] == texts[word]
            ):
                _enclose(cues[:, 3], texts, quote, word, quote_leads)
                quote = -1
            elif is_apart or not gaps[word]:
                quote, quote_leads = word, leads or marks[word - 1] == QUOTE


@inner_kernel
def _enclose(cues: Ints, texts: Ints, first: int, last: int, leads: bool) -> None:
    """Mark what is inside, and the word after. `leads` says that it follows a stop."""
    if last - first <= _REACH:
        length = _size((last - first) // 2)
        cues[first + 1 : last + 1] = 1 + 2 * min(length, 6) + leads
        if last + 1 < len(texts) and texts[last + 1] == texts[last]:
            cues[last + 1] = 16 + 2 * length + leads
