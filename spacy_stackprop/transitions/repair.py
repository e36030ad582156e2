"""Finding where trees break their constraints, and the cheapest way to mend them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..data.arrays import (
    MISSING,
    Bools,
    Floats,
    Ints,
    find_labels,
    number_labels,
    run_numbers,
)
from ..data.gold import Gold
from ..data.universal import RELATIONS, relation_of
from ..kernels.compilation import Int, flat_kernel, inner_kernel
from .constraints import CLASSES, CONSTRAINTS, Tables, class_of, external_pos, tabulate

# What a change costs, in units of a label's score: for each unit of a tag's score,
_TAG_COST = 1.0
# and for a new head.
_HEAD_COST = 4.0
_NEVER = 1e30
# These bound the work on text that is no language: how far punctuation moves, how many
# faults a dearer move might mend at once, and how often a sentence is gone through.
_REACH, _MOST_GAIN, _PASSES = 6, 3, 3
# The share of the words that a constraint concerns which may break it in training.
_SLIPS = 0.01


class Trees(NamedTuple):
    """Of consecutive sentences. Heads are places in all of them."""

    lengths: Ints
    heads: Ints
    labels: Ints
    classes: Ints


class Scores(NamedTuple):
    labels: Floats  # (words, labels), with any further columns
    tags: Floats  # (words, tags), with no tags if they are not to change
    tag_classes: Ints  # (tags,)


def kept_constraints(golds: Sequence[Gold]) -> list[str]:
    """Those that these sentences keep to, if they have the labels of UD 2."""
    labels = sorted({label for gold in golds for label in gold.labels["dep"]} - {""})
    is_universal = np.array(
        [relation_of(label) in RELATIONS for label in labels] + [True]
    )
    parts = [_whole_trees(gold, labels) for gold in golds]
    used = np.concatenate([trees.labels for trees in parts])
    if not len(used) or is_universal[used].mean() < 1 - _SLIPS / 10:
        return []
    relations = np.array([*map(relation_of, labels), "root"])[used]
    classes = np.array(CLASSES)[np.concatenate([trees.classes for trees in parts])]
    kept = []
    for name, rule in CONSTRAINTS.items():
        tables = tabulate([name], labels)
        faults = sum(
            find_faults(tables, trees, np.empty(len(trees.heads), bool))
            for trees in parts
        )
        sides = (
            (relations, rule.relations),
            (relations, rule.head_relations),
            (classes, rule.classes),
        )
        concerned = min(
            np.isin(own, list(wanted)).sum() for own, wanted in sides if wanted
        )
        if faults <= _SLIPS * concerned:
            kept.append(name)
    return kept


def _whole_trees(gold: Gold, labels: Sequence[str]) -> Trees:
    numbers = find_labels(number_labels(labels), gold.labels["dep"])
    numbers[gold.heads == np.arange(len(numbers))] = len(labels)
    sentences = run_numbers(gold.words.lengths)
    is_whole = np.bincount(sentences, numbers == MISSING) == 0
    places, words = gold.words.select(is_whole)
    tags = zip(gold.labels["pos"], gold.labels["morph"], strict=True)
    classes = np.array(
        [class_of(external_pos(morph) or pos) for pos, morph in tags], np.int64
    )
    heads = gold.heads[places] - places + np.arange(len(places))
    return Trees(words.lengths, heads, numbers[places], classes[places])


@inner_kernel
def _is_faulty(tables: Tables, trees: Trees, start: int, end: int, word: int) -> bool:
    """`start` and `end` are those of its sentence."""
    heads, labels, classes = trees.heads, trees.labels, trees.classes
    head, label = heads[word], labels[word]
    if head == word:
        return False
    if (
        tables.tagged[classes[word], label]
        or tables.attached[classes[head], labels[head], label]
        or (tables.leftward[label] and word < head)
    ):
        return True
    twin = tables.twins[label]
    if twin:
        for other in range(start, end):
            if (
                heads[other] == head
                and tables.twins[labels[other]] == twin
                and other != word
            ):
                return True
    if tables.crossing[label]:
        low, high = min(word, head), max(word, head)
        for other in range(start, end):
            above = start - 1 if heads[other] == other else heads[other]
            if (low < other < high and not low <= above <= high) or (
                low < above < high and not low <= other <= high
            ):
                return True
    return False


@flat_kernel
def find_faults(tables: Tables, trees: Trees, faults: Bools) -> int:
    """Marks the words whose own arcs break a constraint, and counts them.

    It also gives each root the label after the last.
    """
    for word, head in enumerate(trees.heads):
        if head == word:
            trees.labels[word] = len(tables.twins) - 1
    end: Int = np.int64(0)
    count = 0
    for length in trees.lengths:
        start, end = end, end + length
        for word in range(start, end):
            faults[word] = _is_faulty(tables, trees, start, end, word)
            count += faults[word]
    return count


@inner_kernel
def _gain(
    tables: Tables,
    trees: Trees,
    start: int,
    end: int,
    faults: Bools,
    word: int,
    old_head: int,
) -> int:
    """How many fewer faults there are, now that this word has changed."""
    heads, labels, gain = trees.heads, trees.labels, 0
    for other in range(start, end):
        head, label = heads[other], labels[other]
        if (
            word in (other, head)
            or (tables.twins[label] and head in (old_head, heads[word]))
            or (tables.crossing[label] and old_head != heads[word])
        ):
            gain += faults[other] - _is_faulty(tables, trees, start, end, other)
    return gain


@flat_kernel
def repair(
    tables: Tables, trees: Trees, scores: Scores, faults: Bools, tags: Ints
) -> None:
    """Changes `trees`, and sets each word's number in `tags` if that is to change."""
    end: Int = np.int64(0)
    for length in trees.lengths:
        start, end = end, end + length
        for _ in range(_PASSES):
            for word in range(start, end):
                if faults[word]:
                    _mend(tables, trees, scores, faults, tags, start, end, word)


@inner_kernel
def _mend(
    tables: Tables,
    trees: Trees,
    scores: Scores,
    faults: Bools,
    tags: Ints,
    start: int,
    end: int,
    faulty: int,
) -> None:
    """Of the moves that leave fewer faults, make the one that costs least for each.

    A move is made on the word, its head or its twin. It gives another label, with
    another tag if the label needs it, or else another head.
    """
    heads, labels, classes = trees.heads, trees.labels, trees.classes
    options, twin = len(tables.twins) - 1, tables.twins[labels[faulty]]
    least, move = _NEVER, (MISSING, MISSING, MISSING, MISSING)
    for word in range(start, end):
        head, label, own = heads[word], labels[word], classes[word]
        is_twin = twin and tables.twins[label] == twin and head == heads[faulty]
        if head == word or not (is_twin or word in (faulty, heads[faulty])):
            continue
        for option in range(options + 2 * _REACH + 1):
            tag = MISSING
            if option < options:
                labels[word] = option
                cost, tag = _cheapest_tag(tables, scores, word, own, option, tags[word])
                cost += scores.labels[word, label] - scores.labels[word, option]
                if tag != MISSING:
                    classes[word] = scores.tag_classes[tag]
            else:
                cost = _reattach(tables, trees, start, end, word, option - options)
            if cost < min(least * _MOST_GAIN, _NEVER / 2):
                gain = _gain(tables, trees, start, end, faults, word, head)
                if gain > 0 and cost < least * gain:
                    least, move = cost / gain, (word, heads[word], labels[word], tag)
            heads[word], labels[word], classes[word] = head, label, own
    word, head, label, tag = move
    if word != MISSING:
        heads[word], labels[word] = head, label
        if tag != MISSING:
            tags[word], classes[word] = tag, scores.tag_classes[tag]
        for word in range(start, end):
            faults[word] = _is_faulty(tables, trees, start, end, word)


@inner_kernel
def _cheapest_tag(
    tables: Tables, scores: Scores, word: int, own: int, label: int, now: int
) -> tuple[float, int]:
    """The cost of a tag that fits the label, which is MISSING if its own class does."""
    if not tables.tagged[own, label]:
        return 0.0, MISSING
    cost, best = _NEVER, MISSING
    for tag in range(len(scores.tag_classes)):
        behind = _TAG_COST * (scores.tags[word, now] - scores.tags[word, tag])
        if behind < cost and not tables.tagged[scores.tag_classes[tag], label]:
            cost, best = behind, tag
    return cost, best


@inner_kernel
def _reattach(
    tables: Tables, trees: Trees, start: int, end: int, word: int, way: int
) -> float:
    """Give a word another head, and return the cost.

    The first way is up to its head's head. Punctuation may also go to a word near it.
    """
    heads, distance = trees.heads, (way + 1) // 2
    new = word + (distance if way % 2 else -distance) if way else heads[heads[word]]
    if new == heads[word] or not start <= new < end:
        return _NEVER
    if way and not tables.crossing[trees.labels[word]]:
        return _NEVER
    above = new
    while above != word and heads[above] != above:
        above = heads[above]
    if above == word:
        return _NEVER
    heads[word] = new
    return _HEAD_COST + distance / 8
