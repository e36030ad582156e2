"""The lemmas that a word may have, in small letters, and what speaks for each."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from .dictionary import Patterns
from .edit_trees import LONGEST, NO_EDIT, apply_edit, apply_rule, outline, small
from .known_words import KnownWords
from .ranker import Choice

NAME = "PROPN"
# In letters. So short a word does not change, and a longer one keeps as many.
_SHORT = 2
_ADDRESS = re.compile(r"^#|@|://")
# By the binary digits in the number of lemmas that an edit made.
_COMMONNESS = "odd", "odd", "rare", "usual"


type Tags = tuple[str, str, str]


class Tagged(NamedTuple):
    text: str
    pos: str
    tag: str
    morph: str
    is_first: bool  # in its sentence

    @property
    def tags(self) -> Tags:
        return self[1:4]

    @property
    def looks_like_a_name(self) -> bool:
        """New words with a capital that are tagged as nouns mostly are nouns."""
        is_inside = self.pos != "NOUN" and not self.is_first
        return self.text.istitle() and (self.pos == NAME or is_inside)


class Candidate(NamedTuple):
    lemma: str
    edit: str  # empty if no training word had it


@lru_cache(maxsize=2**12)
def tag_contexts(pos: str, tag: str, morph: str) -> tuple[str, ...]:
    return "", pos, f"{pos} {tag} {morph}", f"/{tag}", *filter(None, morph.split("|"))


def ending_contexts(form: str, word: Tagged) -> list[str]:
    pos, tag = word.pos, word.tag
    return [
        *tag_contexts(pos, tag, word.morph),
        f"-{form[-1:]} {pos} {tag}",
        f"-{form[-2:]} {pos}",
        f"-{form[-3:]} {pos}",
        f"-{form[-4:]}",
        f"-{form[-5:]}",
        f"{form[:2]}- {pos}",
        f"#{min(len(form), 9)}",
    ]


def seen_candidates(form: str, word: Tagged, rules: Iterable[str]) -> list[Candidate]:
    """From the rules that it had in training."""
    edits = {
        small(lemma): rule[1:]
        for rule in rules
        if (lemma := apply_rule(rule, word.text))
    }
    return [
        Candidate(lemma, NO_EDIT if lemma == form else edit)
        for lemma, edit in edits.items()
        if not _expands_a_name(form, lemma, word.pos)
    ]


def seen_choice(form: str, candidate: Candidate) -> Choice:
    return Choice(f"{form} {candidate.lemma}", ())


class Candidates(NamedTuple):
    """For a word that training lacked."""

    patterns: Patterns
    known: KnownWords

    def find(self, form: str, pos: str) -> list[Candidate]:
        """Those of the lexicon, or else the word itself and what edits make of it."""
        if len(form) > LONGEST or _ADDRESS.search(form):
            return [Candidate(form, NO_EDIT)]
        edits = {form: NO_EDIT}
        for edit in self.patterns.edits(form, pos) if len(form) > _SHORT else ():
            if (lemma := apply_edit(edit, form)) and _is_alike(form, lemma, edit, pos):
                edits.setdefault(lemma, edit)
        stems = self.patterns.stems(form, pos) if pos != NAME else ()
        lemmas = self.known.listed_lemmas(form, pos) or dict.fromkeys([*edits, *stems])
        return [Candidate(lemma, edits.get(lemma, "")) for lemma in lemmas]

    def is_known(self, lemma: str, pos: str) -> bool:
        return bool(
            self.patterns.lemmas[f"{lemma} {pos}"]
            or self.known.listed_as(lemma)
            or self.known.usage(lemma)[0]
        )

    def describe(self, pos: str, candidate: Candidate, is_own: bool = False) -> Choice:
        """`is_own` says that the word itself taught it, which is then no evidence."""
        lemma, edit = candidate
        forms = min(self.patterns.lemmas.get(f"{lemma} {pos}", 0) - is_own, 3)
        listed = self.known.listed_as(lemma)
        in_lexicon = 2 if pos in listed or "" in listed else len(listed[:1])
        if edit == NO_EDIT:
            kind, often = "same", ""
        else:
            support = self.patterns.support[edit] - (is_own and not forms)
            kind = _COMMONNESS[min(max(support, 0).bit_length(), 3)]
            often = self.known.usage(lemma)[0]
        evidence = [
            *_common_evidence(kind, forms, in_lexicon, often, pos, min(len(lemma), 6)),
            f"-{lemma[-2:]} {pos}",
            f"-{lemma[-3:]} {pos}",
            f"-{lemma[-4:]} {pos}",
        ]
        return Choice(kind if kind == "odd" else edit, evidence)


@lru_cache(maxsize=2**12)
def _common_evidence(
    kind: str, forms: int, in_lexicon: int, often: str, pos: str, size: int
) -> tuple[str, ...]:
    return (
        f"{kind} {forms} {in_lexicon} {often}",
        f"{kind} {pos} {min(forms, 1)}",
        f"forms {forms} {size}",
        f"lexicon {in_lexicon} {pos}",
        f"text {often} {kind == 'same'}",
    )


def _is_alike(form: str, lemma: str, edit: str, pos: str) -> bool:
    """Whether enough of the word is left. A name changes only at its end."""
    own = outline(edit)
    if pos == NAME and (not own.keeps_start or _expands_a_name(form, lemma, pos)):
        return False
    return not form.isalpha() or len(lemma) - sum(map(len, own.added)) >= _SHORT


def _expands_a_name(form: str, lemma: str, pos: str) -> bool:
    """As "January" would "Jan". With a full stop, that is an abbreviation."""
    return pos == NAME and len(lemma) > len(form) + 1 and lemma.startswith(form)
