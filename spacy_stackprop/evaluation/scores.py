"""Scores as the CoNLL 2018 shared task defines them.

Punctuation counts, labels are compared up to the colon, and each score is an F1 over
aligned words, which is an accuracy when the words are gold. Words whose gold
annotation is missing are left out.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from spacy.training import Example

from ..data.analysis import ROOT, Annotation
from ..data.arrays import MISSING, Bools, Ints
from ..data.universal import relation_of
from ..pipeline.alignment import align
from ..pipeline.docs.annotation import read_annotation

# Punctuation in the Penn and the Chinese treebanks.
_PENN_MARKS = "``", "''", ":", ",", ".", "PU"


class Arcs(NamedTuple):
    # By aligned word: whether its head is right, and its label too.
    attached: Bools
    labelled: Bools
    # By gold word: whether it counts.
    has_head: Bools
    has_label: Bools


class Pairing:
    """Predicted and gold words, of which `words` and `partners` are the aligned."""

    def __init__(self, predicted: Annotation, gold: Annotation) -> None:
        self.predicted, self.gold = predicted, gold
        self.alignment = align(predicted.batch, gold.batch)
        self.words: Ints = np.flatnonzero(self.alignment.same != MISSING)
        self.partners: Ints = self.alignment.same[self.words]

    @classmethod
    def of(cls, examples: Iterable[Example]) -> Pairing:
        examples = list(examples)
        return cls(
            read_annotation([example.predicted for example in examples]),
            read_annotation([example.reference for example in examples]),
        )

    def labels(self, column: str) -> tuple[Any, Any]:
        """The predicted and the gold, each by its own side's words."""
        return (
            np.array(self.predicted.labels(column), object),
            np.array(self.gold.labels(column), object),
        )

    def relations(self, whole_labels: bool) -> tuple[Any, Any]:
        return (
            _relations(self.predicted, whole_labels),
            _relations(self.gold, whole_labels),
        )

    def arcs(self, whole_labels: bool = False, punctuation: bool = True) -> Arcs:
        gold, words, partners = self.gold, self.words, self.partners
        heads = np.append(self.alignment.same, MISSING)[self.predicted.heads[words]]
        attached = heads == gold.heads[partners]
        guess, truth = self.relations(whole_labels)
        has_head = gold.heads != MISSING
        if not punctuation:
            tags = zip(gold.labels("pos"), gold.labels("tag"), strict=True)
            has_head &= [t not in _PENN_MARKS and p != "PUNCT" for p, t in tags]
        labelled = attached & (guess[words] == truth[partners])
        return Arcs(attached, labelled, has_head, has_head & (truth != ""))

    def f1(self, right: Bools, annotated: Bools) -> float | None:
        """`right` is by aligned word, and `annotated` by gold word."""
        if not annotated.any():
            return None
        # Only Docs with some annotation can have words that are wrongly tokenised.
        predicted, gold = self.predicted.batch, self.gold.batch
        docs = gold.text_numbers[gold.word_tokens[annotated]]
        unaligned = predicted.word_tokens[self.alignment.same == MISSING]
        guesses = annotated[self.partners].sum()
        guesses += np.isin(predicted.text_numbers[unaligned], docs).sum()
        hits = (right & annotated[self.partners]).sum()
        return float(2 * hits / (guesses + annotated.sum()))

    def sentence_spans(self) -> tuple[set[tuple[int, int]], ...]:
        """The predicted and the gold, in the Docs whose sentences are known."""
        gold = self.gold.batch
        docs = gold.text_numbers[gold.word_tokens[self.gold.first_is_known]]

        def spans(side: Annotation, ends: Ints) -> set[tuple[int, int]]:
            edges = np.append(np.append(0, ends[:-1])[side.first], ends[-1])
            text_numbers = side.batch.text_numbers[side.batch.word_tokens[side.first]]
            kept = np.isin(text_numbers, docs)
            return set(zip(edges[:-1][kept], edges[1:][kept], strict=True))

        if not len(docs):
            return set(), set()
        return (
            spans(self.predicted, self.alignment.predicted.ends),
            spans(self.gold, self.alignment.gold.ends),
        )

    def scores(
        self, whole_labels: bool = False, punctuation: bool = True
    ) -> dict[str, float | None]:
        scores = {}
        for name in "pos", "tag", "morph", "lemma":
            guess, truth = self.labels(name)
            # A column that the pipeline does not predict has no score.
            annotated = (truth != "") & (guess != "").any()
            right = guess[self.words] == truth[self.partners]
            scores[f"{name}_acc"] = self.f1(right, annotated)
        arcs = self.arcs(whole_labels, punctuation)
        scores["dep_uas"] = self.f1(arcs.attached, arcs.has_head)
        scores["dep_las"] = self.f1(arcs.labelled, arcs.has_label)
        sentences = compare_sets(*self.sentence_spans())
        return scores | dict(
            zip(("sents_p", "sents_r", "sents_f"), sentences, strict=True)
        )


def score(
    examples: Iterable[Example],
    *,
    whole_labels: bool = False,
    punctuation: bool = True,
    **settings: Any,
) -> dict[str, float | None]:
    """The options are for other conventions. `punctuation` applies to arcs alone."""
    return Pairing.of(examples).scores(whole_labels, punctuation)


def compare_sets(guesses: set[Any], truths: set[Any]) -> tuple[float | None, ...]:
    """Precision, recall and F1."""
    if not truths:
        return None, None, None
    hits = len(guesses & truths)
    sizes = len(guesses), len(truths), (len(guesses) + len(truths)) / 2
    return tuple(hits / max(size, 1) for size in sizes)


def _relations(annotation: Annotation, whole: bool) -> Any:
    relations = annotation.labels("dep")
    if not whole:
        relations = [relation_of(label) for label in relations]
    is_root = annotation.heads == np.arange(len(relations))
    return np.where(is_root, ROOT, np.array(relations, object))
