"""The tagger of a traditional pipeline, which shares nothing with the parser."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from ..data.arrays import Ints, offsets
from ..data.gold import Gold
from ..data.predicted_tags import PredictedTags, learned_tags
from ..data.sources import Sources
from ..data.words import Words
from ..inference.jackknife import SeparateTaggerSpec
from .base import HeadNetwork, as_array, build_network
from .labels import LabelLayer


class _Member(nn.Module):
    def __init__(self, spec: SeparateTaggerSpec) -> None:
        super().__init__()
        self.encoder = build_network(spec.encoder)
        self.tagger = build_network(spec.tagger, width=spec.encoder.width)


class SeparateTagger(HeadNetwork):
    """A copy never learns from its fold of the sentences.

    It tags that fold for the parser's training, so that the parser meets as many
    wrong tags as it will on new text.
    """

    def __init__(self, spec: SeparateTaggerSpec, *, width: int) -> None:
        super().__init__()
        self.members = [_Member(spec) for _ in range(spec.folds + 1)]
        self.copies = nn.ModuleList(self.members)
        self.folds = spec.folds

    @property
    def main(self) -> _Member:
        """The one that learns from every sentence, and tags new text."""
        return self.members[-1]

    def _split(
        self, words: Words, held_out: bool
    ) -> Iterator[tuple[_Member, Ints, Words]]:
        """Each copy, with its own fold or with the others. The last has no fold."""
        sums = np.add.reduceat(words.keys >> 16, offsets(words.lengths))
        for fold, member in enumerate(self.members):
            places, part = words.select((sums % self.folds == fold) == held_out)
            if len(places):
                yield member, places, part

    def observe(self, gold: Gold) -> None:
        for member in self.members:
            member.tagger.observe(gold)
        for member, _, part in self._split(gold.words, held_out=False):
            member.encoder.observe(part)

    def learn_tables(self, sources: Sources) -> None:
        self.main.tagger.learn_tables(sources)

    def forward(self, vectors: Tensor, gold: Gold) -> Tensor:
        """Summed over the copies too."""
        loss, tags = torch.zeros(()), gold.labels
        if any(any(tags[name]) for name in self.label_layers()):
            for member, places, part in self._split(gold.words, held_out=False):
                member.encoder.dropout_rate = self.dropout_rate
                own = {name: [tags[name][i] for i in places.tolist()] for name in tags}
                fold = gold._replace(words=part, labels=own)
                loss = loss + member.tagger(member.encoder(part), fold)
        return loss

    def pass_on(self, gold: Gold) -> Gold:
        return gold._replace(predicted_tags=partial(self.tag_held_out, gold.words))

    def tag_held_out(self, words: Words, column: str) -> PredictedTags:
        """Each word's scores, from the copy that has not learned its sentence."""
        known = {name: layer.labels for name, layer in self.label_layers().items()}
        labels = learned_tags(known, column)
        scores = np.empty((len(words.keys), len(labels)), np.float32)
        with torch.no_grad():
            for member, places, part in self._split(words, held_out=True):
                hidden = member.tagger.hidden(member.encoder.eval()(part))
                member.encoder.train()
                layer = member.tagger.columns[column]
                layer.add(labels)
                scores[places] = as_array(layer(hidden))[:, layer.find(labels)]
        return PredictedTags(labels, scores)

    def label_layers(self) -> dict[str, LabelLayer]:
        return self.main.tagger.label_layers()
