"""What edited text shows of full stops: abbreviations, and how sentences begin."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from math import isqrt
from random import Random

# A word, a full stop after it or none, and what comes next.
_WORD = re.compile(
    r"(?<![\w.'’/-])([^\W\d_]+(?:\.[^\W\d_]{1,2})*)(?![\w'’-])"
    r"(?:(\.)(?![.\w])(?=([,;:]|\s+[(\[]?\w+)?))?"
)
_LONGEST = 5
_REPEATS = 3
_FEWEST_IN_TREEBANK = 5
_MOST_INITIALS, _INITIALISMS = 1000, 200
_INITIALISM = re.compile(r"(?:[^\W\d_]\.){2,}")
# A word opens sentences if it did so this often, and is seldom a name.
_OPENINGS = 4
_MANY = 40
# Where an abbreviation ends a sentence.
NEVER, BEFORE_OPENER, BEFORE_CAPITAL = range(3)


class FullStops:
    def __init__(self, paragraphs: Iterable[str]) -> None:
        self.bare = Counter[str]()
        # The words that came after each word and a full stop.
        self.after: dict[str, Counter[str]] = {}
        for paragraph in paragraphs:
            found = _WORD.findall(paragraph)
            self.bare.update([word for word, stop, _ in found if not stop])
            for word, stop, following in found:
                if stop:
                    self.after.setdefault(word, Counter())[following.strip()] += 1
        opening = Counter[str]()
        for word, following in self.after.items():
            if self.bare[word] > following.total() and len(word) > 1:
                opening.update(following)
        self.openers = {
            word
            for word, count in opening.items()
            if count >= _OPENINGS
            and word.istitle()
            and self.bare[word] < 8 * count
            and self.bare[word.lower()] >= self.bare[word] / 2
        }
        self.abbreviations = sorted(
            f"{w}." for w in self.after if self._is_abbreviation(w)
        )
        # The words, such as "No", whose full stop mostly comes before a number.
        self.numbered = sorted(
            word
            for word, following in self.after.items()
            if sum(n for text, n in following.items() if text.isdecimal())
            > max(following.total() / 4, _REPEATS)
            and len(word) <= _LONGEST
        )
        self.endings = {text: self._ending(text) for text in self.abbreviations}
        # Those that may end a sentence. Common ones are repeated.
        self.final = [
            text
            for text, ending in self.endings.items()
            if ending != NEVER
            for _ in range(isqrt(self.after[text[:-1]].total()))
        ] or self.abbreviations

    def starts_after(self, abbreviation: str, word: str) -> bool:
        """Whether a sentence is likely to."""
        ending = self.endings.get(abbreviation, BEFORE_OPENER)
        if ending == BEFORE_CAPITAL and word.istitle() and not self.is_name(word):
            return True
        return ending != NEVER and word in self.openers

    def _ending(self, abbreviation: str) -> int:
        following = self.after[abbreviation[:-1]]
        capitals = sum(n for word, n in following.items() if word[:1].isupper())
        openers = sum(n for word, n in following.items() if word in self.openers)
        if openers > max(capitals / 2, 1):
            return BEFORE_CAPITAL
        # A title comes before names, and the likes of "e.g." and "Fig." before none.
        is_title = capitals > 0.8 * following.total() and openers < capitals / 4
        leads_on = following.total() >= _MANY and not openers
        return NEVER if is_title or leads_on else BEFORE_OPENER

    def _is_abbreviation(self, word: str) -> bool:
        """It mostly has a full stop, after which a sentence mostly goes on."""
        following = self.after.get(word, Counter())
        stops = following.total()
        if stops < 3 or len(word) < 2 or max(map(len, word.split("."))) > _LONGEST:
            return False
        inside = sum(
            count
            for text, count in following.items()
            if text and (not text[0].isupper() or self.is_name(text))
        )
        share = stops / (stops + self.bare[word])
        return (share > 0.9 and stops > 4) or (share >= 0.4 and inside >= 0.7 * stops)

    def lessons(self, listed: Iterable[str]) -> Iterator[Sequence[str]]:
        """Short texts for a tokenizer, as tokens. Only " " stands for a space.

        `listed` are more abbreviations, with their full stops.
        """
        for abbreviation in sorted({*self.abbreviations, *listed}):
            yield from [[abbreviation]] * _REPEATS
        initials = []
        for word, following in sorted(self.after.items()):
            if len(word) == 1:
                for text in sorted(following.elements()):
                    if text in self.openers:
                        initials.append([word, ".", " ", text])
                    elif text.isalpha() and (
                        text.islower() or len(text) == 1 or self.is_name(text)
                    ):
                        initials.append([f"{word}.", " ", text])
            elif len(word) <= _LONGEST and self.bare[word] > 3 * following.total():
                yield [word, "."]  # which a treebank may have as an abbreviation
        chance = Random(0)
        yield from chance.sample(initials, min(len(initials), _MOST_INITIALS))
        letters = sorted({lesson[0][0] for lesson in initials if lesson[0].isupper()})
        for opener in sorted(self.openers) if letters else ():
            yield [chance.choice(letters), ".", " ", opener]
        yield from [[letter, "."] for letter in letters] * _REPEATS

    def is_name(self, word: str) -> bool:
        return (
            len(word) > 1
            and word not in self.openers
            and self.bare[word] > self.bare[word.lower()]
        )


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
    common = sorted(word for word in theirs if stops.bare[word.lower()] >= _MANY)
    alike += (word for word in common for _ in range(counts[f"{word}."]))
    made_up = _initialisms(list(filter(_INITIALISM.fullmatch, counts)))
    return chain(stops.lessons(own), [[w, "."] for w in alike] * _REPEATS, made_up)


def _initialisms(real: Sequence[str]) -> Iterator[Sequence[str]]:
    """Others such as "U.S.", from their letters."""
    letters, chance = "".join(real).replace(".", ""), Random(0)
    for _ in range(_INITIALISMS if len(real) >= _FEWEST_IN_TREEBANK else 0):
        yield [".".join(chance.choices(letters, k=chance.randint(2, 4))).upper() + "."]
