"""What level 3 of the UD validator asks of a tree, as tables.

Saved models name the constraints that their training data kept to.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..data.arrays import Bools, Ints
from ..data.universal import NOMINALS, RELATIONS, UPOS, names, relation_of

# A word's class is its UPOS, or its ExtPos if it has one. The last is for any other.
CLASSES = (*sorted(UPOS), "")
_ANY = RELATIONS - {"root"}
_OUTER = ":outer"


class Constraint(NamedTuple):
    """No word may fit all that is given here."""

    relations: frozenset[str] = _ANY
    classes: frozenset[str] = frozenset()
    head_relations: frozenset[str] = frozenset()
    head_classes: frozenset[str] = frozenset()
    before_head: bool = False
    has_twin: bool = False  # a sibling with one of the `relations`
    crosses: bool = False


def _only_for(relation: str, classes: str) -> Constraint:
    return Constraint(names(relation), UPOS - names(classes))


def _not_for(relation: str, classes: str) -> Constraint:
    return Constraint(names(relation), names(classes))


def _leaf(relation: str, children: str) -> Constraint:
    return Constraint(_ANY - names(children), head_relations=names(relation))


_UNDER_ANY = "goeswith reparandum conj punct"
_UNDER_MOST = f"{_UNDER_ANY} fixed cc"
_NO_MARK = "PROPN ADJ PRON DET NUM AUX"
CONSTRAINTS = {
    "upos-det": _only_for("det", "DET PRON"),
    "upos-nummod": _only_for("nummod", "NUM NOUN SYM"),
    "upos-advmod": _only_for("advmod", "ADV ADJ CCONJ DET PART SYM"),
    "upos-expl": _only_for("expl", "PRON DET PART"),
    "upos-aux": _only_for("aux", "AUX"),
    "upos-cop": _only_for("cop", "AUX PRON DET SYM"),
    "upos-punct": _only_for("punct", "PUNCT"),
    "upos-goeswith": _only_for("goeswith", "X"),
    "upos-case": _not_for("case", _NO_MARK),
    "upos-mark": _not_for("mark", f"{_NO_MARK} NOUN INTJ"),
    "upos-cc": _not_for("cc", f"{_NO_MARK} NOUN INTJ VERB"),
    "upos-fixed": _not_for("fixed", "PROPN"),
    "punct-is-punct": Constraint(_ANY - {"punct"}, names("PUNCT")),
    "fixed-name": Constraint(names("fixed"), head_classes=names("PROPN")),
    "obl-under-nominal": Constraint(
        names("obl"),
        head_relations=names("nsubj obj iobj obl vocative dislocated expl nmod"),
        head_classes=NOMINALS,
    ),
    **{
        f"rightward-{relation}": Constraint(names(relation), before_head=True)
        for relation in ("conj", "fixed", "flat", "goeswith", "appos")
    },
    "one-subject": Constraint(names("nsubj csubj"), has_twin=True),
    "one-object": Constraint(names("obj"), has_twin=True),
    "projective-punct": Constraint(names("punct"), crosses=True),
    "leaf-mark-case": _leaf("mark case clf", f"{_UNDER_MOST} advmod obl"),
    "leaf-aux-cop": _leaf("aux cop", _UNDER_MOST),
    "leaf-det": _leaf(
        "det",
        f"{_UNDER_MOST} det case advmod obl clf flat compound discourse parataxis",
    ),
    "leaf-cc": _leaf("cc", f"{_UNDER_ANY} fixed"),
    "leaf-fixed": _leaf("fixed", _UNDER_ANY),
    "leaf-goeswith": _leaf("goeswith", ""),
    "leaf-punct": _leaf("punct", "punct"),
}


class Tables(NamedTuple):
    """What is ruled out. The label after the last is that of a root."""

    tagged: Bools  # (classes, labels)
    attached: Bools  # (the head's classes, the head's labels, labels)
    leftward: Bools  # (labels,)
    crossing: Bools  # (labels,)
    twins: Ints  # (labels,): no two siblings have one number, apart from 0


def tabulate(chosen: Iterable[str], labels: Sequence[str]) -> Tables:
    size, relations = len(labels) + 1, [*map(relation_of, labels), "root"]
    tables = Tables(
        np.zeros((len(CLASSES), size), bool),
        np.zeros((len(CLASSES), size, size), bool),
        np.zeros(size, bool),
        np.zeros(size, bool),
        np.zeros(size, np.int64),
    )
    for number, name in enumerate(chosen, 1):
        rule = CONSTRAINTS[name]
        own = _among(relations, rule.relations)
        if rule.classes:
            tables.tagged[np.ix_(_among(CLASSES, rule.classes), own)] = True
        elif rule.has_twin:
            tables.twins[[n for n in own if not labels[n].endswith(_OUTER)]] = number
        elif rule.before_head or rule.crosses:
            (tables.crossing if rule.crosses else tables.leftward)[own] = True
        else:
            above = (
                _among(CLASSES, rule.head_classes),
                _among(relations, rule.head_relations),
            )
            tables.attached[np.ix_(*above, own)] = True
    return tables


def class_of(pos: str) -> int:
    return CLASSES.index(pos if pos in UPOS else "")


def external_pos(morph: str) -> str:
    return morph.partition("ExtPos=")[2].partition("|")[0]


def _among(items: Sequence[str], wanted: frozenset[str]) -> list[int]:
    return [n for n, item in enumerate(items) if item in wanted or not wanted]
