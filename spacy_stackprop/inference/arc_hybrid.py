"""The default parser: one scorer for unlabelled actions, one for the arcs' labels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..data.analysis import Analysis
from ..data.arrays import Floats, Ints
from ..data.options import Options
from ..kernels.binding import bind, pooled
from ..kernels.compilation import Int, flat_kernel
from ..kernels.matmul import SET, Matrix, multiply
from ..kernels.templates import activate, best_of
from ..storage.weights import WeightReader
from ..transitions.arc_hybrid.decoding import Policy, Room, decode, new_room
from ..transitions.arc_hybrid.system import ACTIONS, TEMPLATES
from ..transitions.constraints import Tables, class_of, tabulate
from ..transitions.repair import Scores, Trees, find_faults, repair
from ..transitions.state import FIRST_WORD_ROW, MAX_WORDS, check_lengths, write_heads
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


class _Parser(NamedTuple):
    """Its weights, and room for any one sentence."""

    project: Matrix
    actions: Matrix
    arcs: Matrix
    labels: Matrix
    arc_bias: Floats
    policy: Policy
    action_products: Floats  # in the policy's table
    arc_table: Floats
    arc_products: Floats
    tokens: Floats
    hidden: Floats
    room: Room


class ArcHybridHead(TreeHead):
    def __init__(
        self, spec: ArcHybridParserSpec, weights: WeightReader, width: int
    ) -> None:
        labels = read_labels(weights / "label_output", spec.hidden_width)
        super().__init__({"dep": labels.labels})
        project = read_linear(weights / "project", width, spec.token_width).packed()
        actions = FastTemplateLayer(spec.action_hidden, weights / "action_hidden")
        output = read_linear(weights / "action_output", spec.hidden_width, ACTIONS)
        arcs = FastTemplateLayer(spec.label_hidden, weights / "label_hidden")
        matrices = project, actions.matrix, arcs.matrix, labels.packed()

        def new_parser() -> _Parser:
            table, products = actions.new_table(MAX_WORDS)
            return _Parser(
                *matrices,
                arcs.bias,
                Policy(table, actions.bias, output.weight, output.bias),
                products,
                *arcs.new_table(MAX_WORDS),
                np.empty((MAX_WORDS, len(project.bias)), np.float32),
                np.empty((MAX_WORDS, spec.hidden_width), np.float32),
                new_room(spec.hidden_width),
            )

        self.parse, self.label_count = pooled(_parse, new_parser), len(labels.labels)
        self.label_width = len(matrices[-1].bias)
        weights.skip("hints")
        kept = (weights / "constraints").inventory
        self.constrain = None
        if kept and labels.labels:
            self.constrain = _Constrainer(tabulate(kept, labels.labels))

    def begin(self, analysis: Analysis, options: Options) -> None:
        super().begin(analysis, options)
        if options.confidence:
            shape = len(analysis.heads), len(TYPICAL)
            analysis.evidence = np.empty(shape, np.float32)

    def predict(self, analysis: Analysis, part: Slice, options: Options) -> None:
        check_lengths(lengths := part.words.lengths)
        words, count = len(part.vectors), self.label_count
        heads, labels = np.empty(words, np.int64), np.zeros(words, np.int64)
        scores = np.empty((words, self.label_width), np.float32)
        log_probs = np.zeros((words * options.confidence, 2), np.float32)
        vectors = np.ascontiguousarray(part.vectors, np.float32)
        self.parse(vectors, lengths, heads, labels, scores, log_probs)
        if self.constrain is not None:
            self.constrain(analysis, part, heads, labels, scores)
        self.store(analysis, part, heads, {"dep": labels})
        if analysis.evidence is not None:
            terms = evidence(heads, labels, log_probs, scores[:, :count], part)
            analysis.evidence[part.place] = terms


@flat_kernel
def _parse(
    parser: _Parser,
    vectors: Floats,
    lengths: Ints,
    heads: Ints,
    labels: Ints,
    scores: Floats,
    log_probs: Floats,
) -> None:
    """Fills in the last four, a sentence at a time so that its tables stay cached."""
    room, hidden, count = parser.room, parser.hidden, parser.labels.outputs
    end: Int = np.int64(0)
    for length in lengths:
        start, end = end, end + length
        tokens, arc = parser.tokens[:length], room.rows[:2]
        multiply(parser.project, vectors[start:end], tokens, SET)
        multiply(parser.actions, tokens, parser.action_products, SET)
        decode(parser.policy, length, log_probs[start:], room)
        write_heads(room.states[0], start, heads)
        multiply(parser.arcs, tokens, parser.arc_products, SET)
        for word in range(length):
            arc[0], arc[1] = word, heads[start + word] - start
            activate(parser.arc_table, arc, parser.arc_bias, hidden[word])
        multiply(parser.labels, hidden[:length], scores[start:], SET)
        # With no labels, the first is UNSPECIFIED.
        for word in range(start, end if count else start):
            labels[word] = best_of(scores[word, :count])


class _Constrainer:
    def __init__(self, tables: Tables) -> None:
        self.find_faults, self.repair = bind(find_faults, tables), bind(repair, tables)

    def __call__(
        self,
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
        if not self.find_faults(trees, faults):
            return
        if tagger:
            tag_scores, tag_classes = part.scores[MAIN_COLUMN], tagger.classes
            tags = part.tags[MAIN_COLUMN].copy()
        else:
            tag_scores, tag_classes, tags = scores[:, :0], labels[:0], labels.copy()
        before = classes.copy()
        own = Scores(*map(np.ascontiguousarray, (scores, tag_scores, tag_classes)))
        self.repair(trees, own, faults, tags)
        if tagger and len(words := (classes != before).nonzero()[0]):
            tagger.retag(analysis, part, words, tags[words])
