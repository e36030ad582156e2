"""The arc-standard parser, trained on unrolled gold derivations."""

from itertools import compress

import numpy as np
import torch
from torch import Tensor, nn

from ..data.arrays import MISSING, Ints
from ..data.gold import Gold
from ..inference.arc_standard import ArcStandardParserSpec
from ..transitions.arc_standard.decoding import (
    FIRST_LABEL_ROW,
)
from ..transitions.arc_standard.oracle import Derivation, derive
from ..transitions.arc_standard.system import LABEL, TAG, Place
from ..transitions.state import FIRST_WORD_ROW, LEFT, RIGHT, SHIFT
from .base import HeadNetwork, linear
from .classifier import Classifier
from .labels import LabelLayer, choice_loss
from .padding import Padding, new_lstm


class ArcStandardParser(HeadNetwork):
    def __init__(self, spec: ArcStandardParserSpec, *, width: int) -> None:
        super().__init__()
        self.spec, self.design = spec, spec.design
        design, tag_width = spec.design, spec.design.tag_width
        # The inventories, whose weights are the embeddings.
        self.labels = LabelLayer(design.label_width, design.label_width**0.5 / 3)
        self.tags = LabelLayer(tag_width, tag_width**0.5 / 2)
        self.project = linear(width, design.token_width) if design.token_width else None
        self.lstm = new_lstm(tag_width, 1.0, tag_width) if spec.has_lstm else None
        inventories = {"labels": self.labels, "tags": self.tags}
        self.by_due = {
            due: Classifier(shape, inventories)
            for due, shape in spec.classifiers(width).items()
        }
        self.classifiers = nn.ModuleList(self.by_due.values())

    def observe(self, gold: Gold) -> None:
        self.labels.add(gold.labels["dep"])
        tags = gold.labels[self.design.column]
        if self.design.joint or self.design.takes:
            self.tags.add(tags)
        actions = [LEFT, RIGHT, TAG, LABEL]
        # SHIFT learns tags on real trees. Without both, they are left to the tagger.
        if any(compress(tags, gold.heads != MISSING)):
            actions.append(SHIFT)
        for classifier in self.by_due.values():
            classifier.grow(actions)

    def forward(self, vectors: Tensor, gold: Gold) -> Tensor:
        design, loss = self.design, torch.zeros(())
        labels = self.labels.find(gold.labels["dep"])
        tags = self.tags.find(gold.labels[design.column])
        if gold.heads.max() == MISSING and not (design.joint and tags.max() >= 0):
            return loss
        steps = derive(gold.words.lengths, gold.heads, swap=design.swap)
        values = _values(steps, tags, labels)
        inputs = self._inputs(vectors, gold, tags)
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

    def _inputs(self, vectors: Tensor, gold: Gold, tags: Ints) -> dict[str, Tensor]:
        tokens = vectors if self.project is None else self.project(vectors)
        if self.design.takes:
            shares, best = gold.predicted_tags(self.design.column).among(self.tags.rows)
            if self.design.takes == "distribution":
                embedded = torch.from_numpy(shares) @ self.tags.weight
                tokens = torch.cat([tokens, embedded], dim=1)
            else:
                tags = best
        inputs = {"words": tokens, "labels": self.labels.weight}
        if self.lstm is not None:
            embeddings = nn.functional.pad(self.tags.weight, (0, 0, 1, 0))  # MISSING
            embedded = embeddings.index_select(0, torch.from_numpy(tags + 1))
            states = Padding(gold.words.lengths, False).run(
                self.lstm, self.drop(embedded)
            )
            inputs["tags"] = self.drop(states)
        return inputs

    def label_layers(self) -> dict[str, LabelLayer]:
        return self.spec.columns(self.labels, self.tags, self.by_due.values())


def _values(steps: Derivation, tags: Ints, labels: Ints) -> Ints:
    """Each step's tag or label. A move has that of the action that it makes due."""
    values = np.full(len(steps.actions), MISSING)
    for action, by_word in (TAG, tags), (LABEL, labels):
        own = np.flatnonzero(steps.actions == action)
        words = steps.rows[own, Place.SUBJECT] - FIRST_WORD_ROW
        values[own] = values[own - 1] = by_word[words]
    return values
