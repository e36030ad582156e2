"""All that a model's tables are learned from at once, before any training step."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from .gold import Gold


class Entry(NamedTuple):
    """A line of a lexicon."""

    lemma: str
    form: str
    pos: str  # empty for any


class Sources(NamedTuple):
    golds: Sequence[Gold]
    # How often each word, as it was written, came in raw text.
    word_counts: Counter[str]
    lexicon: Sequence[Entry]
