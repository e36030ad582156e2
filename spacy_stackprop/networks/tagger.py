"""Softmaxes for the tags and for the lemmas' edit trees, on one shared projection."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..data.arrays import offsets
from ..data.gold import Gold
from ..data.sources import Sources
from ..inference.lemmas import TAG_COLUMNS
from ..inference.tagger import MAIN_COLUMN, TaggerSpec
from ..lemmas.candidates import Tagged
from ..lemmas.dictionary import Dictionary
from ..lemmas.known_words import KnownWords
from ..lemmas.learning import admitted_rules, learn_ranking
from .base import Growing, HeadNetwork, Table, linear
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
        self.ranking = Table({})

    def observe(self, gold: Gold) -> None:
        tags = gold.labels
        for name, column in self.columns.items():
            if name == "lemma":
                column.add(admitted_rules(tags[name], column.rows))
                self._remember(dict.fromkeys(self._lemmatised(gold)))
            else:
                column.add(tags[name])
                self.pairs[name].update(zip(tags[MAIN_COLUMN], tags[name], strict=True))

    def learn_tables(self, sources: Sources) -> None:
        if "lemma" not in self.columns:
            return
        tally = Counter(chain.from_iterable(map(self._lemmatised, sources.golds)))
        if tally:
            self.dictionary.restore({})
            self._remember(tally)
            self.columns["lemma"].keep({rule for _, rule in tally})
            known = KnownWords.of(sources.word_counts, sources.lexicon)
            self.ranking.data = learn_ranking(tally, known)

    def _lemmatised(self, gold: Gold) -> Iterator[tuple[Tagged, str]]:
        """The words that have a rule, with those of their tags that it predicts."""
        blank = [""] * (size := len(gold.heads))
        tags = (gold.labels[n] if n in self.columns else blank for n in TAG_COLUMNS)
        first = np.isin(np.arange(size), offsets(gold.words.lengths)).tolist()
        words = map(Tagged._make, zip(gold.words.texts(), *tags, first, strict=True))
        return filter(itemgetter(1), zip(words, gold.labels["lemma"], strict=True))

    def _remember(self, words: Iterable[tuple[Tagged, str]]) -> None:
        for word, rule in words:
            self.dictionary.words.add(word.text, word.pos, rule)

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
