"""Word vectors from any tok2vec: one of ours, a stock one, or a listener."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model

from ..data.arrays import Floats, offsets
from ..data.batch import Batch
from ..data.words import Words
from ..inference.analyse import SLICE_WORDS, Slices
from ..inference.sentences import words_as_marked
from ..inference.spec import EncoderSpec
from .shim import shim_of, wrap

ENCODER_NAME = "stackprop-encoder"
# What a stock tok2vec may embed besides the spelling.
_TOKEN_ATTRS: list[Any] = ["NORM", "LEMMA", "POS", "TAG", "MORPH"]

type Backprop = Callable[[Floats], Any]
type ReadDocs = Callable[[Sequence[Doc]], Batch]


def as_tok2vec(spec: EncoderSpec, read: ReadDocs) -> Model:
    """Give one of our encoders the interface of a stock tok2vec."""
    return Model(
        ENCODER_NAME,
        partial(_forward, read),
        init=_init,
        layers=[wrap("encoder", spec)],
        dims={"nO": spec.width},
    )


def listeners_in(tok2vec: Model) -> list[Model]:
    nodes = () if tok2vec.name == ENCODER_NAME else tok2vec.walk()
    return [node for node in nodes if node.name.endswith("-listener")]


def observe(tok2vec: Model, words: Words) -> None:
    if tok2vec.name == ENCODER_NAME:
        shim_of(tok2vec.layers[0]).network.observe(words)


def encode_for_update(
    tok2vec: Model, docs: Sequence[Doc], batch: Batch, words: Words
) -> tuple[Floats, Backprop]:
    if tok2vec.name == ENCODER_NAME:
        return tok2vec.layers[0].begin_update((words,))
    if listeners_in(tok2vec):
        outputs, backprop = tok2vec.begin_update(docs)
        return (
            gather(tok2vec, batch, outputs),
            lambda d_vectors: backprop(scatter(tok2vec, batch, d_vectors)),
        )
    sentences = _DocMaker(docs, batch)(slice(0, len(words.keys)), words)
    outputs, backprop = tok2vec.begin_update(sentences)
    ends = words.lengths.cumsum()[:-1]
    return (
        _join(tok2vec, outputs),
        lambda d_vectors: backprop(_to_ops(tok2vec, np.split(d_vectors, ends))),
    )


def encode_in_slices(
    tok2vec: Model, docs: Sequence[Doc], batch: Batch, words: Words
) -> Slices:
    """Only another kind of tok2vec than ours reads the Docs, and on this thread."""
    slices = words.slices(tok2vec.attrs.get("slice_words", SLICE_WORDS))
    if tok2vec.name == ENCODER_NAME:
        encoder = shim_of(tok2vec.layers[0]).fast
        return ((at, part, partial(encoder, part)) for at, part in slices)
    if not len(words.keys):
        return ()
    if listeners_in(tok2vec):
        take = _join(tok2vec, tok2vec.predict(docs)).__getitem__
        return ((at, part, partial(take, batch.word_tokens[at])) for at, part in slices)
    make_docs = _DocMaker(docs, batch)
    found = ((at, part, tok2vec.predict(make_docs(at, part))) for at, part in slices)
    return (
        (at, part, partial(np.asarray, _join(tok2vec, outputs)))
        for at, part, outputs in found
    )


def gather(model: Model, batch: Batch, by_doc: Sequence[Any]) -> Floats:
    """From an array a Doc, with a row a token, to one array with a row a word."""
    return _join(model, by_doc)[batch.word_tokens]


def scatter(model: Model, batch: Batch, vectors: Floats) -> list[Any]:
    """The reverse of `gather`, with zeros for whitespace."""
    rows = np.zeros((len(batch), vectors.shape[1]), np.float32)
    rows[batch.word_tokens] = vectors
    return split_by_doc(model, batch, rows)


def split_by_doc(model: Model, batch: Batch, rows: Floats) -> list[Any]:
    # Copies, so that a Doc that is kept does not keep its whole batch alive.
    copy = len(batch.text_lengths) > 1
    blocks = (rows[place] for place in batch.places())
    return _to_ops(model, [block.copy() if copy else block for block in blocks])


def _to_ops(model: Model, arrays: Sequence[Any]) -> list[Any]:
    return [model.ops.asarray(array) for array in arrays]


def _join(model: Model, arrays: Sequence[Any]) -> Floats:
    blocks = [model.ops.to_numpy(array) for array in arrays if len(array)]
    return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)


class _DocMaker:
    """A Doc a sentence, so that a stock tok2vec too sees nothing else."""

    def __init__(self, docs: Sequence[Doc], batch: Batch) -> None:
        self.vocab = docs[0].vocab
        blocks = [doc.to_array(_TOKEN_ATTRS) for doc in docs if len(doc)]
        self.attrs = np.concatenate(blocks)[batch.word_tokens]
        # A word's own norm, and not that of its subtoken.
        self.attrs[batch.word_keys != batch.keys[batch.word_tokens], 0] = 0
        self.gaps = batch.word_gaps()

    def __call__(self, place: slice, words: Words) -> list[Doc]:
        texts, gaps, attrs = words.texts(), self.gaps[place].tolist(), self.attrs[place]
        docs = []
        for start, length in zip(offsets(words.lengths), words.lengths, strict=True):
            run = slice(start, start + length)
            doc = Doc(self.vocab, words=texts[run], spaces=gaps[run])
            docs.append(doc.from_array(_TOKEN_ATTRS, attrs[run]))
        return docs


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    shim_of(model.layers[0]).initialize()


def _forward(
    read: ReadDocs, model: Model, docs: Sequence[Doc], is_train: bool
) -> tuple[Any, Any]:
    batch = read(docs)
    words = words_as_marked(batch)
    if is_train and len(words.keys):
        vectors, backprop = encode_for_update(model, docs, batch, words)

        def backprop_docs(d_outputs: Sequence[Any]) -> list[Any]:
            backprop(gather(model, batch, d_outputs))
            return []

        return scatter(model, batch, vectors), backprop_docs
    rows = np.zeros((len(batch), model.get_dim("nO")), np.float32)
    for place, _, encode in encode_in_slices(model, docs, batch, words):
        rows[batch.word_tokens[place]] = encode()
    return split_by_doc(model, batch, rows), lambda d_outputs: []
