"""The tags that a pipeline's parser reads: a separate tagger's, or the Docs' own."""

from collections.abc import Mapping

import numpy as np
from thinc.api import Model

from ..data.arrays import Floats
from ..data.batch import Tokens
from ..data.words import Words
from ..layers.shim import shim_of
from ..networks.jackknife import SeparateTagger
from ..networks.parsing import Guesses


def find_guesses(
    parser: Model,
    tagger: Model | None,
    tokens: Tokens,
    words: Words,
    place: slice = slice(None),
    scores: Mapping[str, Floats] | None = None,
) -> Guesses | None:
    """For the `words` at `place`. `scores` are the tagger's, except in training."""
    if (column := shim_of(parser).network.reads) is None:
        return None
    if (network := separate_tagger(tagger)) is None:
        return _from_docs(tokens, place, column)
    layer = network.label_layers().get(column)
    if layer is None or not layer.rows:
        raise ValueError(
            f"The parser reads '{column}', which its tagger never learned."
        )
    found = network.score_held_out(words, column) if scores is None else scores[column]
    return Guesses(layer.labels, found)


def separate_tagger(tagger: Model | None) -> SeparateTagger | None:
    network = None if tagger is None else shim_of(tagger).network
    return network if isinstance(network, SeparateTagger) else None


def _from_docs(tokens: Tokens, place: slice, column: str) -> Guesses:
    keys, numbers = np.unique(
        tokens[column][tokens.word_tokens[place]], return_inverse=True
    )
    if not keys.any():
        raise ValueError(
            f"This parser has no tagger of its own, and reads '{column}' from Docs "
            "that have none. To score it on gold tags, use `stackprop evaluate "
            "--gold-tags`."
        )
    scores = np.where(numbers[:, None] == np.arange(len(keys)), 0, -np.inf)
    labels = [tokens.strings[key] for key in keys.tolist()]
    return Guesses(labels, scores.astype(np.float32))
