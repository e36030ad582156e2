"""What edited text shows of full stops: abbreviations, and how sentences begin."""

import re
from collections import Counter
from collections.abc import Iterable
from math import isqrt

# A word, a full stop after it or none, and what comes next.
_WORD = re.compile(
    r"(?<![\w.'’/-])([^\W\d_]+(?:\.[^\W\d_]{1,2})*)(?![\w'’-])"
    r"(?:(\.)(?![.\w])(?=([,;:]|\s+[(\[]?\w+)?))?"
)
# In letters, of an abbreviation or of a part between its dots.
LONGEST = 5
# A word opens sentences if it did so this often, and is seldom a name.
_OPENINGS = 4
# A word that came this often is a common one.
MANY = 40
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
            > max(following.total() / 4, 3)
            and len(word) <= LONGEST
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
        leads_on = following.total() >= MANY and not openers
        return NEVER if is_title or leads_on else BEFORE_OPENER

    def _is_abbreviation(self, word: str) -> bool:
        """It mostly has a full stop, after which a sentence mostly goes on."""
        following = self.after.get(word, Counter())
        stops = following.total()
        if stops < 3 or len(word) < 2 or max(map(len, word.split("."))) > LONGEST:
            return False
        inside = sum(
            count
            for text, count in following.items()
            if text and (not text[0].isupper() or self.is_name(text))
        )
        share = stops / (stops + self.bare[word])
        return (share > 0.9 and stops > 4) or (share >= 0.4 and inside >= 0.7 * stops)

    def is_name(self, word: str) -> bool:
        return (
            len(word) > 1
            and word not in self.openers
            and self.bare[word] > self.bare[word.lower()]
        )
