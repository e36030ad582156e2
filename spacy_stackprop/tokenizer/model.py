"""A tokenizer that is learned from the treebank, and its saved form."""

import random
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from ..data.arrays import Hashes, Ints, offsets
from ..storage.format import dump_message, inflate, load_message
from .abbreviations import abbreviation_lessons
from .boundaries import Tokens, cut, learn, new_memory, new_weights
from .codes import code_lessons
from .features import BITS
from .rules import Rules
from .stretches import in_stretches

# spaCy's tokenizer would load this as one with no rules. A pattern that does not
# compile is the one way to make it stop, and to say why.
_FOR_SPACY = {
    "prefix_search": "(?P<This is a stackprop tokenizer. In the config, set "
    "nlp.tokenizer.@tokenizers to stackprop.Tokenizer.v1>)"
}


class TokenizerModel(NamedTuple):
    """Cuts text where the treebank does, and multiword tokens into their subtokens."""

    weights: Ints
    whole: Hashes  # remembers words that they do not cut, and is not saved
    joins: bool = False  # whether a word may hold a space
    # Those of format 2 learned with all of the text in view.
    has_views: bool = True
    rules: Rules = Rules()

    @classmethod
    def untrained(cls) -> Self:
        return cls(new_weights(), new_memory())

    def learned(
        self,
        tokens: list[str],
        gaps: list[bool],
        prose: Iterable[str],
        listed: Iterable[str],
    ) -> Self:
        """`gaps` says which tokens have a space after them.

        It learns more abbreviations from `prose` and the `listed`, if the tokens show
        that an abbreviation keeps its full stop.
        """
        if gaps.count(False) < len(gaps) / 50:
            gaps = _usual_gaps(tokens, gaps)
        texts = [token + " " * gap for token, gap in zip(tokens, gaps, strict=True)]
        joins = any(len(token.split()) > 1 for token in tokens)
        lessons = (
            abbreviation_lessons(tokens, prose, listed),
            code_lessons(tokens, gaps),
        )
        for lesson in chain(*lessons):
            texts += ["\n\n", *lesson]
        starts = offsets(np.array(list(map(len, texts)), np.int64))
        text = "".join(texts)
        weights = learn(text, Rules().fixed_boundaries(text), starts, joins)
        return type(self)(weights, new_memory(), joins, rules=self.rules)

    def split(self, text: str) -> Iterator[tuple[str, Tokens]]:
        """Stretches of the text, each with the next tokens."""
        return in_stretches(self._cut, text, self.rules.fixed_boundaries(text))

    def _cut(self, text: str, fixed: Ints) -> Tokens:
        return cut(text, fixed, self.weights, self.whole, self.joins, self.has_views)

    def to_bytes(self) -> bytes:
        message = {
            "joins": self.joins,
            "has_views": self.has_views,
            "own_rules": self.rules.export(),
            "weights": zlib.compress(self.weights.tobytes()),
        }
        return dump_message(message | _FOR_SPACY)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        message = load_message(data)
        weights = inflate(message["weights"], 2**BITS)
        if len(weights) != 2**BITS:
            raise ValueError("The saved tokenizer is damaged.")
        values = np.frombuffer(weights, np.int8).copy()
        model = cls(values, new_memory(), message["joins"], has_views=False)
        if message["format"] < 3:
            return model
        rules = Rules.load(message["own_rules"])
        return model._replace(has_views=message["has_views"], rules=rules)


def _usual_gaps(tokens: list[str], gaps: list[bool]) -> list[bool]:
    """For a treebank with a gap everywhere, as its own texts and no others may have.

    So half of its punctuation loses the gap that people would not type.
    """
    gaps, quoting, chance = list(gaps), False, random.Random(0)
    for place, token in enumerate(tokens):
        category = unicodedata.category(token[0]) if len(set(token)) == 1 else ""
        if token == '"':
            quoting = not quoting
            category = "Pi" if quoting else "Pf"
        if chance.random() < 0.5:
            continue
        if category in ("Ps", "Pi"):
            gaps[place] = False
        elif category in ("Pe", "Pf") or (category and token[0] in ".,;:!?…"):
            gaps[place - 1] = False
    return gaps
