"""Word vectors from any tok2vec: one of ours, a stock one, or a listener."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model

from ..data.arrays import Floats, offsets
from ..data.batch import Tokens
from ..data.words import Words
from ..inference.sentences import cut_pieces, find_sentences, first_words
from ..networks.base import Network
from .shim import shim_of, wrap

ENCODER_NAME = "stackprop-encoder"
# Words that go through the networks at once at inference, which bounds memory.
SLICE_WORDS = 1024
# What a stock tok2vec may embed besides the spelling.
_TOKEN_ATTRS: list[Any] = ["NORM", "LEMMA", "POS", "TAG", "MORPH"]

Backprop = Callable[[Floats], Any]


def as_tok2vec(build: Callable[[], Network], width: int) -> Model:
    """Give a network on Words the interface of a stock tok2vec."""
    layer = wrap("encoder", build)
    return Model(ENCODER_NAME, _forward, init=_init, layers=[layer], dims={"nO": width})


def listeners_in(tok2vec: Model) -> list[Model]:
    return [node for node in tok2vec.walk() if node.name.endswith("-listener")]


def observe(tok2vec: Model, words: Words) -> None:
    if tok2vec.name == ENCODER_NAME:
        shim_of(tok2vec.layers[0]).observe(words)


def encode_for_update(
    tok2vec: Model, tokens: Tokens, words: Words
) -> tuple[Floats, Backprop]:
    if tok2vec.name == ENCODER_NAME:
        return tok2vec.layers[0].begin_update((words,))
    if listeners_in(tok2vec):
        outputs, backprop = tok2vec.begin_update(tokens.docs)
        return (
            gather(tok2vec, tokens, outputs),
            lambda d_vectors: backprop(scatter(tok2vec, tokens, d_vectors)),
        )
    docs = _DocMaker(tokens)(slice(0, len(words.keys)), words)
    outputs, backprop = tok2vec.begin_update(docs)
    ends = words.lengths.cumsum()[:-1]
    return (
        _join(tok2vec, outputs),
        lambda d_vectors: backprop(_to_ops(tok2vec, np.split(d_vectors, ends))),
    )


def encode_in_slices(
    tok2vec: Model, tokens: Tokens, words: Words
) -> Iterator[tuple[slice, Words, Floats]]:
    """For each slice of whole sentences: its place, its words and their vectors."""
    slices = words.slices(tok2vec.attrs.get("slice_words", SLICE_WORDS))
    if tok2vec.name == ENCODER_NAME:
        for place, part in slices:
            yield place, part, tok2vec.layers[0].predict((part,))
    elif listeners_in(tok2vec):
        if len(words.keys):
            vectors = _join(tok2vec, tok2vec.predict(tokens.docs))
            for place, part in slices:
                yield place, part, vectors[tokens.word_tokens[place]]
    else:
        make_docs = _DocMaker(tokens)
        for place, part in slices:
            yield place, part, _join(tok2vec, tok2vec.predict(make_docs(place, part)))


def words_as_marked(tokens: Tokens) -> Words:
    """In the sentences that the Docs already have."""
    return cut_pieces(tokens, first_words(tokens, find_sentences(tokens, None)))


def gather(model: Model, tokens: Tokens, by_doc: Sequence[Any]) -> Floats:
    """From an array a Doc, with a row a token, to one array with a row a word."""
    return _join(model, by_doc)[tokens.word_tokens]


def scatter(model: Model, tokens: Tokens, vectors: Floats) -> list[Any]:
    """The reverse of `gather`, with zeros for whitespace."""
    rows = np.zeros((len(tokens), vectors.shape[1]), np.float32)
    rows[tokens.word_tokens] = vectors
    return split_by_doc(model, tokens, rows)


def split_by_doc(model: Model, tokens: Tokens, rows: Floats) -> list[Any]:
    # Copies, so that a Doc that is kept does not keep its whole batch alive.
    copy = len(tokens.docs) > 1
    blocks = (rows[place] for _, place in tokens.places())
    return _to_ops(model, [block.copy() if copy else block for block in blocks])


def _to_ops(model: Model, arrays: Sequence[Any]) -> list[Any]:
    return [model.ops.asarray(array) for array in arrays]


def _join(model: Model, arrays: Sequence[Any]) -> Floats:
    blocks = [model.ops.to_numpy(array) for array in arrays if len(array)]
    return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)


class _DocMaker:
    """A Doc a sentence, so that a stock tok2vec too sees nothing else."""

    def __init__(self, tokens: Tokens) -> None:
        self.vocab = tokens.docs[0].vocab if tokens.docs else None
        blocks = [doc.to_array(_TOKEN_ATTRS) for doc in tokens.docs if len(doc)]
        self.attrs = np.concatenate(blocks)[tokens.word_tokens] if blocks else None
        if self.attrs is not None:
            # A word's own norm, and not that of its piece of a multiword token.
            self.attrs[tokens.word_keys != tokens["orth"][tokens.word_tokens], 0] = 0
        self.gaps = tokens.word_gaps()

    def __call__(self, place: slice, words: Words) -> list[Doc]:
        assert self.vocab is not None and self.attrs is not None
        texts, gaps, attrs = words.texts(), self.gaps[place].tolist(), self.attrs[place]
        docs = []
        for start, length in zip(offsets(words.lengths), words.lengths, strict=True):
            run = slice(start, start + length)
            doc = Doc(self.vocab, words=texts[run], spaces=gaps[run])
            docs.append(doc.from_array(_TOKEN_ATTRS, attrs[run]))
        return docs


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    shim_of(model.layers[0]).initialize()


def _forward(model: Model, docs: Sequence[Doc], is_train: bool) -> tuple[Any, Any]:
    tokens = Tokens(docs)
    words = words_as_marked(tokens)
    if is_train and len(words.keys):
        vectors, backprop = encode_for_update(model, tokens, words)

        def backprop_docs(d_outputs: Sequence[Any]) -> list[Any]:
            backprop(gather(model, tokens, d_outputs))
            return []

        return scatter(model, tokens, vectors), backprop_docs
    rows = np.zeros((len(tokens), model.get_dim("nO")), np.float32)
    for place, _, vectors in encode_in_slices(model, tokens, words):
        rows[tokens.word_tokens[place]] = vectors
    return split_by_doc(model, tokens, rows), lambda d_outputs: []
