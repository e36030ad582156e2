"""The default parser: one scorer for unlabelled actions, one for the arcs' labels."""

import numpy as np
import torch
from torch import Tensor, nn

from ..data.arrays import MISSING, Floats, Ints
from ..transitions.arc_hybrid.decoding import Policy, decode, roll_out
from ..transitions.arc_hybrid.system import ACTIONS, TEMPLATES
from ..transitions.state import FIRST_WORD_ROW
from .auxiliary_losses import Hints
from .base import as_array, linear, pack_layer
from .labels import LabelLayer, choice_loss
from .parsing import Guesses, Parse, Parser, Trees
from .templates import FrozenTemplateLayer, TemplateLayer


class HybridParser(Parser):
    """Sees the words only through the vectors that it is given."""

    has_doubts = True

    def __init__(
        self,
        *,
        width: int,
        token_width: int,
        hidden_width: int,
        explore: float,
        hint_weight: float,
    ) -> None:
        super().__init__()
        self.explore, self.hint_weight = explore, hint_weight
        self.project = linear(width, token_width, 1.7)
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
        self.hints = Hints(width)

    def observe(self, trees: Trees) -> None:
        self.label_output.add(trees.columns["dep"])
        self.hints.observe(trees)

    def forward(self, vectors: Tensor, trees: Trees) -> Tensor:
        tokens = self.project(vectors)
        table = self.action_hidden.tabulate(tokens)
        lessons = roll_out(
            Policy(as_array(table), *self.policy_weights()),
            trees.lengths,
            trees.heads,
            explore=self.explore,
            seed=int(torch.randint(2**31, ())),
        )
        loss = self.hint_weight * self.hints(vectors, trees)
        if len(lessons.rows):
            scores = self.action_output(self.action_hidden(table, lessons.rows))
            loss = loss + choice_loss(scores, lessons.legal, lessons.best)
        arcs = _arcs(trees.heads.clip(0))
        hidden = self.label_hidden(self.label_hidden.tabulate(tokens), arcs)
        return loss + self.label_output.loss(hidden, trees.columns["dep"])

    def policy_weights(self) -> tuple[Floats, Floats, Floats]:
        return (
            as_array(self.action_hidden.bias).copy(),
            as_array(self.action_output.weight).copy(),
            as_array(self.action_output.bias).copy(),
        )

    def freeze(self) -> FrozenHybridParser:
        return FrozenHybridParser(self)

    def count_parameters(self) -> int:
        hints = sum(parameter.numel() for parameter in self.hints.parameters())
        return super().count_parameters() - hints

    def label_layers(self) -> dict[str, LabelLayer]:
        return {"dep": self.label_output}


def _arcs(heads: Ints) -> Ints:
    """The label scorer's templates: each word, and its head."""
    rows = np.empty((len(heads), 2), np.int64)
    rows[:, 0] = np.arange(len(heads))
    rows[:, 1] = heads
    return rows


class FrozenHybridParser:
    def __init__(self, parser: HybridParser) -> None:
        self.project = pack_layer(parser.project)
        self.action_hidden = FrozenTemplateLayer(parser.action_hidden)
        self.policy_weights = parser.policy_weights()
        self.label_hidden = FrozenTemplateLayer(parser.label_hidden)
        self.label_output = pack_layer(parser.label_output)

    def __call__(
        self,
        vectors: Floats,
        lengths: Ints,
        guesses: Guesses | None,
        doubting: bool = False,
    ) -> Parse:
        tokens = self.project(vectors)
        table = self.action_hidden.tabulate(tokens)
        doubts = np.zeros((len(tokens) * doubting, 2), np.float32)
        heads = decode(Policy(table, *self.policy_weights), lengths, doubts)
        if not self.label_output.outputs:
            labels = {"dep": np.full(len(heads), MISSING)}
            return Parse(heads, labels, np.zeros((len(heads), 1), np.float32), doubts)
        hidden = self.label_hidden(self.label_hidden.tabulate(tokens), _arcs(heads))
        scores = self.label_output(hidden)
        return Parse(heads, {"dep": scores.argmax(axis=1)}, scores, doubts)
