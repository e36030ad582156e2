"""The arc-standard parser, of which each system in the two papers is a design."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..data.analysis import Analysis
from ..data.arrays import MISSING, Floats, Ints, number_labels, slice_runs
from ..data.options import Options
from ..kernels.lstm import Direction
from ..kernels.matmul import pack, product
from ..storage.weights import WeightReader
from ..transitions.arc_standard.decoding import UNDECIDED, TagLSTM, decode
from ..transitions.arc_standard.designs import Design
from ..transitions.arc_standard.system import LABEL, TAG, new_state
from ..transitions.state import LEFT, RIGHT, SHIFT, SWAP, check_lengths
from .classifier import ClassifierShape, FastClassifier
from .head import Head, Slice, TreeHead
from .spec import read_labels, read_linear, read_lstm

# Numbers in the tables of the words that are decoded at once, to stay in the cache.
_TABLE_SIZE = 2**20


@dataclass(frozen=True)
class ArcStandardParserSpec:
    design: Design

    @property
    def has_lstm(self) -> bool:
        """Over the tags so far."""
        return bool(self.design.mover.tags or self.design.tagger)

    def classifiers(self, width: int) -> dict[int, ClassifierShape]:
        """By the action that is due, in the order in which they build on each other."""
        design, units, shapes = self.design, self.design.hidden_width, {}
        width = design.token_width or width
        width += design.tag_width if design.takes == "distribution" else 0
        widths = width, design.tag_width, design.label_width
        tag: int | str = "tags" if design.joint else MISSING
        label: int | str = "labels"
        if design.tagger:
            shapes[TAG] = ClassifierShape(design.tagger, widths, units, {TAG: tag})
            tag = UNDECIDED
            if design.hidden_as_tag:
                widths = width, units, design.label_width
        if design.labeller:
            actions = {LABEL: label}
            shapes[LABEL] = ClassifierShape(design.labeller, widths, units, actions)
            label = UNDECIDED
        moves = {SHIFT: tag, LEFT: label, RIGHT: label}
        moves |= {SWAP: MISSING} if design.swap else {}
        return shapes | {MISSING: ClassifierShape(design.mover, widths, units, moves)}

    def columns[Layer](
        self, labels: Layer, tags: Layer, classifiers: Iterable[Any]
    ) -> dict[str, Layer]:
        """What it predicts: tags too, once an action has learned to carry them."""
        carried = (pair for own in classifiers for pair in own.carried.items())
        predicted = any(layer.labels for a, layer in carried if a in (SHIFT, TAG))
        return {"dep": labels} | ({self.design.column: tags} if predicted else {})

    def load(self, weights: WeightReader, width: int) -> tuple[Head, ...]:
        return (ArcStandardHead(self, weights, width),)


class ArcStandardHead(TreeHead):
    def __init__(
        self, spec: ArcStandardParserSpec, weights: WeightReader, width: int
    ) -> None:
        self.design = design = spec.design
        labels = read_labels(weights / "labels", design.label_width)
        tags = read_labels(weights / "tags", design.tag_width)
        inventories = {"labels": labels, "tags": tags}
        self.by_due = {
            due: FastClassifier(shape, weights / "classifiers" / number, inventories)
            for number, (due, shape) in enumerate(spec.classifiers(width).items())
        }
        super().__init__(spec.columns(labels.labels, tags.labels, self.by_due.values()))
        self.project = None
        if design.token_width:
            layer = read_linear(weights / "project", width, design.token_width)
            self.project = layer.packed()
        sizes = (classifier.words.matrix.outputs for classifier in self.by_due.values())
        self.words_at_once = max(_TABLE_SIZE // sum(sizes), 1)
        self.tag_rows = number_labels(tags.labels)
        self.tag_vectors = np.pad(tags.weight, ((1, 0), (0, 0)))  # MISSING
        self.embed_tags = pack(self.tag_vectors.T)
        if spec.has_lstm:
            lstm = read_lstm(weights / "lstm", design.tag_width, design.tag_width)
        else:  # one of one unit, which does nothing
            lstm = Direction(
                pack(np.zeros((4, design.tag_width), np.float32)),
                pack(np.zeros((4, 1), np.float32)),
            )
        self.feed, self.recurrent = lstm

    # Not at once, so that loading a model runs no compiled code.
    @cached_property
    def gates(self) -> Floats:
        return product(self.feed, self.tag_vectors)

    def begin(self, analysis: Analysis, options: Options) -> None:
        if options.confidence:
            raise ValueError(
                "Only stackprop.Parser.v1 gives confidence. The papers' parsers do not."
            )
        super().begin(analysis, options)

    def predict(self, analysis: Analysis, part: Slice, options: Options) -> None:
        check_lengths(lengths := part.words.lengths)
        tokens, tags = self._inputs(part)
        heads, labels = np.full((2, len(tokens)), MISSING)
        state = new_state()
        memory = np.zeros((2, self.recurrent.outputs // 4), np.float32)
        lstm = TagLSTM(self.gates, self.recurrent, *memory)
        for own, sizes in slice_runs(lengths, self.words_at_once):
            choosers, tag_vector = {}, lstm.hidden
            for due, classifier in self.by_due.items():
                choosers[due] = classifier(tokens[own], tag_vector)
                if due == TAG and self.design.hidden_as_tag:
                    tag_vector = choosers[TAG].hidden
            # The mover stands in for those that are never asked.
            mover = choosers[MISSING]
            three = mover, choosers.get(TAG, mover), choosers.get(LABEL, mover)
            decode(three, lstm, sizes, state, heads[own], tags[own], labels[own])
            heads[own] += own.start
        self.store(analysis, part, heads, {"dep": labels, self.design.column: tags})

    def _inputs(self, part: Slice) -> tuple[Floats, Ints]:
        """Each word's vector, and its tag if that is decided."""
        tokens = part.vectors if self.project is None else self.project(part.vectors)
        if self.design.takes:
            shares, best = part.predicted_tags(self.design.column).among(self.tag_rows)
            if self.design.takes == "best":
                return tokens, best
            embedded = self.embed_tags(np.pad(shares, ((0, 0), (1, 0))))
            tokens = np.concatenate([tokens, embedded], axis=1)
        return tokens, np.full(len(tokens), UNDECIDED)
