"""The learned tokenizer, as spaCy takes one."""

import gc
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.tokenizer import Tokenizer as RuleTokenizer
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ..storage.checksums import check_seal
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
        pkuseg_model: str | None = None,
        pkuseg_user_dict: str | None = None,
    ) -> None:
        """Learn from the references, unless it was copied from a trained pipeline.

        spaCy passes the last two to any tokenizer of Chinese, and they are not used.
        """
        if self.model.weights.any():
            return
        tokens: list[str] = []
        gaps: list[bool] = []
        for token in islice(written_references(get_examples()), _MOST_WORDS):
            tokens += token.subtokens
            gaps += [False] * (len(token.subtokens) - 1) + [token.gap]
        self.model = TokenizerModel.learned(tokens, gaps)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        for nlp in self._pipelines():
            nlp.config["nlp"]["tokenizer"] = {"@tokenizers": "stackprop.Tokenizer.v1"}
        return self.model.to_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        check_seal(data)
        if "exceptions" not in srsly.msgpack_loads(data):
            self.model = TokenizerModel.from_bytes(data)
            return self
        # spaCy's own had been assigned in our place.
        if not (pipelines := self._pipelines()):
            raise ValueError("This is a saved spacy.Tokenizer.v1, and not one of ours.")
        for nlp in pipelines:
            nlp.config["nlp"]["tokenizer"] = {"@tokenizers": "spacy.Tokenizer.v1"}
            nlp.tokenizer = RuleTokenizer(nlp.vocab).from_bytes(data, exclude=["vocab"])
        return self

    def to_disk(self, path: str | Path, **_: Any) -> None:
        Path(path).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, **_: Any) -> Self:
        return self.from_bytes(Path(path).read_bytes())

    def _pipelines(self) -> list[Language]:
        """Assigning `nlp.tokenizer` tells neither the tokenizer nor the config."""
        pipelines = (
            item for item in gc.get_objects() if issubclass(type(item), Language)
        )
        return [nlp for nlp in pipelines if getattr(nlp, "tokenizer", None) is self]
