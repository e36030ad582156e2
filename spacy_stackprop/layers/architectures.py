"""The architectures that configs name. pyproject.toml registers them."""

from collections.abc import Callable
from functools import partial, wraps
from importlib.util import find_spec
from typing import Any

from thinc.api import Model

from ..data import spelling
from ..networks.arc_hybrid import HybridParser
from ..networks.arc_standard import StandardParser
from ..networks.bilstm import BiLSTMEncoder
from ..networks.embedding import (
    CharacterEmbedding,
    Embedding,
    SumEmbedding,
    word_embedding,
)
from ..networks.jackknife import SeparateTagger
from ..networks.segmenter import Segmenter
from ..networks.tagger import COLUMNS, Tagger
from ..networks.window import WindowEncoder
from ..transitions.arc_standard import designs
from .shim import shim_of, wrap
from .stack import Parts, stack
from .tok2vec import ENCODER_NAME, as_tok2vec


def build_stack(
    tok2vec: Model, segmenter: Model, tagger: Model | None, parser: Model
) -> Model:
    """A parser and a tagger on one tok2vec, which both of their losses train."""
    return stack(Parts(tok2vec, segmenter, tagger, parser))


def build_bilstm_encoder(
    width: int,
    embed_width: int,
    depth: int,
    min_count: int = 2,
    pretrained_width: int = 0,
) -> Model:
    """A tok2vec. `width` counts both directions."""
    embed = partial(
        SumEmbedding, spelling.features, embed_width, min_count, pretrained_width
    )
    build = partial(BiLSTMEncoder, embed, width=width, depth=depth, residual=True)
    return as_tok2vec(build, width)


def build_character_encoder(
    width: int,
    word_width: int,
    character_width: int,
    depth: int,
    pretrained_width: int = 0,
) -> Model:
    """The tok2vec of Yang et al."""
    embed = partial(_with_characters, word_width, pretrained_width, character_width)
    return as_tok2vec(partial(BiLSTMEncoder, embed, width=width, depth=depth), width)


def _with_characters(word: int, pretrained: int, character: int) -> Embedding:
    return word_embedding(word, pretrained, CharacterEmbedding(character))


def build_window_encoder(width: int, pretrained_width: int = 0) -> Model:
    """The tok2vec of Zhang and Weiss."""
    build = partial(WindowEncoder, width=width, pretrained_width=pretrained_width)
    return as_tok2vec(build, width)


def build_word_encoder(width: int, pretrained_width: int = 0) -> Model:
    """A tok2vec with no context, for their pipeline."""
    build = partial(word_embedding, width, pretrained_width)
    return as_tok2vec(build, width + pretrained_width)


def build_transformer_encoder(name: str, rate_share: float, bfloat16: bool) -> Model:
    """A tok2vec. `name` is a model on the Hugging Face hub, or its folder."""
    if find_spec("spacy_transformers") is None:
        raise ValueError(
            "A transformer needs spacy-transformers. Install spacy-stackprop with its "
            "extra: [transformers]."
        )
    from .transformer import transformer_encoder

    return transformer_encoder(name, rate_share, bfloat16)


def build_segmenter(width: int, hidden_width: int, window: int) -> Model:
    build = partial(Segmenter, width=width, hidden_width=hidden_width, window=window)
    return wrap("segmenter", build)


def build_tagger(
    hidden_width: int | None,
    pos_weight: float,
    tag_weight: float,
    morph_weight: float,
    lemma_weight: float = 0.0,
) -> Model:
    """A weight of 0 leaves that column out."""
    shares = pos_weight, tag_weight, morph_weight, lemma_weight
    weights = dict(zip(COLUMNS, shares, strict=True))
    return wrap("tagger", partial(Tagger, hidden_width=hidden_width, weights=weights))


def build_separate_tagger(tok2vec: Model, tagger: Model, folds: int) -> Model:
    if tok2vec.name != ENCODER_NAME:
        raise ValueError("A separate tagger needs one of the stackprop encoders.")
    encoder = shim_of(tok2vec.layers[0]).build
    head = partial(shim_of(tagger).build, width=tok2vec.get_dim("nO"))
    return wrap("tagger", partial(SeparateTagger, encoder, head, folds=folds))


def build_parser(
    token_width: int, hidden_width: int, explore: float, hint_weight: float
) -> Model:
    """`explore` is how often training follows the model, right or wrong."""
    build = partial(
        HybridParser,
        token_width=token_width,
        hidden_width=hidden_width,
        explore=explore,
        hint_weight=hint_weight,
    )
    return wrap("parser", build)


def _standard_parser(design: Callable[..., designs.Design]) -> Callable[..., Model]:
    """An architecture whose settings are the arguments of `design`."""

    @wraps(design)
    def build(**settings: Any) -> Model:
        return wrap("parser", partial(StandardParser, design(**settings)))

    return build


build_zhang_weiss_parser = _standard_parser(designs.zhang_weiss)
build_yang_parser = _standard_parser(designs.yang)
