"""Scores as the CoNLL 2018 shared task defines them.

Punctuation counts, labels are compared up to the colon, and each score is an F1 over
aligned words, which is an accuracy when the words are gold. Words whose gold
annotation is missing are left out.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from spacy.training import Example

from ..arrays import MISSING, Bools, Ints
from ..layers.tokens import Tokens
from .alignment import align
from .annotation import ROOT, Annotation

# Punctuation in the Penn and the Chinese treebanks.
_PENN_MARKS = "``", "''", ":", ",", ".", "PU"


def score(
    examples: Iterable[Example],
    *,
    whole_labels: bool = False,
    punctuation: bool = True,
    **settings: Any,
) -> dict[str, float | None]:
    """The options are for other conventions. `punctuation` applies to arcs alone."""
    examples = list(examples)
    predicted = Annotation(Tokens([example.predicted for example in examples]))
    gold = Annotation(Tokens([example.reference for example in examples]))
    same, _, predicted_ends, gold_ends = align(predicted.tokens, gold.tokens)
    words = np.flatnonzero(same != MISSING)
    partners = same[words]

    def f1(right: Bools, annotated: Bools) -> float | None:
        if not annotated.any():
            return None
        # Only Docs with some annotation can have words that are wrongly tokenised.
        docs = gold.tokens.doc_numbers[gold.tokens.word_tokens[annotated]]
        unaligned = predicted.tokens.word_tokens[same == MISSING]
        guesses = annotated[partners].sum()
        guesses += np.isin(predicted.tokens.doc_numbers[unaligned], docs).sum()
        hits = (right & annotated[partners]).sum()
        return float(2 * hits / (guesses + annotated.sum()))

    scores = {}
    for name in "pos", "tag", "morph":
        guess, truth = (
            np.array(side.labels[name], object) for side in (predicted, gold)
        )
        # A column that the pipeline does not predict has no score.
        annotated = (truth != "") & (guess != "").any()
        scores[f"{name}_acc"] = f1(guess[words] == truth[partners], annotated)
    arcs = judge_arcs(predicted, gold, same, whole_labels, punctuation)
    scores["dep_uas"] = f1(arcs.attached, arcs.has_head)
    scores["dep_las"] = f1(arcs.labelled, arcs.has_label)
    return scores | _score_sentences(predicted, predicted_ends, gold, gold_ends)


class Arcs(NamedTuple):
    # By aligned word: whether its head is right, and its label too.
    attached: Bools
    labelled: Bools
    # By gold word: whether it counts.
    has_head: Bools
    has_label: Bools


def judge_arcs(
    predicted: Annotation,
    gold: Annotation,
    same: Ints,
    whole_labels: bool,
    punctuation: bool,
) -> Arcs:
    words = np.flatnonzero(same != MISSING)
    partners = same[words]
    attached = np.append(same, MISSING)[predicted.heads[words]] == gold.heads[partners]
    guess, truth = (_relations(side, whole_labels) for side in (predicted, gold))
    has_head = gold.heads != MISSING
    if not punctuation:
        tags = zip(gold.labels["pos"], gold.labels["tag"], strict=True)
        has_head &= [t not in _PENN_MARKS and p != "PUNCT" for p, t in tags]
    labelled = attached & (guess[words] == truth[partners])
    return Arcs(attached, labelled, has_head, has_head & (truth != ""))


def _relations(annotation: Annotation, whole: bool) -> Any:
    relations = annotation.labels["dep"]
    if not whole:
        relations = [label.partition(":")[0] for label in relations]
    is_root = annotation.heads == np.arange(len(relations))
    return np.where(is_root, ROOT, np.array(relations, object))


def _score_sentences(
    predicted: Annotation, predicted_ends: Ints, gold: Annotation, gold_ends: Ints
) -> dict[str, float | None]:
    docs = gold.tokens.doc_numbers[gold.tokens.word_tokens[gold.first_is_known]]
    if not len(docs):
        return dict.fromkeys(["sents_p", "sents_r", "sents_f"])

    def spans(side: Annotation, ends: Ints) -> set[tuple[int, int]]:
        edges = np.append(np.append(0, ends[:-1])[side.first], ends[-1])
        doc_numbers = side.tokens.doc_numbers[side.tokens.word_tokens[side.first]]
        kept = np.isin(doc_numbers, docs)
        return set(zip(edges[:-1][kept], edges[1:][kept], strict=True))

    guesses, truths = spans(predicted, predicted_ends), spans(gold, gold_ends)
    hits = len(guesses & truths)
    return {
        "sents_p": hits / len(guesses),
        "sents_r": hits / len(truths),
        "sents_f": 2 * hits / (len(guesses) + len(truths)),
    }
