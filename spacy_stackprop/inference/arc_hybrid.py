"""The default parser: one scorer for unlabelled actions, one for the arcs' labels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..data.analysis import Analysis
from ..data.arrays import Floats, Ints
from ..data.options import Options
from ..kernels.compilation import Int, flat_kernel
from ..kernels.matmul import SET, Matrix, multiply
from ..kernels.templates import activate, best_of
from ..storage.weights import WeightReader
from ..transitions.arc_hybrid.decoding import Policy, Room, decode, new_room
from ..transitions.arc_hybrid.system import ACTIONS, TEMPLATES
from ..transitions.constraints import Tables, class_of, tabulate
from ..transitions.repair import Scores, Trees, find_faults, repair
from ..transitions.state import FIRST_WORD_ROW, check_lengths, write_heads
from .confidence import TYPICAL, evidence
from .head import Head, Slice, TreeHead
from .spec import read_labels, read_linear
from .tagger import MAIN_COLUMN
from .templates import FastTemplateLayer, TemplateShape


@dataclass(frozen=True, kw_only=True)
class ArcHybridParserSpec:
    """Sees the words only through the vectors that it is given."""

    token_width: int
    hidden_width: int
    # In training: how often it follows the model, right or wrong,
    explore: float
    # and the auxiliary losses' share.
    auxiliary_weight: float

    @property
    def action_hidden(self) -> TemplateShape:
        return self._shape(TEMPLATES, FIRST_WORD_ROW)

    @property
    def label_hidden(self) -> TemplateShape:
        return self._shape(2, 0)

    def _shape(self, templates: int, special: int) -> TemplateShape:
        return TemplateShape(
            width=self.token_width,
            templates=templates,
            units=self.hidden_width,
            special=special,
        )

    def load(self, weights: WeightReader, width: int) -> tuple[Head, ...]:
        return (ArcHybridHead(self, weights, width),)


class _Matrices(NamedTuple):
    project: Matrix
    actions: Matrix
    arcs: Matrix
    labels: Matrix


class ArcHybridHead(TreeHead):
    def __init__(
        self, spec: ArcHybridParserSpec, weights: WeightReader, width: int
    ) -> None:
        labels = read_labels(weights / "label_output", spec.hidden_width)
        super().__init__({"dep": labels.labels})
        project = read_linear(weights / "project", width, spec.token_width).packed()
        self.actions = FastTemplateLayer(spec.action_hidden, weights / "action_hidden")
        output = read_linear(weights / "action_output", spec.hidden_width, ACTIONS)
        self.policy_weights = self.actions.bias, output.weight, output.bias
        self.arcs = FastTemplateLayer(spec.label_hidden, weights / "label_hidden")
        self.label_count = len(labels.labels)
        self.matrices = _Matrices(
            project, self.actions.matrix, self.arcs.matrix, labels.packed()
        )
        weights.skip("hints")
        kept = (weights / "constraints").inventory
        self.tables = tabulate(kept, labels.labels) if kept else None

    def begin(self, analysis: Analysis, options: Options) -> None:
        super().begin(analysis, options)
        if options.confidence:
            shape = len(analysis.heads), len(TYPICAL)
            analysis.evidence = np.empty(shape, np.float32)

    def predict(self, analysis: Analysis, part: Slice, options: Options) -> None:
        check_lengths(lengths := part.words.lengths)
        words, longest = len(part.vectors), max(lengths.tolist())
        matrices, units = self.matrices, len(self.arcs.bias)
        heads, labels = np.zeros((2, words), np.int64)
        scores = np.empty((words, len(matrices.labels.bias)), np.float32)
        log_probs = np.zeros((words * options.confidence, 2), np.float32)
        table, products = self.actions.new_table(longest)
        _parse(
            matrices,
            Policy(table, *self.policy_weights),
            self.arcs.bias,
            np.ascontiguousarray(part.vectors, np.float32),
            lengths,
            heads,
            labels,
            scores,
            log_probs,
            new_room(units),
            np.empty((longest, len(matrices.project.bias)), np.float32),
            products,
            *self.arcs.new_table(longest),
            np.empty((longest, units), np.float32),
        )
        if self.tables is not None and self.label_count:
            _constrain(self.tables, analysis, part, heads, labels, scores)
        self.store(analysis, part, heads, {"dep": labels})
        if analysis.evidence is not None:
            scores = scores[:, : self.label_count]
            terms = evidence(heads, labels, log_probs, scores, part)
            analysis.evidence[part.place] = terms


@flat_kernel
def _parse(
    matrices: _Matrices,
    policy: Policy,
    arc_bias: Floats,
    vectors: Floats,
    lengths: Ints,
    heads: Ints,
    labels: Ints,
    scores: Floats,
    log_probs: Floats,
    room: Room,
    projected: Floats,
    action_products: Floats,
    arc_table: Floats,
    arc_products: Floats,
    hidden: Floats,
) -> None:
    """A sentence at a time, so that its tables stay in the cache.

    The arguments after `log_probs` are room to work in.
    """
    end: Int = np.int64(0)
    for length in lengths:
        start, end = end, end + length
        tokens, arc = projected[:length], room.rows[:2]
        multiply(matrices.project, vectors[start:end], tokens, SET)
        multiply(matrices.actions, tokens, action_products, SET)
        decode(policy, length, log_probs[start:], room)
        write_heads(room.states[0], start, heads)
        multiply(matrices.arcs, tokens, arc_products, SET)
        for word in range(length):
            arc[0], arc[1] = word, heads[start + word] - start
            activate(arc_table, arc, arc_bias, hidden[word])
        multiply(matrices.labels, hidden[:length], scores[start:], SET)
        # With no labels, the first is UNSPECIFIED.
        for word in range(start, end if matrices.labels.outputs else start):
            labels[word] = best_of(scores[word, : matrices.labels.outputs])


def _constrain(
    tables: Tables,
    analysis: Analysis,
    part: Slice,
    heads: Ints,
    labels: Ints,
    scores: Floats,
) -> None:
    """Mend the heads and labels, and where that costs less the tags."""
    size, tagger = len(heads), part.tagger if MAIN_COLUMN in part.tags else None
    classes = tagger.word_classes(part) if tagger else np.full(size, class_of(""))
    trees = Trees(part.words.lengths, heads, labels, classes)
    faults = np.empty(size, bool)
    if not find_faults(tables, trees, faults):
        return
    if tagger:
        tag_scores, tag_classes = part.scores[MAIN_COLUMN], tagger.classes
        tags = part.tags[MAIN_COLUMN].copy()
    else:
        tag_scores, tag_classes, tags = scores[:, :0], labels[:0], labels.copy()
    before = classes.copy()
    own = Scores(*map(np.ascontiguousarray, (scores, tag_scores, tag_classes)))
    repair(tables, trees, own, faults, tags)
    if tagger and len(words := (classes != before).nonzero()[0]):
        tagger.retag(analysis, part, words, tags[words])
