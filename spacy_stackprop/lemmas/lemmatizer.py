"""From words and their predicted tags to their lemmas."""

import unicodedata
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

from ..data.arrays import Floats, number_labels
from .candidates import (
    NAME,
    Candidate,
    Candidates,
    Tagged,
    Tags,
    ending_contexts,
    seen_candidates,
    seen_choice,
    tag_contexts,
)
from .case import CASE_CHOICES, CASES, CaseSetting, case_setting, in_case, is_usual
from .dictionary import Dictionary, Patterns, key_of
from .edit_trees import LOWER, NO_EDIT, apply_rule, case_of, small
from .known_words import KnownWords
from .ranker import Ranker
from .slips import guess_slips

# The network has a say among the candidates that are this near to the best,
_NEAR = 2.5
# with this weight. No rule's score counts as further behind its best than the last.
_NETWORK_WEIGHT, _FAR_BEHIND = 0.4, 8.0
# In a model with no ranker: what it is worth to be a known lemma, and what it costs
# another to be the word and more.
_KNOWN, _GROWN = 1.0, 4.0

type Ranked[Item] = list[tuple[float, Item]]


class Doubt(NamedTuple):
    """Lemmas that only the word's context can decide between."""

    lemmas: list[str]
    scores: list[float]
    rules: list[tuple[int, int]]  # the network's, for each

    def settle(self, rule_scores: Floats, best: float) -> str:
        floor = best - _FAR_BEHIND
        totals = self.scores[:]
        for place, rules in enumerate(self.rules):
            for rule in rules:
                score = max(rule_scores.item(rule), floor) if rule >= 0 else floor
                totals[place] += _NETWORK_WEIGHT / 2 * score
        return self.lemmas[totals.index(max(totals))]


class Lemmatizer:
    """A word that was seen with its part of speech keeps to the lemmas that it had.

    Another takes one that the lexicon lists, or one that the edits of other words give.
    """

    def __init__(
        self,
        rules: Sequence[str],
        seen: Mapping[str, list[str]],
        ranking: Mapping[str, Any],
    ) -> None:
        """`rules` are those that the network scores, `seen` is an exported Dictionary,
        and `ranking` is what `learn_ranking` gave, or empty."""
        self.rules, self.seen = rules, seen
        self.known = KnownWords.load(ranking.get("known"))
        self.endings = Ranker(ranking.get("endings", {}))
        self.cases = Ranker(ranking.get("cases", {}))
        self.slips = ranking.get("slips")
        self.fixed_tags = set(map(tuple, ranking.get("fixed_tags", ())))
        self.names_are_fixed = ranking.get("names_are_fixed", False)
        self._cases_in = lru_cache(2**14)(self._near_cases)
        self._keeps_case = lru_cache(2**12)(self._usual_case_stays)
        self._numbers = number_labels(rules)

    @cached_property
    def dictionary(self) -> Dictionary:
        dictionary = Dictionary(self.seen)
        if self.slips is None:
            slips = list(guess_slips(dictionary))
        else:
            slips = [(rule, key) for rule, keys in self.slips.items() for key in keys]
        for rule, key in slips:
            dictionary.remove(key, rule)
        return dictionary

    @cached_property
    def candidates(self) -> Candidates:
        return Candidates(Patterns(self.dictionary), self.known)

    def __call__(self, text: str, tags: Tags, is_first: bool) -> str | Doubt:
        """Most words need no ranking, and leave by the first two ways."""
        seen = self.dictionary.entries.get(key_of(text, pos := tags[0]), ())
        lemma = apply_rule(seen[0], text) if len(seen) == 1 else None
        if lemma and (lemma == text or (pos != NAME and (is_first or text.islower()))):
            return lemma
        is_fixed = not seen and is_usual(text, pos) and self._stays(text.lower(), tags)
        if is_fixed and self._keeps_case(tags, is_first):
            return text
        word = Tagged(text, *tags, is_first)
        options: dict[str, tuple[float, str]] = {}
        for score, (folded, edit) in self._rank_endings(word, seen):
            for more, case in self._rank_cases(word, folded, seen):
                lemma = in_case(folded, case, text)
                if not lemma.isascii():
                    lemma = unicodedata.normalize("NFC", lemma)
                options.setdefault(lemma, (score + more, edit))
        if len(options) == 1:
            return next(iter(options))
        return Doubt(
            list(options),
            [score for score, _ in options.values()],
            [self._rules_for(lemma, edit) for lemma, (_, edit) in options.items()],
        )

    def _stays(self, form: str, tags: Tags) -> bool:
        """A new word with such tags does, unless it can only be an irregular form."""
        known, pos = self.known, tags[0]
        return tags in self.fixed_tags and (
            pos == NAME
            or not known.listed_lemmas(form, pos)
            or known.is_listed(form, pos)
        )

    def _rank_endings(self, word: Tagged, seen: Sequence[str]) -> Ranked[Candidate]:
        form, pos = small(word.text), word.pos
        if all(rule[1:] == NO_EDIT for rule in seen) and (
            seen or self._stays(form, word.tags)
        ):
            return [(0, Candidate(form, NO_EDIT))]
        had = seen_candidates(form, word, seen) if seen else None
        found = had or self._unseen_candidates(form, word)
        if len(found) == 1:
            return [(0, found[0])]
        if had:
            choices = [seen_choice(form, candidate) for candidate in found]
            scores = self.endings.scores(tag_contexts(*word.tags), choices)
        elif self.endings.weights:
            choices = [self.candidates.describe(pos, candidate) for candidate in found]
            contexts = ending_contexts(form, word)
            scores = self.endings.scores(contexts, choices)
        else:
            lemmas = self.candidates.patterns.lemmas
            scores = [
                _KNOWN if f"{lemma} {pos}" in lemmas else -_GROWN * (form in lemma[:-1])
                for lemma, _ in found
            ]
        return _near(list(zip(scores, found, strict=True)))

    def _unseen_candidates(self, form: str, word: Tagged) -> list[Candidate]:
        """Where names seldom change, a wrong tag must not make one another word."""
        found, is_known = self.candidates.find(form, word.pos), self.candidates.is_known
        if self.names_are_fixed and len(found) > 1 and word.looks_like_a_name:
            found[1:] = [
                candidate
                for candidate in found[1:]
                if candidate.lemma[:3] == form[:3]
                and is_known(candidate.lemma, word.pos)
            ]
        return found

    def _rank_cases(self, word: Tagged, lemma: str, seen: Sequence[str]) -> Ranked[str]:
        if word.text.lower() == word.text.upper():
            return [(0, LOWER)]
        if not self.cases.weights:
            cases = [rule[0] for rule in seen] or CASES[:3]
            return [(-_KNOWN * (word.pos == NAME and c == LOWER), c) for c in cases]
        return self._cases_in(case_setting(word, lemma, seen, self.known))

    def _usual_case_stays(self, tags: Tags, is_first: bool) -> bool:
        text = "Aaaa" if tags[0] == NAME else "aaaa"
        cases = self._rank_cases(Tagged(text, *tags, is_first), small(text), ())
        return all(in_case(small(text), case, text) == text for _, case in cases)

    def _near_cases(self, setting: CaseSetting) -> Ranked[str]:
        scores = self.cases.scores(setting.contexts(), CASE_CHOICES)
        return _near(list(zip(scores, CASES, strict=True)))

    def _rules_for(self, lemma: str, edit: str) -> tuple[int, int]:
        """The network's rules that show its edit and its case. -1 stands for none."""
        case, numbers = case_of(lemma), self._numbers
        rules = (other + edit for other in (case, *CASES))
        own = next((numbers[rule] for rule in rules if rule in numbers), -1)
        return own, own if case + edit in numbers else numbers.get(case + NO_EDIT, -1)


def _near[Item](ranked: Ranked[Item]) -> Ranked[Item]:
    """The best, and any that the network could yet put before it."""
    if len(ranked) == 1:
        return ranked
    ranked.sort(key=itemgetter(0), reverse=True)
    return [item for item in ranked if item[0] >= ranked[0][0] - _NEAR]
