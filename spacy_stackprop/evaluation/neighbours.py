"""Words in context that the tagger's hidden layer holds to be alike."""

import heapq
from collections.abc import Iterable, Iterator

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Token
from spacy.util import minibatch

from ..data.arrays import Floats
from ..inference.jackknife import SeparateTagHead
from ..inference.sentences import words_as_marked
from ..layers.stack import heads_of, networks_of
from ..pipeline.base import StackPipe
from ..pipeline.docs.batch import to_batch, token_at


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
    separate = [h for h in heads_of(pipe.stack) if isinstance(h, SeparateTagHead)]
    for some in minibatch(nlp.pipe(docs), size=256):
        batch, encode = to_batch(some), networks_of(pipe.stack, some).encode
        for place, part, vectors in encode(batch, words_as_marked(batch)):
            words = [
                token_at(some, batch, n) for n in batch.word_tokens[place].tolist()
            ]
            vectors = separate[0].encode(part) if separate else vectors
            norms = np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
            yield from zip(words, vectors / norms, strict=True)
