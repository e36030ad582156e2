"""The tagger of a traditional pipeline, which shares nothing with the parser."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..data.analysis import Analysis
from ..data.options import Options
from ..data.predicted_tags import PredictedTags, learned_tags
from ..storage.weights import WeightReader
from .head import Head, Slice, labels_of
from .spec import Encoder, EncoderSpec, HeadSpec


@dataclass(frozen=True, kw_only=True)
class SeparateTaggerSpec:
    """A tagger on an encoder of its own, and for training a copy for each fold."""

    encoder: EncoderSpec
    tagger: HeadSpec
    folds: int

    def __post_init__(self) -> None:
        if self.folds < 2:
            raise ValueError(f"Jackknifing needs at least 2 folds, not {self.folds}.")

    def load(self, weights: WeightReader, width: int) -> tuple[Head, ...]:
        """`width` is that of the parser's vectors, which are of no use here."""
        for fold in range(self.folds):
            (weights / "copies").skip(fold)
        main = weights / "copies" / self.folds
        heads = self.tagger.load(main / "tagger", self.encoder.width)
        return (SeparateTagHead(self.encoder.load(main / "encoder"), heads),)


class SeparateTagHead(Head):
    """Runs its heads on its own vectors, and offers their tags to the parser."""

    def __init__(self, encode: Encoder, heads: Sequence[Head]) -> None:
        super().__init__(labels_of(heads))
        self.encode, self.heads = encode, heads
        for head in heads:
            self.inventory |= head.inventory

    def begin(self, analysis: Analysis, options: Options) -> None:
        for head in self.heads:
            head.begin(analysis, options)

    def predict(self, analysis: Analysis, part: Slice, options: Options) -> None:
        own = replace(part, vectors=self.encode(part.words))
        for head in self.heads:
            head.predict(analysis, own, options)
        part.scores, tagger = own.scores, own.tagger
        assert tagger is not None
        part.predicted_tags = lambda column: PredictedTags(
            learned_tags(self.labels, column), tagger.scores(own, column)
        )
