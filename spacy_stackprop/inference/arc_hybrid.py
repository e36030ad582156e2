"""The default parser: one scorer for unlabelled actions, one for the arcs' labels."""

from dataclasses import dataclass

import numpy as np

from ..data.analysis import Analysis
from ..data.arrays import Floats, Ints
from ..data.options import Options
from ..storage.weights import WeightReader
from ..transitions.arc_hybrid.decoding import Policy, decode
from ..transitions.arc_hybrid.system import ACTIONS, TEMPLATES
from ..transitions.constraints import Tables, class_of, tabulate
from ..transitions.repair import Scores, Trees, find_faults, repair
from ..transitions.state import FIRST_WORD_ROW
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


def arc_rows(heads: Ints) -> Ints:
    """The label scorer's templates: each word, and its head."""
    rows = np.empty((len(heads), 2), np.int64)
    rows[:, 0] = np.arange(len(heads))
    rows[:, 1] = heads
    return rows


class ArcHybridHead(TreeHead):
    def __init__(
        self, spec: ArcHybridParserSpec, weights: WeightReader, width: int
    ) -> None:
        labels = read_labels(weights / "label_output", spec.hidden_width)
        super().__init__({"dep": labels.labels})
        self.project = read_linear(
            weights / "project", width, spec.token_width
        ).packed()
        self.actions = FastTemplateLayer(spec.action_hidden, weights / "action_hidden")
        output = read_linear(weights / "action_output", spec.hidden_width, ACTIONS)
        self.policy_weights = self.actions.bias, output.weight, output.bias
        self.arcs = FastTemplateLayer(spec.label_hidden, weights / "label_hidden")
        self.label_output = labels.packed()
        weights.skip("hints")
        kept = (weights / "constraints").inventory
        self.tables = tabulate(kept, labels.labels) if kept else None

    def begin(self, analysis: Analysis, options: Options) -> None:
        super().begin(analysis, options)
        if options.confidence:
            shape = len(analysis.heads), len(TYPICAL)
            analysis.evidence = np.empty(shape, np.float32)

    def predict(self, analysis: Analysis, part: Slice, options: Options) -> None:
        tokens = self.project(part.vectors)
        policy = Policy(self.actions.tabulate(tokens), *self.policy_weights)
        log_probs = np.zeros((len(tokens) * options.confidence, 2), np.float32)
        heads = decode(policy, part.words.lengths, log_probs)
        if self.label_output.outputs:
            hidden = self.arcs(self.arcs.tabulate(tokens), arc_rows(heads))
            scores = self.label_output(hidden)
        else:  # all are UNSPECIFIED
            scores = np.zeros((len(heads), 1), np.float32)
        labels = scores.argmax(axis=1)
        if self.tables is not None and self.label_output.outputs:
            _constrain(self.tables, analysis, part, heads, labels, scores)
        self.store(analysis, part, heads, {"dep": labels})
        if analysis.evidence is not None:
            terms = evidence(heads, labels, log_probs, scores, part)
            analysis.evidence[part.place] = terms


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
