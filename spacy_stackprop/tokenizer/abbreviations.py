"""Lessons in abbreviations: short texts for a tokenizer, as tokens and spaces."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from random import Random

from .full_stops import LONGEST, MANY, FullStops

_REPEATS = 3
_FEWEST_IN_TREEBANK = 5
_MOST_INITIALS, _INITIALISMS = 1000, 200
_INITIALISM = re.compile(r"(?:[^\W\d_]\.){2,}")


def abbreviation_lessons(
    tokens: Sequence[str], prose: Iterable[str], listed: Iterable[str]
) -> Iterator[Sequence[str]]:
    """None for a treebank that cuts the full stop off its abbreviations."""
    counts = Counter(tokens)
    if sum(t[-1] == "." and t[:-1].isalpha() for t in counts) < _FEWEST_IN_TREEBANK:
        return iter(())
    stops = FullStops(prose)

    def is_word(text: str) -> bool:
        return counts[text] + stops.bare[text] / 10 >= 2

    # "Mass." is listed, and must not take the full stop of "mass".
    own = [
        text
        for text in listed
        if len(text) > 2
        and text[-1] == "."
        and text[0].isalpha()
        and not is_word(text[:-1])
    ]
    smalls = {text[:-1].lower() for text in own}
    alike = sorted(w for w in smalls if is_word(w) and counts[f"{w}."] == 0)
    # Nor must the treebank's "Sun." and "No." take those of the common words.
    theirs = (text[:-1] for text in counts if text[-1] == "." and len(text) > 2)
    common = sorted(word for word in theirs if stops.bare[word.lower()] >= MANY)
    alike += (word for word in common for _ in range(counts[f"{word}."]))
    made_up = _initialisms(list(filter(_INITIALISM.fullmatch, counts)))
    return chain(
        _prose_lessons(stops, own), [[w, "."] for w in alike] * _REPEATS, made_up
    )


def _prose_lessons(stops: FullStops, listed: Iterable[str]) -> Iterator[Sequence[str]]:
    """`listed` are more abbreviations, with their full stops."""
    for abbreviation in sorted({*stops.abbreviations, *listed}):
        yield from [[abbreviation]] * _REPEATS
    initials = []
    for word, following in sorted(stops.after.items()):
        if len(word) == 1:
            for text in sorted(following.elements()):
                if text in stops.openers:
                    initials.append([word, ".", " ", text])
                elif text.isalpha() and (
                    text.islower() or len(text) == 1 or stops.is_name(text)
                ):
                    initials.append([f"{word}.", " ", text])
        elif len(word) <= LONGEST and stops.bare[word] > 3 * following.total():
            yield [word, "."]  # which a treebank may have as an abbreviation
    chance = Random(0)
    yield from chance.sample(initials, min(len(initials), _MOST_INITIALS))
    letters = sorted({lesson[0][0] for lesson in initials if lesson[0].isupper()})
    for opener in sorted(stops.openers) if letters else ():
        yield [chance.choice(letters), ".", " ", opener]
    yield from [[letter, "."] for letter in letters] * _REPEATS


def _initialisms(real: Sequence[str]) -> Iterator[Sequence[str]]:
    """Others such as "U.S.", from their letters."""
    letters, chance = "".join(real).replace(".", ""), Random(0)
    for _ in range(_INITIALISMS if len(real) >= _FEWEST_IN_TREEBANK else 0):
        yield [".".join(chance.choices(letters, k=chance.randint(2, 4))).upper() + "."]
