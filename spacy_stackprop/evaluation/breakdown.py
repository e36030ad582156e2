"""Where a pipeline's mistakes are."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..data.arrays import MISSING, Ints, offsets, run_lengths
from ..formats.conllu import BLANK, Row, Sentence
from .scores import Pairing

WRONG = "Wrong"
# The smallest value in each group.
_ARC_LENGTHS = 0, 1, 2, 3, 5, 8, 15
_SENTENCE_LENGTHS = 1, 6, 11, 16, 21, 31, 41
# Longer sentences are too wide to read as drawings.
_LONGEST_DRAWN = 40


class Group(NamedTuple):
    """In percent. An arc is right if its head and its label are."""

    name: str
    words: int
    precision: float
    recall: float
    f1: float


class Mistaken(NamedTuple):
    wrong: int
    gold: Sentence
    # The predicted sentences that overlap it.
    predicted: list[Sentence]


class Breakdown:
    def __init__(self, pairing: Pairing, whole_labels: bool, punctuation: bool) -> None:
        self.pairing = pairing
        self.relations = pairing.relations(whole_labels)
        arcs = pairing.arcs(whole_labels, punctuation)
        # For the predicted words and for the gold: which count, and which are right.
        self.counted = np.ones(len(self.relations[0]), bool), arcs.has_label
        self.counted[0][pairing.words] = arcs.has_label[pairing.partners]
        self.right = tuple(np.zeros_like(side) for side in self.counted)
        self.right[0][pairing.words] = self.right[1][pairing.partners] = arcs.labelled
        self.sides = pairing.predicted, pairing.gold
        self.labels = [
            {n: side.labels(n) for n in ("pos", "dep")} for side in self.sides
        ]

    def by_label(self) -> list[Group]:
        names = Counter(self.relations[1][self.counted[1]]).most_common()
        return [self._group(name, name, self.relations) for name, _ in names]

    def by_arc_length(self) -> list[Group]:
        lengths = [abs(side.heads - np.arange(len(side.heads))) for side in self.sides]
        return self._by_size(lengths, _ARC_LENGTHS)

    def by_sentence_length(self) -> list[Group]:
        runs = (run_lengths(side.first) for side in self.sides)
        return self._by_size([run.repeat(run) for run in runs], _SENTENCE_LENGTHS)

    def confusions(self, column: str, count: int = 12) -> list[tuple[str, str, int]]:
        """The gold label, the predicted one, and how often."""
        pairing = self.pairing
        guess, truth = self.relations if column == "dep" else pairing.labels(column)
        pairs = zip(truth[pairing.partners], guess[pairing.words], strict=True)
        counts = Counter((a, b) for a, b in pairs if a and b and a != b)
        return [(*pair, n) for pair, n in counts.most_common(count)]

    def worst(self, count: int = 10) -> list[Mistaken]:
        """The sentences with the most wrong arcs."""
        alignment, wrong = self.pairing.alignment, self.counted[1] & ~self.right[1]
        lengths, own_lengths = (run_lengths(side.first) for side in self.sides[::-1])
        starts, own_starts = offsets(lengths), offsets(own_lengths)
        totals = np.add.reduceat(wrong.astype(int), starts) * (
            lengths <= _LONGEST_DRAWN
        )
        own_places = alignment.predicted.starts[own_starts]
        found = []
        for number in np.argsort(-totals, kind="stable")[: min(count, sum(totals > 0))]:
            words = slice(starts[number], starts[number] + lengths[number])
            start, end = alignment.gold.starts[words][0], alignment.gold.ends[words][-1]
            overlapping = range(
                own_places.searchsorted(start, side="right") - 1,
                own_places.searchsorted(end),
            )
            predicted = [
                self._sentence(0, own_starts[n], own_lengths[n]) for n in overlapping
            ]
            gold = self._sentence(1, starts[number], lengths[number])
            found.append(Mistaken(int(totals[number]), gold, predicted))
        return found

    def _sentence(self, side: int, start: int, length: int) -> Sentence:
        """MISC says which arcs are wrong."""
        annotation, rows = self.sides[side], []
        batch, labels = annotation.batch, self.labels[side]
        for word in range(start, start + length):
            head = annotation.heads[word]
            inside = head != MISSING and start <= head < start + length
            rows.append(
                Row(
                    str(word - start + 1),
                    batch.strings[int(batch.word_keys[word])],
                    upos=labels["pos"][word],
                    head=str((head - start + 1) * (head != word)) if inside else BLANK,
                    deprel=labels["dep"][word],
                    misc=BLANK if self.right[side][word] else WRONG,
                )
            )
        return Sentence(rows=rows)

    def _by_size(self, sizes: Sequence[Ints], edges: tuple[int, ...]) -> list[Group]:
        bins = [np.searchsorted(edges, side, side="right") - 1 for side in sizes]
        groups = []
        for number, (low, end) in enumerate(zip(edges, [*edges[1:], 0], strict=True)):
            name = f"{low} to {end - 1}" if end > low + 1 else f"{low}{'+' * (not end)}"
            groups.append(self._group(name if low else "root", number, bins))
        return [group for group in groups if group.words]

    def _group(self, name: str, value: Any, values: Any) -> Group:
        chosen = [(values[side] == value) & self.counted[side] for side in (0, 1)]
        precision, recall = (
            100 * self.right[side][words].sum() / max(words.sum(), 1)
            for side, words in enumerate(chosen)
        )
        f1 = 2 * precision * recall / (precision + recall or 1)
        return Group(name, int(chosen[1].sum()), precision, recall, f1)
