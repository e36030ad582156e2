"""Softmaxes for the tags, on the encoder's vectors."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..data.arrays import Floats
from ..data.words import Words
from ..lemmas.dictionary import Dictionary
from .base import Growing, Network, linear, pack_layer
from .labels import Columns, LabelLayer

COLUMNS = "pos", "tag", "morph", "lemma"
# The column that the others have to agree with.
_MAIN = COLUMNS[0]
# A lemma's label is a rule, and most rules are rare. Past the first number a new one
# must come twice in a batch, and past the second there is no room.
_ANY_RULES, _MOST_RULES = 300, 2000


class Tagger(Network, Growing):
    """One softmax for each column in `weights`, which are their shares of the loss.

    A shared projection to `hidden_width` keeps large tag sets cheap. A fine tag or a
    set of features is only predicted with a part of speech that it was seen with.
    """

    def __init__(
        self, *, width: int, hidden_width: int | None, weights: Mapping[str, float]
    ) -> None:
        super().__init__()
        self.weights = {name: weights[name] for name in COLUMNS if weights.get(name)}
        self.project = linear(width, hidden_width, 1.7) if hidden_width else None
        self.columns = {
            name: LabelLayer(hidden_width or width) for name in self.weights
        }
        self.outputs = nn.ModuleDict(self.columns)
        self.pairs: dict[str, set[tuple[str, str]]] = {n: set() for n in self.columns}
        self.dictionary = Dictionary()

    def observe(self, words: Words, tags: Columns) -> None:
        for name, column in self.columns.items():
            if name == "lemma":
                column.add(_admitted(tags[name], column))
                parts = tags[_MAIN] if _MAIN in self.columns else [""] * len(words.keys)
                entries = zip(words.texts(), parts, tags[name], strict=True)
                for text, pos, rule in dict.fromkeys(entries):
                    if rule:
                        self.dictionary.add(text, pos, rule)
            else:
                column.add(tags[name])
                self.pairs[name].update(zip(tags[_MAIN], tags[name], strict=True))

    def forward(self, vectors: Tensor, words: Words, tags: Columns) -> Tensor:
        """The loss, summed over words."""
        hidden = self.hidden(vectors)
        losses = (
            self.weights[name] * column.loss(hidden, tags[name])
            for name, column in self.columns.items()
        )
        return sum(losses, torch.zeros(()))

    def hidden(self, vectors: Tensor) -> Tensor:
        return vectors if self.project is None else self.project(vectors)

    def freeze(self) -> FrozenTagger:
        return FrozenTagger(self)

    def label_layers(self) -> dict[str, LabelLayer]:
        return self.columns

    def export(self) -> dict[str, Any]:
        return {name: sorted(pairs) for name, pairs in self.pairs.items()}

    def restore(self, inventory: dict[str, Any]) -> None:
        self.pairs = {
            n: {(a, b) for a, b in inventory.get(n, ())} for n in self.columns
        }

    def penalties(self, name: str) -> Floats:
        """(parts of speech, labels): minus infinity for a pair that is ruled out."""
        main, column = self.columns[_MAIN].rows, self.columns[name].rows
        seen = np.zeros((len(main), len(column)), bool)
        for pos, label in self.pairs[name]:
            if pos and label:
                seen[main[pos], column[label]] = True
        # Partial annotation can leave a label or a part of speech with no partner.
        allowed = seen | ~seen.any(axis=0) | ~seen.any(axis=1, keepdims=True)
        return np.where(allowed, 0, -np.inf).astype(np.float32)


def _admitted(rules: Sequence[str], layer: LabelLayer) -> list[str]:
    counts = Counter(rule for rule in rules if rule and rule not in layer.rows)
    ranked = enumerate(counts.most_common(), len(layer.rows))
    return [
        rule
        for size, (rule, count) in ranked
        if size < (_MOST_RULES if count > 1 else _ANY_RULES)
    ]


class FrozenTagger:
    def __init__(self, tagger: Tagger) -> None:
        self.project = None if tagger.project is None else pack_layer(tagger.project)
        self.outputs = {n: pack_layer(c) for n, c in tagger.columns.items() if c.rows}
        others = self.outputs.keys() & {"tag", "morph"} if _MAIN in self.outputs else []
        self.penalties = {name: tagger.penalties(name) for name in others}

    def __call__(
        self, vectors: Floats, words: Words, lemmas: bool = True
    ) -> dict[str, Floats]:
        """Each word's score for each label, for the columns that have labels."""
        hidden = vectors if self.project is None else self.project(vectors)
        scores = {
            name: output(hidden)
            for name, output in self.outputs.items()
            if lemmas or name != "lemma"
        }
        if self.penalties:
            best = scores[_MAIN].argmax(axis=1)
            for name, penalties in self.penalties.items():
                scores[name] += penalties[best]
        return scores
