"""A pretrained transformer as the tok2vec, through spacy-transformers."""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import PurePath
from typing import Any

import numpy as np
import srsly
import torch
from numba.core.codegen import get_host_cpu_features
from spacy.tokens import Doc
from spacy_transformers.architectures import transformer_tok2vec_v3
from spacy_transformers.layers.hf_shim import HFShim, _is_safetensors
from spacy_transformers.span_getters import configure_strided_spans
from thinc.api import Dropout, Model, chain, reduce_mean, with_array

from ..data.arrays import Ints
from ..data.spelling import characters

# In words, of which most are one piece or two. Models take 512 pieces.
_WINDOW, _STRIDE = 128, 96
# One call costs about as much as this many pieces, apart from its own.
_CALL_COST = {True: 150, False: 20}
_MOST_PIECES = 2048


class _Shim(HFShim):
    """Learns at a share of the rate, and loads nothing but plain data."""

    rate_share = 1.0

    def __call__(self, inputs: Any, is_train: bool) -> Any:
        # They are up to two thirds of the weights, and a treebank has few of them.
        self._model.get_input_embeddings().requires_grad_(False)
        output, backprop = super().__call__(inputs, is_train)
        return type(output)(output.last_hidden_state.float()), backprop

    def finish_update(self, optimizer: Any) -> None:
        super().finish_update(partial(optimizer, lr_scale=self.rate_share))
        self._model.zero_grad()

    def from_bytes(self, bytes_data: bytes) -> Any:
        message = srsly.msgpack_loads(bytes_data)
        files = message["tokenizer"]
        if message["config"] and (
            not _is_safetensors(message["state"])
            or files.get("kwargs", {}).keys() - {"use_fast"}
            or any(PurePath(name).name != name for name in files)
        ):
            raise ValueError("The saved transformer holds more than plain data.")
        return super().from_bytes(bytes_data)


def transformer_encoder(name: str, rate_share: float, bfloat16: bool) -> Model:
    pretrained = transformer_tok2vec_v3(
        name,
        configure_strided_spans(_WINDOW, _STRIDE),
        {"use_fast": True},
        reduce_mean(),
        transformer_config={"attention_probs_dropout_prob": 0.0},
    )
    wrapper = _transformer_in(pretrained).layers[0]
    shim = wrapper.shims[0] = _Shim(wrapper.shims[0]._hfmodel)
    shim.rate_share = rate_share
    halve = bfloat16 and "+avx512bf16" in get_host_cpu_features()
    return Model(
        "stackprop-transformer",
        partial(_forward, halve),
        init=_init,
        layers=[chain(pretrained, with_array(Dropout()))],
        dims={"nO": None},
        # Enough to find sentences of like length.
        attrs={"slice_words": 8192},
    )


def _transformer_in(model: Model) -> Any:
    return next(node for node in model.walk() if node.name == "transformer")


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    transformer = _transformer_in(model).initialize()
    model.set_dim("nO", transformer.get_dim("nO"))


def _forward(
    halve: bool, model: Model, docs: Sequence[Doc], is_train: bool
) -> tuple[list[Any], Callable[[Sequence[Any]], list[Any]]]:
    # With a space after each word, so that no two words share a piece.
    docs = [Doc(doc.vocab, words=[characters(t.text) for t in doc]) for doc in docs]
    pieces = _transformer_in(model).tokenizer([doc.text for doc in docs], verbose=False)
    lengths = np.array(list(map(len, pieces["input_ids"])))
    outputs: list[Any] = [None] * len(docs)
    callbacks = []
    # spacy-transformers draws from it, which would reorder a resumed run's batches.
    random_state = random.getstate()
    with torch.autocast("cpu", torch.bfloat16, enabled=halve):
        for group in _groups(lengths, _CALL_COST[is_train]):
            arrays, callback = model.layers[0]([docs[n] for n in group], is_train)
            callbacks.append((group, callback))
            for number, array in zip(group, arrays, strict=True):
                outputs[number] = array
            if is_train:
                # A backward pass frees the graph of the halved weights.
                torch.clear_autocast_cache()
    random.setstate(random_state)

    def backprop(d_outputs: Sequence[Any]) -> list[Any]:
        for group, callback in callbacks:
            callback([d_outputs[number] for number in group])
        return []

    return outputs, backprop


def _groups(lengths: Ints, call_cost: int) -> Iterator[Ints]:
    """Longest first, with a new group wherever the padding saved is worth a call."""
    order = np.argsort(-lengths, kind="stable")
    while len(order):
        sizes = lengths[order[: max(_MOST_PIECES // lengths[order[0]], 1)]]
        savings = (sizes[0] - sizes) * np.arange(len(sizes), 0, -1)
        count = len(sizes)
        while savings.max() > call_cost:
            count = int(savings.argmax())
            savings = (sizes[0] - sizes[:count]) * np.arange(count, 0, -1)
        yield order[:count]
        order = order[count:]
