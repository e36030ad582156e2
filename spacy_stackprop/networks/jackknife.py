"""The tagger of a traditional pipeline, which shares nothing with the parser."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor, nn

from ..data.arrays import Floats, Ints, offsets
from ..data.words import Words
from .base import Network, as_array
from .labels import Columns, LabelLayer
from .tagger import Tagger


class _Member(nn.Module):
    def __init__(self, encoder: Network, tagger: Tagger) -> None:
        super().__init__()
        self.encoder, self.tagger = encoder, tagger


class SeparateTagger(Network):
    """A tagger on an encoder of its own, and a copy for each fold of the sentences.

    A copy never learns from its fold. It tags that fold for the parser's training,
    so that the parser meets as many wrong tags as it will on new text.
    """

    def __init__(
        self,
        encoder: Callable[[], Network],
        tagger: Callable[[], Tagger],
        *,
        folds: int,
        width: int,
    ) -> None:
        """`width` is that of the parser's vectors, which are of no use here."""
        super().__init__()
        if folds < 2:
            raise ValueError(f"Jackknifing needs at least 2 folds, not {folds}.")
        self.members = [_Member(encoder(), tagger()) for _ in range(folds + 1)]
        self.copies = nn.ModuleList(self.members)
        self.folds = folds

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

    def observe(self, words: Words, tags: Columns) -> None:
        for member in self.members:
            member.tagger.observe(words, tags)
        for member, _, part in self._split(words, held_out=False):
            member.encoder.observe(part)

    def forward(self, vectors: Tensor, words: Words, tags: Columns) -> Tensor:
        """The loss, summed over words and copies."""
        loss = torch.zeros(())
        if any(any(tags[name]) for name in self.label_layers()):
            for member, places, part in self._split(words, held_out=False):
                member.encoder.dropout_rate = self.dropout_rate
                own = {name: [tags[name][i] for i in places.tolist()] for name in tags}
                loss = loss + member.tagger(member.encoder(part), part, own)
        return loss

    def score_held_out(self, words: Words, column: str) -> Floats:
        """Each word's scores, from the copy that has not learned its sentence."""
        labels = self.label_layers()[column].labels
        scores = np.empty((len(words.keys), len(labels)), np.float32)
        with torch.no_grad():
            for member, places, part in self._split(words, held_out=True):
                hidden = member.tagger.hidden(member.encoder.eval()(part))
                member.encoder.train()
                layer = member.tagger.columns[column]
                layer.add(labels)
                scores[places] = as_array(layer(hidden))[:, layer.find(labels)]
        return scores

    def freeze(self) -> Callable[..., dict[str, Floats]]:
        encode, tag = (
            self.main.encoder.freeze(),
            self.main.tagger.freeze(),
        )
        return lambda vectors, words, *more: tag(encode(words), words, *more)

    def label_layers(self) -> dict[str, LabelLayer]:
        return self.main.tagger.label_layers()

    def count_parameters(self) -> int:
        return sum(parameter.numel() for parameter in self.main.parameters())
