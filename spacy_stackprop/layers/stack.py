"""The whole model: sentences, then vectors, then tags and trees from those vectors."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model

from ..data.arrays import Bools, Floats, Ints
from ..data.batch import Tokens
from ..inference import confidence
from ..inference.predicted_tags import find_guesses, separate_tagger
from ..inference.sentences import cut_pieces, find_sentences, first_words
from ..lemmas.lemmatizer import Lemmatizer
from ..multiwords.tables import Multiwords
from ..networks.labels import LabelLayer
from .shim import shim_of
from .tok2vec import encode_in_slices


class Analysis(NamedTuple):
    """Predictions for a batch. Labels are numbers in the networks' inventories."""

    tokens: Tokens
    starts: Bools  # by token
    labels: dict[str, Ints]  # by word, for "pos", "tag", "morph" and "dep"
    lemmas: list[str] | None  # by word
    heads: Ints | None  # by word; each piece of a sentence has a root
    evidence: Floats | None  # by word, for its confidence
    tensor: Floats | None  # by token, if there is no parser to use it up


class Parts(NamedTuple):
    tok2vec: Model
    segmenter: Model
    tagger: Model | None
    parser: Model | None


def stack(parts: Parts) -> Model:
    layers = [part for part in parts if part is not None]
    refs: dict[str, Model | None] = {"tok2vec": parts.tok2vec}
    attrs = {"multiwords": Multiwords(), "calibration": confidence.TYPICAL}
    return Model(
        "stackprop", _forward, init=_init, layers=layers, refs=refs, attrs=attrs
    )


def tokens_for(model: Model, docs: Sequence[Doc]) -> Tokens:
    """With the multiword tokens that this model finds."""
    tokens = Tokens(docs)
    tokens.add_multiwords(model.attrs["multiwords"].find(tokens))
    return tokens


def parts_of(model: Model) -> Parts:
    # Not through references, which Model.copy drops.
    tok2vec, segmenter, *rest = model.layers
    heads = {layer.name: layer for layer in rest}
    return Parts(tok2vec, segmenter, heads.get("tagger"), heads.get("parser"))


def label_layers(model: Model) -> dict[str, LabelLayer]:
    """Where each column's labels are. Tags that the parser predicts are its own."""
    shims = [shim_of(layer) for layer in model.layers[1:]]
    networks = [shim.network for shim in shims if shim.is_initialized]
    return {name: layer for n in networks for name, layer in n.label_layers().items()}


def lemmatizer_of(model: Model) -> Lemmatizer | None:
    layer = label_layers(model).get("lemma")
    if layer is None or not layer.rows or (tagger := parts_of(model).tagger) is None:
        return None
    separate = separate_tagger(tagger)
    return Lemmatizer(separate.main.tagger if separate else shim_of(tagger).network)


def _init(model: Model, X: Sequence[Doc] | None = None, Y: Any = None) -> None:
    tok2vec, segmenter, *heads = model.layers
    tok2vec.initialize(X=X)
    shim_of(segmenter).initialize()
    for head in heads:
        shim_of(head).initialize(width=tok2vec.get_dim("nO"))


def _forward(model: Model, docs: Sequence[Doc], is_train: bool) -> tuple[Analysis, Any]:
    if is_train:
        raise ValueError("A stackprop model trains through its component's update().")
    return analyse(model, docs), None


def analyse(
    model: Model,
    docs: Sequence[Doc],
    lemmatizer: Lemmatizer | None = None,
    doubting: bool = False,
) -> Analysis:
    tok2vec, segmenter, tagger, parser = parts_of(model)
    shim_of(segmenter).network  # noqa: B018 (an untrained model is refused on any input)
    tokens = tokens_for(model, docs)
    starts = find_sentences(tokens, segmenter)
    words = cut_pieces(tokens, first_words(tokens, starts))
    count = len(words.keys)
    labels: dict[str, Ints] = {
        name: np.empty(count, np.int64)
        for name, layer in label_layers(model).items()
        if (layer.rows and name != "lemma") or name == "dep"
    }
    lemmas: list[str] = []
    evidence = np.empty((count * doubting, len(confidence.TYPICAL)), np.float32)
    heads = tensor = None
    if parser is None:
        tensor = np.zeros((len(tokens), tok2vec.get_dim("nO")), np.float32)
    else:
        heads = np.empty(count, np.int64)
    for place, part, vectors in encode_in_slices(tok2vec, tokens, words):
        inputs = vectors, part, lemmatizer is not None
        scores = {} if tagger is None else tagger.predict(inputs)
        best = {name: v.argmax(axis=1) for name, v in scores.items() if name != "lemma"}
        if lemmatizer is not None:
            lemmas += lemmatizer(part, scores["lemma"], best.get("pos"))
        if parser is not None and heads is not None:
            guesses = find_guesses(parser, tagger, tokens, part, place, scores)
            parse = parser.predict((vectors, part.lengths, guesses, *[True] * doubting))
            if doubting:
                evidence[place] = confidence.evidence(parse, scores, part.lengths)
            heads[place] = parse.heads + place.start
            best |= parse.columns
        for name, numbers in best.items():
            labels[name][place] = numbers
        if tensor is not None:
            tensor[tokens.word_tokens[place]] = vectors
    return Analysis(
        tokens,
        starts,
        labels,
        lemmas or None,
        heads,
        evidence if doubting else None,
        tensor,
    )
