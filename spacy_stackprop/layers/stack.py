"""The whole model as Thinc holds it: a tok2vec, a segmenter, and heads in order.

Thinc saves layers by their position, so their order is part of the model format.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

import srsly
from spacy.tokens import Doc
from thinc.api import Model, deserialize_attr, serialize_attr

from ..data.analysis import Analysis
from ..data.options import Options
from ..inference.analyse import Networks, analyse
from ..inference.confidence import TYPICAL
from ..inference.cues import CUES
from ..inference.head import Head
from ..multiwords.tables import MultiwordTables
from .shim import shim_of
from .tok2vec import ReadDocs, encode_in_slices


class Parts(NamedTuple):
    tok2vec: Model
    segmenter: Model
    heads: dict[str, Model]  # by name


def stack(
    tok2vec: Model, segmenter: Model, heads: Iterable[Model | None], read: ReadDocs
) -> Model:
    return Model(
        "stackprop",
        partial(_forward, read),
        init=_init,
        layers=[tok2vec, segmenter, *filter(None, heads)],
        refs={"tok2vec": tok2vec},
        attrs={"multiwords": MultiwordTables(), "calibration": TYPICAL},
    )


def parts_of(model: Model) -> Parts:
    # Not through references, which Model.copy drops.
    tok2vec, segmenter, *heads = model.layers
    return Parts(tok2vec, segmenter, {head.name: head for head in heads})


def heads_of(model: Model) -> list[Head]:
    heads = [head for layer in model.layers[2:] for head in shim_of(layer).fast]
    return sorted(heads, key=attrgetter("is_last"))


def networks_of(model: Model, docs: Sequence[Doc] = ()) -> Networks:
    """The model's fast form. A stock tok2vec or a listener needs the batch's Docs."""
    tok2vec, segmenter = model.layers[:2]
    return Networks(
        model.attrs["multiwords"],
        shim_of(segmenter).fast,
        partial(encode_in_slices, tok2vec, docs),
        heads_of(model),
        model.attrs["calibration"],
    )


def _init(model: Model, X: Sequence[Doc] | None = None, Y: Any = None) -> None:
    tok2vec, segmenter, heads = parts_of(model)
    tok2vec.initialize(X=X)
    shim_of(segmenter).initialize(cues=CUES)
    for head in heads.values():
        shim_of(head).initialize(width=tok2vec.get_dim("nO"))


def _forward(
    read: ReadDocs, model: Model, docs: Sequence[Doc], is_train: bool
) -> tuple[Analysis, Any]:
    if is_train:
        raise ValueError("A stackprop model trains through its component's update().")
    return analyse(networks_of(model, docs), read(docs), Options()), None


@serialize_attr.register(MultiwordTables)
def _serialize(_: Any, value: MultiwordTables, name: str, model: Any) -> bytes:
    return srsly.msgpack_dumps({"pairs": value.pairs, "wholes": value.wholes})


@deserialize_attr.register(MultiwordTables)
def _deserialize(_: Any, value: bytes, name: str, model: Any) -> MultiwordTables:
    return MultiwordTables(**srsly.msgpack_loads(value, use_list=False))
