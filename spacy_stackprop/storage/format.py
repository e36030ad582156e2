"""The saved form of Weights: plain data, with a format version."""

import zlib
from typing import Any

import numpy as np
import safetensors.numpy
import srsly

from ..data.arrays import Floats
from .checksums import check_seal, seal
from .migrations import migrate
from .weights import SCALES, Weights, misfit

# Version 2 added the tokenizer, multiword tokens, lemmas, confidence and small files.
# Version 3 added ranked lemmas, constraints, cues, and the tokenizer's views and rules.
FORMAT_VERSION = 3
# In a small file, a matrix with more rows than this is kept in bytes.
_MANY_ROWS = 2048
_MOST_BYTES = 2**30


def dump_message(message: dict[str, Any]) -> bytes:
    return seal(srsly.msgpack_dumps({"format": FORMAT_VERSION, **message}))


def load_message(data: bytes) -> dict[str, Any]:
    check_seal(data)
    _check_format(message := srsly.msgpack_loads(data))
    return message


def _check_format(message: dict[str, Any]) -> None:
    if (version := message.get("format")) not in range(1, FORMAT_VERSION + 1):
        raise ValueError(
            f"This model has format version {version}, and this spacy-stackprop reads "
            f"versions up to {FORMAT_VERSION}. Upgrade it."
        )


def dump_weights(weights: Weights, small: bool) -> dict[str, Any]:
    """A small file has rounded weights and compressed inventories."""
    inventories: Any = dict(weights.inventories)
    arrays = dict(weights.arrays)
    if small:
        inventories = zlib.compress(srsly.msgpack_dumps(inventories), 9)
        arrays = {k: v for item in arrays.items() for k, v in _round(*item).items()}
    return {"inventories": inventories, "tensors": safetensors.numpy.save(arrays)}


def load_weights(message: dict[str, Any]) -> Weights:
    """In today's format."""
    try:
        inventories = message["inventories"]
        if isinstance(inventories, bytes):
            inventories = srsly.msgpack_loads(inflate(inventories, _MOST_BYTES))
        arrays = safetensors.numpy.load(message["tensors"])
    except (KeyError, safetensors.SafetensorError) as error:
        raise misfit(error) from None
    return migrate(Weights(arrays, inventories), message["format"])


def inflate(data: bytes, most: int) -> bytes:
    try:
        return zlib.decompressobj().decompress(data, most)
    except zlib.error as error:
        raise ValueError(f"The saved model is damaged: {error}") from None


def _round(name: str, array: Floats) -> dict[str, Any]:
    if array.dtype != np.float32 or (array.ndim < 2 and array.size <= _MANY_ROWS):
        return {name: array}
    if array.ndim == 1:  # such as how often each feature came
        return {name: array.clip(max=np.finfo(np.float16).max).astype(np.float16)}
    if len(array) <= _MANY_ROWS:
        return {name: array.astype(np.float16)}
    largest = np.abs(array).max(axis=1, keepdims=True)
    scales = (largest / 127).clip(min=1e-6).astype(np.float16)
    rounded = (array / scales).round().clip(-127, 127)
    return {name: rounded.astype(np.int8), name + SCALES: scales}
