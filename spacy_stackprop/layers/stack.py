"""The whole model: sentences, then vectors, then tags and trees from those vectors."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model

from ..arrays import Bools, Floats, Ints
from .encoding import encode_in_slices
from .sentences import cut_pieces, find_sentences, first_words
from .shim import shim_of
from .tokens import Tokens


class Analysis(NamedTuple):
    """Predictions for a batch. Labels are numbers in the networks' inventories."""

    tokens: Tokens
    starts: Bools  # by token
    labels: dict[str, Ints]  # by word, for "pos", "tag", "morph" and "dep"
    heads: Ints | None  # by word; each piece of a sentence has a root
    tensor: Floats | None  # by token, if there is no parser to use it up


class Parts(NamedTuple):
    tok2vec: Model
    segmenter: Model
    tagger: Model | None
    parser: Model | None


def stack(parts: Parts) -> Model:
    layers = [part for part in parts if part is not None]
    refs: dict[str, Model | None] = {"tok2vec": parts.tok2vec}
    return Model("stackprop", _forward, init=_init, layers=layers, refs=refs)


def parts_of(model: Model) -> Parts:
    # Not through references, which Model.copy drops.
    tok2vec, segmenter, *rest = model.layers
    heads = {layer.name: layer for layer in rest}
    return Parts(tok2vec, segmenter, heads.get("tagger"), heads.get("parser"))


def _init(model: Model, X: Sequence[Doc] | None = None, Y: Any = None) -> None:
    tok2vec, segmenter, *heads = model.layers
    tok2vec.initialize(X=X)
    shim_of(segmenter).initialize()
    for head in heads:
        shim_of(head).initialize(width=tok2vec.get_dim("nO"))


def _forward(model: Model, docs: Sequence[Doc], is_train: bool) -> tuple[Analysis, Any]:
    if is_train:
        raise ValueError("A stackprop model trains through its component's update().")
    tok2vec, segmenter, tagger, parser = parts_of(model)
    shim_of(segmenter).network  # noqa: B018 (an untrained model is refused on any input)
    tokens = Tokens(docs)
    starts = find_sentences(tokens, segmenter)
    words = cut_pieces(tokens, first_words(tokens, starts))
    count = len(words.keys)
    columns = {} if tagger is None else shim_of(tagger).network.label_layers()
    labels = {n: np.empty(count, np.int64) for n, c in columns.items() if c.rows}
    heads = tensor = None
    if parser is None:
        tensor = np.zeros((len(tokens), tok2vec.get_dim("nO")), np.float32)
    else:
        heads, labels["dep"] = np.empty((2, count), np.int64)
    for place, part, vectors in encode_in_slices(tok2vec, tokens, words):
        if tagger is not None:
            for name, best in tagger.predict((vectors,)).items():
                labels[name][place] = best
        if parser is not None and heads is not None:
            local, labels["dep"][place] = parser.predict((vectors, part.lengths))
            heads[place] = local + place.start
        if tensor is not None:
            tensor[tokens.word_tokens[place]] = vectors
    return Analysis(tokens, starts, labels, heads, tensor), None
