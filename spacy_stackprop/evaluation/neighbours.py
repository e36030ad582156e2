"""Words in context that the tagger's hidden layer holds to be alike."""

import heapq
from collections.abc import Iterable, Iterator

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Token
from spacy.util import minibatch

from ..data.arrays import Floats
from ..data.batch import Tokens
from ..inference.predicted_tags import separate_tagger
from ..layers.stack import parts_of
from ..layers.tok2vec import encode_in_slices, words_as_marked
from ..pipeline.base import StackPipe


def find_neighbours(
    nlp: Language, sentence: str, word: str, docs: Iterable[Doc], count: int
) -> list[tuple[float, Token]]:
    """The words of `docs` nearest by cosine to the first `word` in `sentence`."""
    found = _unit_vectors(nlp, [nlp.make_doc(sentence)])
    query = next((vector for token, vector in found if token.text == word), None)
    if query is None:
        words = " ".join(token.text for token in nlp.make_doc(sentence))
        raise ValueError(f"'{word}' is not one of the sentence's words: {words}")
    pairs = (
        (float(vector @ query), token) for token, vector in _unit_vectors(nlp, docs)
    )
    return heapq.nlargest(count, pairs, key=lambda pair: pair[0])


def in_context(token: Token, reach: int = 4) -> str:
    before = token.doc[max(token.i - reach, 0) : token.i].text_with_ws
    after = token.whitespace_ + token.doc[token.i + 1 : token.i + 1 + reach].text
    return " ".join(f"{before}[{token.text}]{after}".split())


def _unit_vectors(nlp: Language, docs: Iterable[Doc]) -> Iterator[tuple[Token, Floats]]:
    pipe = next((p for _, p in nlp.pipeline if isinstance(p, StackPipe)), None)
    if pipe is None:
        raise ValueError("This pipeline has no stackprop component.")
    parts = parts_of(pipe.stack)
    separate = separate_tagger(parts.tagger)
    encode = None if separate is None else separate.main.encoder.freeze()
    for batch in minibatch(nlp.pipe(docs), size=256):
        tokens = Tokens(batch)
        words = [token for doc in batch for token in doc if not token.is_space]
        slices = encode_in_slices(parts.tok2vec, tokens, words_as_marked(tokens))
        for place, part, vectors in slices:
            vectors = vectors if encode is None else encode(part)
            norms = np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
            yield from zip(words[place], vectors / norms, strict=True)
