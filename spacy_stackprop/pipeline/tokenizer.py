"""The learned tokenizer, as spaCy takes one."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ..tokenizer.model import TokenizerModel
from .gold import written_references

# More words teach it little more.
_MOST_WORDS = 1_000_000


class Tokenizer:
    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab
        self.model = TokenizerModel.untrained()

    def __call__(self, text: str) -> Doc:
        return Doc(self.vocab, *self.model.split(text))

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        return map(self, texts)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
    ) -> None:
        """Learn from the references, unless it was copied from a trained pipeline."""
        if self.model.weights.any():
            return
        tokens: list[str] = []
        gaps: list[bool] = []
        for token in islice(written_references(get_examples()), _MOST_WORDS):
            tokens += token.subtokens
            gaps += [False] * (len(token.subtokens) - 1) + [token.gap]
        self.model = TokenizerModel.learned(tokens, gaps)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.model.to_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self.model = TokenizerModel.from_bytes(data)
        return self

    def to_disk(self, path: str | Path, **_: Any) -> None:
        Path(path).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, **_: Any) -> Self:
        return self.from_bytes(Path(path).read_bytes())
