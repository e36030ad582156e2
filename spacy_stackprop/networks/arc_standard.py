"""The arc-standard parser, trained on unrolled gold derivations."""

from itertools import compress

import numpy as np
import torch
from torch import Tensor, nn

from ..data.arrays import MISSING, Floats, Ints, slice_runs
from ..kernels.matmul import pack
from ..transitions.arc_standard.decoding import (
    FIRST_LABEL_ROW,
    UNDECIDED,
    TagLSTM,
    decode,
)
from ..transitions.arc_standard.designs import Design
from ..transitions.arc_standard.oracle import Derivation, derive
from ..transitions.arc_standard.system import LABEL, TAG, Place, new_state
from ..transitions.state import FIRST_WORD_ROW, LEFT, RIGHT, SHIFT, SWAP, check_lengths
from .base import as_array, linear, pack_layer
from .classifier import Classifier, FrozenClassifier
from .labels import LabelLayer, choice_loss
from .padding import Padding, new_lstm
from .parsing import Guesses, Parse, Parser, Trees

# Numbers in the tables of the words that are decoded at once, to stay in the cache.
_TABLE_SIZE = 2**20


class StandardParser(Parser):
    def __init__(self, design: Design, *, width: int) -> None:
        super().__init__()
        self.design = design
        self.reads = design.column if design.takes else None
        # The inventories, whose weights are the embeddings.
        self.labels = LabelLayer(design.label_width, design.label_width**0.5 / 3)
        self.tags = LabelLayer(design.tag_width, design.tag_width**0.5 / 2)
        self.project = linear(width, design.token_width) if design.token_width else None
        width = design.token_width or width
        width += design.tag_width if design.takes == "distribution" else 0
        has_lstm = design.mover.tags or design.tagger
        self.lstm = (
            new_lstm(design.tag_width, 1.0, design.tag_width) if has_lstm else None
        )

        units = design.hidden_width
        widths = [width, design.tag_width, design.label_width]
        # By the action that is due, in the order in which they build on each other.
        self.by_due: dict[int, Classifier] = {}
        tag: int | LabelLayer = self.tags if design.joint else MISSING
        label: int | LabelLayer = self.labels
        if design.tagger:
            self.by_due[TAG] = Classifier(design.tagger, widths, units, {TAG: tag})
            tag, widths[1] = UNDECIDED, units if design.hidden_as_tag else widths[1]
        if design.labeller:
            self.by_due[LABEL] = Classifier(
                design.labeller, widths, units, {LABEL: label}
            )
            label = UNDECIDED
        moves = {SHIFT: tag, LEFT: label, RIGHT: label}
        moves |= {SWAP: MISSING} if design.swap else {}
        self.by_due[MISSING] = Classifier(design.mover, widths, units, moves)
        self.classifiers = nn.ModuleList(self.by_due.values())

    def observe(self, trees: Trees) -> None:
        self.labels.add(trees.columns["dep"])
        tags = trees.columns[self.design.column]
        if self.design.joint or self.design.takes:
            self.tags.add(tags)
        actions = [LEFT, RIGHT, TAG, LABEL]
        # SHIFT learns tags on real trees. Without both, they are left to the tagger.
        if any(compress(tags, trees.heads != MISSING)):
            actions.append(SHIFT)
        for classifier in self.by_due.values():
            classifier.grow(actions)

    def forward(self, vectors: Tensor, trees: Trees) -> Tensor:
        design, loss = self.design, torch.zeros(())
        labels = self.labels.find(trees.columns["dep"])
        tags = self.tags.find(trees.columns[design.column])
        if trees.heads.max() == MISSING and not (design.joint and tags.max() >= 0):
            return loss
        steps = derive(trees.lengths, trees.heads, swap=design.swap)
        values = _values(steps, tags, labels)
        inputs = self._inputs(vectors, trees, tags)
        label_rows = np.pad(FIRST_LABEL_ROW + labels, (FIRST_WORD_ROW, 0))
        dues = np.where(steps.actions >= TAG, steps.actions, MISSING)
        for due, classifier in self.by_due.items():
            own = np.flatnonzero(dues == due)
            hidden = self.drop(classifier(inputs, steps.rows[own], label_rows))
            if due == TAG and design.hidden_as_tag:
                inputs["tags"] = hidden
            outputs, value = classifier.outputs(), values[own, None]
            same = outputs.actions == steps.actions[own, None]
            best = same & (
                (outputs.values == value) | (outputs.values < 0) | (value < 0)
            )
            # Where the move is a guess, only what it carries is learned.
            among = same | steps.certain[own, None]
            if (among != best).any():
                weight, bias = (
                    torch.cat([*outputs.weights]),
                    torch.cat([*outputs.biases]),
                )
                scores = nn.functional.linear(hidden, weight, bias)
                loss = loss + choice_loss(scores, among, best)
        return loss

    def _inputs(self, vectors: Tensor, trees: Trees, tags: Ints) -> dict[str, Tensor]:
        tokens = vectors if self.project is None else self.project(vectors)
        if trees.guesses is not None:
            shares, best = self.read(trees.guesses)
            if self.design.takes == "distribution":
                embedded = torch.from_numpy(shares) @ self.tags.weight
                tokens = torch.cat([tokens, embedded], dim=1)
            else:
                tags = best
        inputs = {"words": tokens, "labels": self.labels.weight}
        if self.lstm is not None:
            embeddings = nn.functional.pad(self.tags.weight, (0, 0, 1, 0))  # MISSING
            embedded = embeddings.index_select(0, torch.from_numpy(tags + 1))
            states = Padding(trees.lengths, False).run(self.lstm, self.drop(embedded))
            inputs["tags"] = self.drop(states)
        return inputs

    def read(self, guesses: Guesses) -> tuple[Floats, Ints]:
        """Each word's probability for each of our tags, and the most likely one."""
        rows = self.tags.find(guesses.labels)
        odds = np.exp(guesses.scores - guesses.scores.max(axis=1, keepdims=True))
        # The spare last column takes the tags that we do not know.
        shares = np.zeros((len(odds), len(self.tags.rows) + 1), np.float32)
        shares[:, rows] = odds / odds.sum(axis=1, keepdims=True)
        return shares[:, :-1], rows[guesses.scores.argmax(axis=1)]

    def freeze(self) -> FrozenStandardParser:
        return FrozenStandardParser(self)

    def label_layers(self) -> dict[str, LabelLayer]:
        carried = (pair for c in self.by_due.values() for pair in c.carried.items())
        predicted = any(layer.rows for a, layer in carried if a in (SHIFT, TAG))
        return {"dep": self.labels} | (
            {self.design.column: self.tags} if predicted else {}
        )


def _values(steps: Derivation, tags: Ints, labels: Ints) -> Ints:
    """Each step's tag or label. A move has that of the action that it makes due."""
    values = np.full(len(steps.actions), MISSING)
    for action, by_word in (TAG, tags), (LABEL, labels):
        own = np.flatnonzero(steps.actions == action)
        words = steps.rows[own, Place.SUBJECT] - FIRST_WORD_ROW
        values[own] = values[own - 1] = by_word[words]
    return values


class FrozenStandardParser:
    def __init__(self, parser: StandardParser) -> None:
        self.design, self.read = parser.design, parser.read
        self.columns = list(parser.label_layers())
        self.project = None if parser.project is None else pack_layer(parser.project)
        self.by_due = {
            due: FrozenClassifier(classifier, as_array(parser.labels.weight))
            for due, classifier in parser.by_due.items()
        }
        sizes = (frozen.words.matrix.outputs for frozen in self.by_due.values())
        self.words_at_once = max(_TABLE_SIZE // sum(sizes), 1)
        embeddings = np.pad(as_array(parser.tags.weight), ((1, 0), (0, 0)))  # MISSING
        self.embed_tags = pack(embeddings.T)
        # A design that reads no tags gets an LSTM of one unit, which does nothing.
        weights = [
            np.zeros(s, np.float32) for s in ((4, embeddings.shape[1]), (4, 1), 4)
        ]
        if parser.lstm is not None:
            weights = [as_array(weight) for weight in parser.lstm.parameters()]
        self.recurrent = pack(weights[1])
        gates = pack(weights[0], np.sum(weights[2:], axis=0))(embeddings)
        self.gates = np.pad(
            gates, ((0, 0), (0, len(self.recurrent.bias) - gates.shape[1]))
        )

    def __call__(
        self, vectors: Floats, lengths: Ints, guesses: Guesses | None
    ) -> Parse:
        check_lengths(lengths)
        tokens = vectors if self.project is None else self.project(vectors)
        heads, labels = np.full((2, len(tokens)), MISSING)
        tags = np.full(len(tokens), UNDECIDED)
        if guesses is not None:
            shares, best = self.read(guesses)
            if self.design.takes == "distribution":
                embedded = self.embed_tags(np.pad(shares, ((0, 0), (1, 0))))
                tokens = np.concatenate([tokens, embedded], axis=1)
            else:
                tags = best
        state = new_state()
        memory = np.zeros((2, self.recurrent.outputs // 4), np.float32)
        lstm = TagLSTM(self.gates, self.recurrent, *memory)
        for part, sizes in slice_runs(lengths, self.words_at_once):
            choosers, tag_vector = {}, lstm.hidden
            for due, classifier in self.by_due.items():
                choosers[due] = classifier(tokens[part], tag_vector)
                if due == TAG and self.design.hidden_as_tag:
                    tag_vector = choosers[TAG].hidden
            # The mover stands in for those that are never asked.
            three = tuple(
                choosers.get(d, choosers[MISSING]) for d in (MISSING, TAG, LABEL)
            )
            decode(three, lstm, sizes, state, heads[part], tags[part], labels[part])  # type: ignore[arg-type]
            heads[part] += part.start
        return Parse(heads, dict(zip(self.columns, (labels, tags), strict=False)))
