"""Which lemmas a model learns, and learning to rank them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from ..data.analysis import Annotation
from ..data.arrays import MISSING
from .candidates import (
    Candidates,
    Tagged,
    Tags,
    ending_contexts,
    seen_candidates,
    seen_choice,
    tag_contexts,
)
from .case import CASE_CHOICES, CASES, case_setting, in_case
from .dictionary import Dictionary, Patterns, key_of
from .edit_trees import adds_a_name, apply_rule, find_rule, small
from .known_words import KnownWords
from .ranker import Decision, Ranker

# A lemma's label is a rule, and most rules are rare. Past the first number a new one
# must come twice in a batch, and past the second there is no room.
_ANY_RULES, _MOST_RULES = 300, 2000
_ENDING_PENALTY, _CASE_PENALTY = 0.5, 3.0
# The features of a word that is not spelt as its lemma's forms are.
_MISSPELT = "Typo=Yes", "Style=Expr"
_ABBREVIATION = "Abbr=Yes"
_FUNCTION_WORDS = "ADP", "AUX", "CCONJ", "PRON"
_CLITIC = 3  # characters
# An edit that made no more lemmas than this is odd.
_SELDOM = 2
# Words with some tags count as unchanging if less than this share of them change.
_FIXED = 0.03
# Likewise for all those that look like names.
_FIXED_NAMES = 0.15
# A new word does not change if this many words had its tags, and those are unchanging.
_MANY = 30

# How often each word had each rule.
type Tally = Mapping[tuple[Tagged, str], int]


def admitted_rules(rules: Sequence[str], known: Collection[str]) -> list[str]:
    """Those of a batch's rules that get a label of their own."""
    counts = Counter(rule for rule in rules if rule and rule not in known)
    ranked = enumerate(counts.most_common(), len(known))
    return [
        rule
        for size, (rule, count) in ranked
        if size < (_MOST_RULES if count > 1 else _ANY_RULES)
    ]


def lemma_rules(annotation: Annotation) -> list[str]:
    """Each word's rule, or "" if its lemma is that of another word.

    In UD, a typo has the lemma of what was meant. So has the first part of a word that
    was typed with a space in it, whose other parts hang from it as `goeswith`. An
    abbreviation of one letter may stand for any noun. But a clitic that lacks only its
    apostrophe is still that clitic.
    """
    forms = annotation.batch.strings.many(annotation.batch.word_keys)
    lemmas = annotation.labels("lemma")
    clitics = {
        (small(form).replace("'", ""), lemma)
        for form, lemma in zip(forms, lemmas, strict=True)
        if len(form) <= _CLITIC and "'" in small(form)
    }
    labels = zip(*map(annotation.labels, ("pos", "morph", "dep")), strict=True)
    for word, (pos, features, relation) in enumerate(labels):
        is_other = any(mark in features for mark in _MISSPELT)
        if _ABBREVIATION in features and len(forms[word]) == 1:
            is_other |= pos not in _FUNCTION_WORDS
        if is_other and (small(forms[word]), lemmas[word]) not in clitics:
            lemmas[word] = ""
        if relation.startswith("goeswith") and annotation.heads[word] != MISSING:
            lemmas[word] = lemmas[annotation.heads[word]] = ""
    pairs = zip(forms, lemmas, strict=True)
    rules = (lemma and find_rule(form, lemma) for form, lemma in pairs)
    return ["" if rule and adds_a_name(rule) else rule for rule in rules]


def learn_ranking(tally: Tally, known: KnownWords) -> dict[str, Any]:
    """What a Lemmatizer takes besides its Dictionary, as plain data."""
    fixed = _fixed_tags(tally)
    slips = _slips(tally, Candidates(Patterns(_dictionary(tally)), known), fixed)
    kept = {item: count for item, count in tally.items() if item not in slips}
    candidates = Candidates(Patterns(dictionary := _dictionary(kept)), known)
    endings = chain(_as_unseen(kept, candidates), _as_seen(kept, dictionary))
    return {
        "known": known.export(),
        "endings": Ranker.fitted(endings, _ENDING_PENALTY).weights,
        "cases": Ranker.fitted(_cases(kept, known), _CASE_PENALTY).weights,
        "slips": _dictionary(slips).export(),
        "fixed_tags": sorted(tags for tags, count in fixed.items() if count >= _MANY),
        "names_are_fixed": not known.is_empty and _names_are_fixed(kept),
    }


def _fixed_tags(tally: Tally) -> dict[Tags, int]:
    """Those whose words do not change, and how many words had each."""
    words = Counter(word.tags for word, _ in tally)
    changed = Counter(word.tags for word, rule in tally if _changes(word, rule))
    return {tags: n for tags, n in words.items() if changed[tags] < _FIXED * n}


def _names_are_fixed(tally: Tally) -> bool:
    names = [item for item in tally if item[0].looks_like_a_name]
    return sum(_changes(*item) for item in names) < _FIXED_NAMES * len(names)


def _changes(word: Tagged, rule: str) -> bool:
    return small(_lemma(word, rule)) != small(word.text)


def _dictionary(words: Iterable[tuple[Tagged, str]]) -> Dictionary:
    dictionary = Dictionary({})
    for word, rule in words:
        dictionary.add(word.text, word.pos, rule)
    return dictionary


def _rule_counts(tally: Tally) -> dict[str, Counter[str]]:
    counts = defaultdict[str, Counter[str]](Counter)
    for (word, rule), count in tally.items():
        counts[key_of(word.text, word.pos)][rule] += count
    return counts


def _lemma(word: Tagged, rule: str) -> str:
    return apply_rule(rule, word.text) or word.text


def _slips(
    tally: Tally, candidates: Candidates, fixed: Container[Tags]
) -> set[tuple[Tagged, str]]:
    """The odd examples, which must not overrule a word's own spelling.

    Such a word came once and has an edit of its own. It is an abbreviation, or words
    with its tags do not change, or the lexicon has a regular lemma for it.
    """
    counts, slips = _rule_counts(tally), set()
    for word, rule in tally:
        form, pos, lemma = small(word.text), word.pos, small(_lemma(word, rule))
        if (
            lemma != form
            and counts[key_of(form, pos)][rule] == 1
            and candidates.patterns.support[rule[1:]] <= _SELDOM
        ):
            found = candidates.find(form, pos)
            listed = {
                c.lemma for c in found if candidates.known.is_listed(c.lemma, pos)
            }
            is_odd = listed or word.tags in fixed or _ABBREVIATION in word.morph
            if is_odd and (lemma not in listed or word.tags in fixed):
                slips.add((word, rule))
    return slips


def _as_unseen(tally: Tally, candidates: Candidates) -> Iterator[Decision]:
    """Each word once, as if training had lacked it."""
    words = {
        (small(word.text), *word.tags, small(_lemma(word, rule))): word
        for word, rule in tally
    }
    own = {(form, pos, lemma) for form, pos, _, _, lemma in words}
    for (form, pos, _, _, lemma), word in words.items():
        if len(found := candidates.find(form, pos)) > 1:
            yield Decision(
                ending_contexts(form, word),
                [
                    candidates.describe(pos, c, (form, pos, c.lemma) in own)
                    for c in found
                ],
                [candidate.lemma == lemma for candidate in found],
            )


def _as_seen(tally: Tally, dictionary: Dictionary) -> Iterator[Decision]:
    """The words that had several lemmas."""
    for (word, rule), count in tally.items():
        if len(rules := dictionary.entries.get(key_of(word.text, word.pos), ())) > 1:
            found = seen_candidates(form := small(word.text), word, rules)
            choices = [seen_choice(form, candidate) for candidate in found]
            right = [c.lemma == small(_lemma(word, rule)) for c in found]
            yield Decision(tag_contexts(*word.tags), choices, right, count)


def _cases(tally: Tally, known: KnownWords) -> Iterator[Decision]:
    """Each word with the rules that its other occurrences had."""
    counts = _rule_counts(tally)
    for (word, rule), count in tally.items():
        lemma, rules = _lemma(word, rule), counts[key_of(word.text, word.pos)]
        folded = small(lemma)
        seen = [other for other, n in rules.items() if n > (other == rule)]
        right = [in_case(folded, case, word.text) == lemma for case in CASES]
        contexts = case_setting(word, folded, seen, known).contexts()
        yield Decision(contexts, CASE_CHOICES, right, min(count, 2))
