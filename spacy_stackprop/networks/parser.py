"""The parser's scorers: one for unlabelled actions, one for the arcs' labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..arrays import MISSING, Floats, Ints
from ..transitions.arc_hybrid import ACTIONS
from ..transitions.decoding import Policy, decode, roll_out
from ..transitions.templates import FIRST_WORD_ROW, TEMPLATES
from .base import LabelLayer, Network, as_array, initialize, pack_layer
from .scorer import FrozenTemplateLayer, TemplateLayer


class Parser(Network):
    """Sees the words only through the vectors that it is given."""

    def __init__(
        self, *, width: int, token_width: int, hidden_width: int, explore: float
    ) -> None:
        super().__init__()
        self.explore = explore
        self.project = nn.Linear(width, token_width)
        initialize(self.project.weight, 1.7)
        self.action_hidden = TemplateLayer(
            width=token_width,
            templates=TEMPLATES,
            units=hidden_width,
            special=FIRST_WORD_ROW,
        )
        self.action_output = nn.Linear(hidden_width, ACTIONS)
        self.label_hidden = TemplateLayer(
            width=token_width, templates=2, units=hidden_width, special=0
        )
        self.label_output = LabelLayer(hidden_width)

    def observe(self, lengths: Ints, heads: Ints, labels: Sequence[str]) -> None:
        self.label_output.add(labels)

    def forward(
        self, vectors: Tensor, lengths: Ints, heads: Ints, labels: Sequence[str]
    ) -> Tensor:
        """The loss, summed over states and arcs.

        A root is its own head and has no label here. A state's loss is minus the log
        of the probability of all its least costly actions together.
        """
        tokens = self.project(vectors)
        table = self.action_hidden.tabulate(tokens)
        lessons = roll_out(
            Policy(as_array(table), *self.policy_weights()),
            lengths,
            heads,
            explore=self.explore,
            seed=int(torch.randint(2**31, ())),
        )
        loss = torch.zeros(())
        if len(lessons.rows):
            scores = self.action_output(self.action_hidden(table, lessons.rows))
            loss = (_mass(scores, lessons.legal) - _mass(scores, lessons.best)).sum()
        known = np.flatnonzero(heads != MISSING)
        hidden = self.label_hidden(
            self.label_hidden.tabulate(tokens), _arcs(heads)[known]
        )
        return loss + self.label_output.loss(
            hidden, [labels[i] for i in known.tolist()]
        )

    def policy_weights(self) -> tuple[Floats, Floats, Floats]:
        return (
            as_array(self.action_hidden.bias).copy(),
            as_array(self.action_output.weight).copy(),
            as_array(self.action_output.bias).copy(),
        )

    def freeze(self) -> "FrozenParser":
        return FrozenParser(self)

    def label_layers(self) -> dict[str, LabelLayer]:
        return {"dep": self.label_output}

    def get_inventory(self) -> dict[str, Any]:
        return {"labels": self.label_output.labels}

    def set_inventory(self, inventory: dict[str, Any]) -> None:
        self.label_output.restore(inventory["labels"])


def _mass(scores: Tensor, chosen: Any) -> Tensor:
    return scores.masked_fill(torch.from_numpy(~chosen), -1e4).logsumexp(dim=1)


def _arcs(heads: Ints) -> Ints:
    """The label scorer's templates: each word, and its head."""
    rows = np.empty((len(heads), 2), np.int64)
    rows[:, 0] = np.arange(len(heads))
    rows[:, 1] = heads
    return rows


class FrozenParser:
    def __init__(self, parser: Parser) -> None:
        self.project = pack_layer(parser.project)
        self.action_hidden = FrozenTemplateLayer(parser.action_hidden)
        self.policy_weights = parser.policy_weights()
        self.label_hidden = FrozenTemplateLayer(parser.label_hidden)
        self.label_output = pack_layer(parser.label_output)

    def __call__(self, vectors: Floats, lengths: Ints) -> tuple[Ints, Ints]:
        """Each word's head and label number, which is MISSING if there are none."""
        tokens = self.project(vectors)
        table = self.action_hidden.tabulate(tokens)
        heads = decode(Policy(table, *self.policy_weights), lengths)
        if not self.label_output.outputs:
            return heads, np.full(len(heads), MISSING)
        hidden = self.label_hidden(self.label_hidden.tabulate(tokens), _arcs(heads))
        return heads, self.label_output(hidden).argmax(axis=1)
