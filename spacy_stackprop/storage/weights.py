"""The saved form of a network: plain data, with a format version."""

import zlib
from typing import Any

import safetensors.torch
import srsly
import torch
from torch import Tensor

from ..networks.base import Network

# Version 2 added the tokenizer, multiword tokens, lemmas, confidence and small files.
FORMAT_VERSION = 2
# In a small file, a matrix with more rows than this is kept in bytes.
_MANY_ROWS = 2048
_SCALES = ".scales"
_MOST_BYTES = 2**30


def check_format(message: dict[str, Any]) -> int:
    if (version := message.get("format")) not in range(1, FORMAT_VERSION + 1):
        raise ValueError(
            f"This model has format version {version}, and this spacy-stackprop reads "
            f"versions up to {FORMAT_VERSION}. Upgrade it."
        )
    return int(message["format"])


def dump(network: Network, small: bool) -> dict[str, Any]:
    """A small file has rounded weights and compressed inventories."""
    inventories: Any = {n: part.export() for n, part in network.growing_parts().items()}
    tensors = network.state_dict()
    if small:
        inventories = zlib.compress(srsly.msgpack_dumps(inventories), 9)
        tensors = {k: v for item in tensors.items() for k, v in _round(*item).items()}
    return {"inventories": inventories, "tensors": safetensors.torch.save(tensors)}


def restore(network: Network, message: dict[str, Any]) -> None:
    try:
        inventories = message["inventories"]
        if isinstance(inventories, bytes):
            inventories = srsly.msgpack_loads(inflate(inventories, _MOST_BYTES))
        tensors = safetensors.torch.load(message["tensors"])
        for name in [name for name in tensors if name.endswith(_SCALES)]:
            rounded, scales = name.removesuffix(_SCALES), tensors.pop(name)
            tensors[rounded] = torch.from_numpy(
                tensors[rounded].numpy() * scales.numpy().astype("f")
            )
        for name, part in network.growing_parts().items():
            if check_format(message) == 1 and name.endswith((".lemma", "dictionary")):
                # spaCy fills in an old config from today's default, which has these.
                inventories.setdefault(name, part.export())
                tensors = part.state_dict(prefix=f"{name}.") | tensors
            part.restore(inventories[name])
        network.load_state_dict(tensors)
    except (KeyError, RuntimeError, safetensors.SafetensorError) as error:
        raise ValueError(
            f"The saved weights are damaged or do not fit the config: {error}"
        ) from None


def inflate(data: bytes, most: int) -> bytes:
    try:
        return zlib.decompressobj().decompress(data, most)
    except zlib.error as error:
        raise ValueError(f"The saved model is damaged: {error}") from None


def _round(name: str, tensor: Tensor) -> dict[str, Tensor]:
    if tensor.ndim < 2:
        return {name: tensor}
    if len(tensor) <= _MANY_ROWS:
        return {name: tensor.half()}
    scales = (tensor.abs().amax(dim=1, keepdim=True) / 127).clamp(min=1e-6).half()
    rounded = (tensor / scales).round().clamp(-127, 127)
    return {name: rounded.to(torch.int8), name + _SCALES: scales}
