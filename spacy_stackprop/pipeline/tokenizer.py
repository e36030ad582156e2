"""A tokenizer that is learned from the treebank."""

import random
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np
import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ..data.arrays import offsets
from ..multiwords.subtokens import written
from ..storage.weights import FORMAT_VERSION, check_format, inflate
from ..tokenizer.boundaries import cut, learn, new_weights
from .gold import reference_batches

# More words teach it little more.
_MOST_WORDS = 1_000_000


class Tokenizer:
    """Cuts text where the treebank does, and multiword tokens into their pieces."""

    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab
        self.weights = new_weights()
        self.joins = False  # whether a word may hold a space

    def __call__(self, text: str) -> Doc:
        starts, ends, spaces = cut(text, self.weights, self.joins)
        words = [text[a:b] for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]
        return Doc(self.vocab, words, spaces.tolist())

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        return map(self, texts)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
    ) -> None:
        """Learn from the references, unless it was copied from a trained pipeline."""
        if self.weights.any():
            return
        tokens = (
            t for batch in reference_batches(get_examples()) for t in written(batch)
        )
        pieces: list[str] = []
        gaps: list[bool] = []
        for token in islice(tokens, _MOST_WORDS):
            pieces += token.pieces
            gaps += [False] * (len(token.pieces) - 1) + [token.gap]
        if gaps.count(False) < len(gaps) / 50:
            gaps = _usual_gaps(pieces, gaps)
        texts = [piece + " " * gap for piece, gap in zip(pieces, gaps, strict=True)]
        self.joins = any(len(piece.split()) > 1 for piece in pieces)
        starts = offsets(np.array(list(map(len, texts)), np.int64))
        self.weights = learn("".join(texts), starts, self.joins)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        message = {
            "format": FORMAT_VERSION,
            "joins": self.joins,
            "weights": zlib.compress(self.weights.tobytes()),
        }
        return srsly.msgpack_dumps(message)

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        message = srsly.msgpack_loads(data)
        check_format(message)
        size = len(self.weights)
        weights = inflate(message["weights"], size)
        if len(weights) != size:
            raise ValueError("The saved tokenizer is damaged.")
        self.weights, self.joins = (
            np.frombuffer(weights, np.int8).copy(),
            message["joins"],
        )
        return self

    def to_disk(self, path: str | Path, **_: Any) -> None:
        Path(path).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, **_: Any) -> Self:
        return self.from_bytes(Path(path).read_bytes())


def _usual_gaps(pieces: list[str], gaps: list[bool]) -> list[bool]:
    """For a treebank with a gap everywhere, as its own texts and no others may have.

    So half of its punctuation loses the gap that people would not type.
    """
    gaps, quoting, chance = list(gaps), False, random.Random(0)
    for place, piece in enumerate(pieces):
        category = unicodedata.category(piece[0]) if len(set(piece)) == 1 else ""
        if piece == '"':
            quoting = not quoting
            category = "Pi" if quoting else "Pf"
        if chance.random() < 0.5:
            continue
        if category in ("Ps", "Pi"):
            gaps[place] = False
        elif category in ("Pe", "Pf") or (category and piece[0] in ".,;:!?…"):
            gaps[place - 1] = False
    return gaps
