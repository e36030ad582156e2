"""Softmaxes for the tags and for the lemmas' edit trees, on one shared projection."""

from typing import Any

import torch
from torch import Tensor, nn

from ..data.gold import Gold
from ..inference.tagger import MAIN_COLUMN, TaggerSpec
from ..lemmas.dictionary import Dictionary
from ..lemmas.learning import admitted_rules
from .base import Growing, HeadNetwork, linear
from .labels import LabelLayer


class _Dictionary(Growing):
    def __init__(self) -> None:
        super().__init__()
        self.restore({})

    def export(self) -> Any:
        return self.words.export()

    def restore(self, inventory: Any) -> None:
        self.words = Dictionary(inventory)


class Tagger(HeadNetwork, Growing):
    """Its inventory is the labels that each part of speech was seen with."""

    def __init__(self, spec: TaggerSpec, *, width: int) -> None:
        super().__init__()
        self.shares, hidden_width = spec.shares, spec.hidden_width
        self.project = linear(width, hidden_width, 1.7) if hidden_width else None
        self.columns = {
            name: LabelLayer(hidden_width or width) for name in spec.columns
        }
        self.outputs = nn.ModuleDict(self.columns)
        self.pairs: dict[str, set[tuple[str, str]]] = {n: set() for n in self.columns}
        self.dictionary = _Dictionary()

    def observe(self, gold: Gold) -> None:
        words, tags = gold.words, gold.labels
        for name, column in self.columns.items():
            if name == "lemma":
                column.add(admitted_rules(tags[name], column.rows))
                has_pos = MAIN_COLUMN in self.columns
                parts = tags[MAIN_COLUMN] if has_pos else [""] * len(words.keys)
                entries = zip(words.texts(), parts, tags[name], strict=True)
                for text, pos, rule in dict.fromkeys(entries):
                    if rule:
                        self.dictionary.words.add(text, pos, rule)
            else:
                column.add(tags[name])
                self.pairs[name].update(zip(tags[MAIN_COLUMN], tags[name], strict=True))

    def forward(self, vectors: Tensor, gold: Gold) -> Tensor:
        hidden = self.hidden(vectors)
        losses = (
            self.shares[name] * column.loss(hidden, gold.labels[name])
            for name, column in self.columns.items()
        )
        return sum(losses, torch.zeros(()))

    def hidden(self, vectors: Tensor) -> Tensor:
        return vectors if self.project is None else self.project(vectors)

    def label_layers(self) -> dict[str, LabelLayer]:
        return self.columns

    def export(self) -> dict[str, Any]:
        return {name: sorted(pairs) for name, pairs in self.pairs.items()}

    def restore(self, inventory: dict[str, Any]) -> None:
        self.pairs = {
            n: {(a, b) for a, b in inventory.get(n, ())} for n in self.columns
        }
