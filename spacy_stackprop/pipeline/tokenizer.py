"""The learned tokenizer, as spaCy takes one."""

import gc
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np
import srsly
from spacy.attrs import IS_SPACE, NORM, ORTH, intify_attr
from spacy.language import Language
from spacy.tokenizer import Tokenizer as RuleTokenizer
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ..data.spelling import is_blank
from ..formats.prose import read_prose
from ..kernels.hashing import Memo
from ..storage.checksums import check_seal
from ..tokenizer.lexemes import speed_up
from ..tokenizer.model import TokenizerModel
from ..tokenizer.norms import Norms
from ..tokenizer.rules import Match, Subtoken
from .gold import written_references

# More words teach it little more.
_MOST_WORDS = 1_000_000
_AFFIX_RULES = "prefix_search", "suffix_search", "infix_finditer"

type Case = Sequence[Mapping[Any, str]]
type Cases = Mapping[str, Case]


class Tokenizer:
    """`exceptions` are spaCy's for the language, which give norms and abbreviations."""

    def __init__(self, vocab: Vocab, exceptions: Cases | None = None) -> None:
        self.vocab, self.exceptions = vocab, exceptions or {}
        self.model = TokenizerModel.untrained()
        vocab.lex_attr_getters[IS_SPACE] = is_blank
        speed_up(vocab.lex_attr_getters)

    def __call__(self, text: str) -> Doc:
        keys, spaces, normed = self._read(text, recall=True)
        try:
            # From keys, this takes a quarter of the time that it does from strings.
            doc = Doc(self.vocab, keys, spaces)
        except KeyError:  # The end of a memory zone has freed one of the strings.
            self._read(text, recall=False)
            doc = Doc(self.vocab, keys, spaces)
        for token in normed:
            if norm := self._norms.find(keys, spaces, token):
                doc[token].norm_ = norm
        return doc

    def _read(self, text: str, recall: bool) -> tuple[array[int], bytearray, list[int]]:
        """The tokens' keys and spaces, and the places of those that may have a norm.

        It adds to the vocabulary the strings that it does not `recall`.
        """
        keys, spaces, normed = array("Q"), bytearray(), []
        memo, add, has_norm = self._keys, self.vocab.strings.add, self._norms.places
        for stretch, tokens in self.model.split(text):
            starts, ends, hashes = (
                tokens.starts.data,
                tokens.ends.data,
                tokens.hashes.data,
            )
            found, first = np.empty(len(hashes), np.uint64), len(keys)
            new = memo.recall(tokens.hashes, found) if recall else range(len(found))
            keys.frombytes(found.tobytes())
            spaces.extend(tokens.spaces.tolist())
            for token in new:
                key = keys[first + token] = add(stretch[starts[token] : ends[token]])
                if key in has_norm:
                    normed.append(first + token)
                else:
                    memo.remember(hashes[token], key)
        return keys, spaces, normed

    @property
    def rules(self) -> Cases:
        """The special cases that were added."""
        return {
            text: [{ORTH: s.text} | ({NORM: s.norm} if s.norm else {}) for s in case]
            for text, case in self.model.rules.special_cases.items()
        }

    @rules.setter
    def rules(self, cases: Cases) -> None:
        self._change(
            special_cases={text: _checked(text, cases[text]) for text in cases}
        )

    def add_special_case(self, string: str, substrings: Case) -> None:
        cases = {**self.model.rules.special_cases, string: _checked(string, substrings)}
        self._change(special_cases=cases)

    @property
    def token_match(self) -> Match | None:
        return self.model.rules.token_match

    @token_match.setter
    def token_match(self, match: Match | None) -> None:
        self._change(token_match=match)

    @property
    def url_match(self) -> Match | None:
        return self.model.rules.url_match

    @url_match.setter
    def url_match(self, match: Match | None) -> None:
        self._change(url_match=match)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _AFFIX_RULES:
            raise AttributeError(
                f"A learned tokenizer has no {name}. Use add_special_case or "
                "token_match, or assign spaCy's own to nlp.tokenizer."
            )
        if name == "model":
            self.__dict__.pop("_norms", None)
            # Those of the tokens that it has met, apart from any that may have a norm.
            self._keys = Memo()
        super().__setattr__(name, value)

    def _change(self, **rules: Any) -> None:
        self.model = self.model._replace(rules=replace(self.model.rules, **rules))

    @cached_property
    def _norms(self) -> Norms:
        cases = [_subtokens(case) for case in self.exceptions.values()]
        # spaCy leaves a contraction in capitals whole, and so does not list it.
        shouted = [[Subtoken(t.upper(), n) for t, n in c] for c in cases if len(c) > 1]
        return Norms([*shouted, *cases, *self.model.rules.special_cases.values()])

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        return map(self, texts)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        text: str | Path | None = None,
        pkuseg_model: str | None = None,
        pkuseg_user_dict: str | None = None,
    ) -> None:
        """Learn from the references, unless it was copied from a trained pipeline.

        `text` is a file or a folder of edited prose. spaCy passes the last two to any
        tokenizer of Chinese, and they are not used.
        """
        if not self.model.weights.any():
            self.learn(get_examples(), text)

    def learn(self, examples: Iterable[Example], text: str | Path | None) -> None:
        tokens: list[str] = []
        gaps: list[bool] = []
        for token in islice(written_references(examples), _MOST_WORDS):
            tokens += token.subtokens
            gaps += [False] * (len(token.subtokens) - 1) + [token.gap]
        prose = read_prose(Path(text)) if text else ()
        whole = (word for word, case in self.exceptions.items() if len(case) == 1)
        self.model = self.model.learned(tokens, gaps, prose, whole)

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


def _subtokens(case: Case) -> tuple[Subtoken, ...]:
    tokens = ({intify_attr(name): text for name, text in own.items()} for own in case)
    return tuple(Subtoken(token.get(ORTH, ""), token.get(NORM, "")) for token in tokens)


def _checked(text: str, case: Case) -> tuple[Subtoken, ...]:
    if any(intify_attr(name) not in (ORTH, NORM) for token in case for name in token):
        raise ValueError(f"The special case {text!r} may set only ORTH and NORM.")
    parts = [subtoken.text for subtoken in _subtokens(case)]
    if "".join(parts) != text or not all([text, *parts]):
        raise ValueError(
            f"The ORTH values {parts} do not spell the special case {text!r}."
        )
    return _subtokens(case)
