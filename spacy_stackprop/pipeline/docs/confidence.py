"""Each word's confidence, in the extensions."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ...data.arrays import Floats, Ints
from ...data.batch import Batch
from .extensions import CONFIDENCE, key


def store_confidence(
    docs: Sequence[Doc], batch: Batch, tokens: Ints, confidence: Floats
) -> None:
    """For these tokens, in order."""
    for doc, place, entries in _entries(docs, batch, tokens):
        doc.user_data.update(zip(entries, confidence[place].tolist(), strict=True))


def read_confidence(docs: Sequence[Doc], batch: Batch) -> Floats | None:
    """By word, as the words' Tokens have it."""
    names = (name for doc in docs for name in doc.user_data if type(name) is tuple)
    if not any(CONFIDENCE in name for name in names):
        return None
    confidence: Any = np.empty(len(batch.word_tokens))
    for doc, place, entries in _entries(docs, batch, batch.word_tokens):
        confidence[place] = list(map(doc.user_data.get, entries))  # None is NaN
    return confidence


def _entries(
    docs: Sequence[Doc], batch: Batch, tokens: Ints
) -> Iterator[tuple[Doc, slice, list[tuple[Any, ...]]]]:
    """Each Doc, its place among `tokens`, and the keys for those in its user data."""
    ends = tokens.searchsorted(batch.text_lengths.cumsum()).tolist()
    places = map(slice, [0, *ends], ends, strict=False)
    for doc, place, offset in zip(docs, places, batch.text_offsets, strict=True):
        characters = doc.to_array("IDX")[tokens[place] - offset].tolist()
        yield doc, place, [key(CONFIDENCE, character) for character in characters]
