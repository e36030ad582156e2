"""The architectures that configs name. pyproject.toml registers them."""

from functools import partial

from thinc.api import Model

from ..networks.bilstm import BiLSTMEncoder
from ..networks.parser import Parser
from ..networks.segmenter import Segmenter
from ..networks.tagger import Tagger
from .encoding import as_tok2vec
from .shim import wrap
from .stack import Parts, stack


def build_stack(
    tok2vec: Model, segmenter: Model, tagger: Model | None, parser: Model
) -> Model:
    """A parser and a tagger on one tok2vec, which both of their losses train."""
    return stack(Parts(tok2vec, segmenter, tagger, parser))


def build_bilstm_encoder(width: int, embed_width: int, depth: int) -> Model:
    """A tok2vec. `width` counts both directions."""
    build = partial(BiLSTMEncoder, width=width, embed_width=embed_width, depth=depth)
    return as_tok2vec(wrap("bilstm", build), width)


def build_segmenter(width: int, hidden_width: int, window: int) -> Model:
    build = partial(Segmenter, width=width, hidden_width=hidden_width, window=window)
    return wrap("segmenter", build)


def build_tagger(hidden_width: int) -> Model:
    return wrap("tagger", partial(Tagger, hidden_width=hidden_width))


def build_parser(token_width: int, hidden_width: int, explore: float) -> Model:
    """`explore` is how often training follows the model, right or wrong."""
    build = partial(
        Parser, token_width=token_width, hidden_width=hidden_width, explore=explore
    )
    return wrap("parser", build)
