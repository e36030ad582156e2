"""The default parser: one scorer for unlabelled actions, one for the arcs' labels."""

import numpy as np
import torch
from torch import Tensor, nn

from ..data.gold import Gold
from ..data.sources import Sources
from ..inference.arc_hybrid import ArcHybridParserSpec
from ..transitions.arc_hybrid.decoding import Policy, roll_out
from ..transitions.arc_hybrid.system import ACTIONS
from ..transitions.repair import kept_constraints
from .auxiliary_losses import AuxiliaryLosses
from .base import HeadNetwork, Table, as_array, linear
from .labels import LabelLayer, choice_loss
from .templates import TemplateLayer


class ArcHybridParser(HeadNetwork):
    def __init__(self, spec: ArcHybridParserSpec, *, width: int) -> None:
        super().__init__()
        self.spec = spec
        self.project = linear(width, spec.token_width, 1.7)
        self.action_hidden = TemplateLayer(spec.action_hidden)
        self.action_output = nn.Linear(spec.hidden_width, ACTIONS)
        self.label_hidden = TemplateLayer(spec.label_hidden)
        self.label_output = LabelLayer(spec.hidden_width)
        # Saved models have its weights under this name.
        self.hints = AuxiliaryLosses(width)
        self.constraints = Table([])

    def observe(self, gold: Gold) -> None:
        self.label_output.add(gold.labels["dep"])
        self.hints.observe(gold)

    def learn_tables(self, sources: Sources) -> None:
        self.constraints.data = kept_constraints(sources.golds)

    def forward(self, vectors: Tensor, gold: Gold) -> Tensor:
        tokens = self.project(vectors)
        table = self.action_hidden.tabulate(tokens)
        output = self.action_output
        policy = table, self.action_hidden.bias, output.weight, output.bias
        decisions = roll_out(
            Policy(*map(as_array, policy)),
            gold.words.lengths,
            gold.heads,
            explore=self.spec.explore,
            seed=int(torch.randint(2**31, ())),
        )
        loss = self.spec.auxiliary_weight * self.hints(vectors, gold)
        if len(decisions.rows):
            scores = output(self.action_hidden(table, decisions.rows))
            loss = loss + choice_loss(scores, decisions.legal, decisions.best)
        arcs = np.column_stack([np.arange(len(gold.heads)), gold.heads.clip(0)])
        hidden = self.label_hidden(self.label_hidden.tabulate(tokens), arcs)
        return loss + self.label_output.loss(hidden, gold.labels["dep"])

    def label_layers(self) -> dict[str, LabelLayer]:
        return {"dep": self.label_output}
