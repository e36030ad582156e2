"""Every entry point. Saved configs hold these names and arguments, so they stay.

Each `spacy.load` and `spacy.blank` in the environment imports this module, and filling
in a config reads these signatures. So the rest of the package, with numba and torch,
is imported only when one of them is called.
"""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.training import Example
from thinc.api import Model, Optimizer

from .pipeline.noun_chunks import serve_blank_vocabularies
lazy from .data.options import Options, checked_line_breaks
lazy from .data.spelling import ALL_MARKS
lazy from .evaluation.scores import score
lazy from .extras import require, require_torch
lazy from .inference.arc_hybrid import ArcHybridParserSpec
lazy from .inference.arc_standard import ArcStandardParserSpec
lazy from .inference.bilstm import BiLSTMEncoderSpec
lazy from .inference.embedding import SumEmbeddingSpec, word_embedding
lazy from .inference.jackknife import SeparateTaggerSpec
lazy from .inference.segmenter import SegmenterSpec
lazy from .inference.tagger import TaggerSpec
lazy from .inference.window import WindowEncoderSpec
lazy from .layers.shim import shim_of, wrap
lazy from .layers.stack import stack
lazy from .layers.tok2vec import ENCODER_NAME, as_tok2vec
lazy from .layers.transformer import transformer_encoder
lazy from .pipeline.docs.batch import to_batch
lazy from .pipeline.languages import set_language
lazy from .pipeline.parser import StackpropParser
lazy from .pipeline.tagger import StackpropTagger
lazy from .pipeline.tokenizer import Tokenizer
lazy from .training.batchers import alternate_objectives, batch_by_length
lazy from .training.corpus import Corpus
lazy from .training.optimizers import Adam, AveragedSGD, Pace
lazy from .training.schedules import LinearDecay
lazy from .training.soap import Soap
lazy from .transitions.arc_standard.designs import yang, zhang_weiss

serve_blank_vocabularies()

# spaCy fills in a saved config from these defaults, so they never change: a new head
# or setting here would enter old models. New models get theirs from configs/.
_ENCODER = {
    "@architectures": "stackprop.BiLSTMEncoder.v1",
    "width": 256,
    "embed_width": 96,
    "depth": 2,
    "min_count": 2,
    "pretrained_width": 0,
}
_SEGMENTER = {
    "@architectures": "stackprop.Segmenter.v1",
    "width": 24,
    "hidden_width": 32,
    "window": 4,
}
_TAGGER = {
    "@architectures": "stackprop.Tagger.v1",
    "hidden_width": 64,
    "pos_weight": 1.5,
    "tag_weight": 0.75,
    "morph_weight": 0.75,
    "lemma_weight": 0.75,
}
_PARSER = {
    "@architectures": "stackprop.Parser.v1",
    "token_width": 96,
    "hidden_width": 128,
    "explore": 0.9,
    "hint_weight": 0.5,
}
_STACK = {
    "@architectures": "stackprop.Stack.v1",
    "tok2vec": _ENCODER,
    "segmenter": _SEGMENTER,
    "tagger": _TAGGER,
    "parser": _PARSER,
}
_SETTINGS = {
    "overwrite": False,
    "lemmas": True,
    "scorer": {"@scorers": "stackprop.Scorer.v1"},
}
_TAGS = ["token.pos", "token.tag", "token.morph", "token.lemma"]
_TAGS += ["token.is_sent_start", "doc.sents"]
_SENTENCE_SCORES = {"sents_p": None, "sents_r": None, "sents_f": 0.0}


@Language.factory(
    "stackprop_parser",
    assigns=[*_TAGS, "token.head", "token.dep"],
    default_config={"model": _STACK, "confidence": False, **_SETTINGS},
    default_score_weights={
        "pos_acc": 0.1,
        "tag_acc": 0.0,
        "morph_acc": 0.0,
        "lemma_acc": 0.0,
        "dep_uas": 0.0,
        "dep_las": 0.9,
        **_SENTENCE_SCORES,
    },
)
def make_parser(
    nlp: Language,
    name: str,
    model: Model,
    overwrite: bool,
    lemmas: bool,
    confidence: bool,
    scorer: Callable | None,
    line_breaks: str = "space",
    threads: int = 1,
) -> TrainablePipe:
    options = Options(lemmas, confidence, overwrite, checked_line_breaks(line_breaks))
    return StackpropParser(
        nlp.vocab, model, name, options=options, scorer=scorer, threads=threads
    )


@Language.factory(
    "stackprop_tagger",
    assigns=[*_TAGS, "doc.tensor"],
    default_config={
        "model": _ENCODER,
        "segmenter": _SEGMENTER,
        "tagger": _TAGGER,
        **_SETTINGS,
    },
    default_score_weights={
        "pos_acc": 0.5,
        "tag_acc": 0.25,
        "morph_acc": 0.25,
        "lemma_acc": 0.0,
        **_SENTENCE_SCORES,
    },
)
def make_tagger(
    nlp: Language,
    name: str,
    model: Model,
    segmenter: Model,
    tagger: Model,
    overwrite: bool,
    lemmas: bool,
    scorer: Callable | None,
    line_breaks: str = "space",
    threads: int = 1,
) -> TrainablePipe:
    whole = stack(model, segmenter, [tagger], to_batch)
    options = Options(lemmas, False, overwrite, checked_line_breaks(line_breaks))
    return StackpropTagger(
        nlp.vocab, whole, name, options=options, scorer=scorer, threads=threads
    )


def make_tokenizer() -> Callable[[Language], Any]:
    return lambda nlp: Tokenizer(nlp.vocab, nlp.Defaults.tokenizer_exceptions)


def make_language_setter(code: str) -> Callable[[Language], Language]:
    return partial(set_language, code)


def make_scorer(
    whole_labels: bool = False, punctuation: bool = True
) -> Callable[..., dict[str, Any]]:
    return partial(score, whole_labels=whole_labels, punctuation=punctuation)


def build_stack(
    tok2vec: Model, segmenter: Model, tagger: Model | None, parser: Model
) -> Model:
    """A parser and a tagger on one tok2vec, which both of their losses train."""
    return stack(tok2vec, segmenter, [tagger, parser], to_batch)


def build_bilstm_encoder(
    width: int,
    embed_width: int,
    depth: int,
    min_count: int = 2,
    pretrained_width: int = 0,
) -> Model:
    """A tok2vec. `width` counts both directions."""
    embedding = SumEmbeddingSpec(ALL_MARKS, embed_width, min_count, pretrained_width)
    spec = BiLSTMEncoderSpec(
        embedding=embedding, width=width, depth=depth, residual=True
    )
    return as_tok2vec(spec, to_batch)


def build_character_encoder(
    width: int,
    word_width: int,
    character_width: int,
    depth: int,
    pretrained_width: int = 0,
) -> Model:
    """The tok2vec of Yang et al."""
    embedding = word_embedding(word_width, pretrained_width, character_width)
    spec = BiLSTMEncoderSpec(embedding=embedding, width=width, depth=depth)
    return as_tok2vec(spec, to_batch)


def build_window_encoder(width: int, pretrained_width: int = 0) -> Model:
    """The tok2vec of Zhang and Weiss."""
    spec = WindowEncoderSpec(width=width, pretrained_width=pretrained_width)
    return as_tok2vec(spec, to_batch)


def build_word_encoder(width: int, pretrained_width: int = 0) -> Model:
    """A tok2vec with no context, for their pipeline."""
    return as_tok2vec(word_embedding(width, pretrained_width), to_batch)


def build_transformer_encoder(name: str, rate_share: float, bfloat16: bool) -> Model:
    """A tok2vec. `name` is a model on the Hugging Face hub, or its folder."""
    require("spacy_transformers", "A transformer")
    return transformer_encoder(name, rate_share, bfloat16)


def build_segmenter(width: int, hidden_width: int, window: int) -> Model:
    spec = SegmenterSpec(width=width, hidden_width=hidden_width, window=window)
    return wrap("segmenter", spec)


def build_tagger(
    hidden_width: int | None,
    pos_weight: float,
    tag_weight: float,
    morph_weight: float,
    lemma_weight: float = 0.0,
) -> Model:
    """A weight of 0 leaves that column out."""
    shares = {
        "pos": pos_weight,
        "tag": tag_weight,
        "morph": morph_weight,
        "lemma": lemma_weight,
    }
    return wrap("tagger", TaggerSpec(hidden_width=hidden_width, shares=shares))


def build_separate_tagger(tok2vec: Model, tagger: Model, folds: int) -> Model:
    if tok2vec.name != ENCODER_NAME:
        raise ValueError("A separate tagger needs one of the stackprop encoders.")
    encoder, head = shim_of(tok2vec.layers[0]).spec, shim_of(tagger).spec
    return wrap("tagger", SeparateTaggerSpec(encoder=encoder, tagger=head, folds=folds))


def build_parser(
    token_width: int, hidden_width: int, explore: float, hint_weight: float
) -> Model:
    spec = ArcHybridParserSpec(
        token_width=token_width,
        hidden_width=hidden_width,
        explore=explore,
        auxiliary_weight=hint_weight,
    )
    return wrap("parser", spec)


def build_zhang_weiss_parser(
    *,
    token_width: int,
    label_width: int,
    tag_width: int,
    hidden_width: int,
    column: str,
    pipeline: bool,
    joint: bool,
    swap: bool,
) -> Model:
    design = zhang_weiss(
        column=column,
        pipeline=pipeline,
        hidden_width=hidden_width,
        tag_width=tag_width,
        token_width=token_width,
        label_width=label_width,
        joint=joint,
        swap=swap,
    )
    return wrap("parser", ArcStandardParserSpec(design))


def build_yang_parser(
    *,
    tag_width: int,
    hidden_width: int,
    column: str,
    pipeline: bool,
    tag_to_parse: bool,
    parse_to_tag: bool,
    hidden_as_tag: bool,
    combined: bool,
) -> Model:
    design = yang(
        column=column,
        pipeline=pipeline,
        hidden_width=hidden_width,
        tag_width=tag_width,
        tag_to_parse=tag_to_parse,
        parse_to_tag=parse_to_tag,
        hidden_as_tag=hidden_as_tag,
        combined=combined,
    )
    return wrap("parser", ArcStandardParserSpec(design))


def create_corpus(
    path: Path | None, tags_path: Path | None = None, gold_tags: bool = False
) -> Callable[[Language], Iterable[Example]]:
    return Corpus(path, tags_path, gold_tags)


def create_batcher(size: int) -> Callable[..., Iterable[list[Example]]]:
    return partial(batch_by_length, size=size)


def create_alternating_batcher(
    size: int, pretrain_epochs: int, tagger_epochs: int, parser_epochs: int
) -> Callable[..., Iterable[list[Example]]]:
    epochs = pretrain_epochs, tagger_epochs, parser_epochs
    return partial(alternate_objectives, size=size, epochs=epochs)


def create_soap(
    learn_rate: float | Iterable[float],
    *,
    beta1: float = 0.9,
    beta2: float = 0.95,
    weight_decay: float = 0.03,
    use_averages: bool = True,
) -> Optimizer:
    require_torch()
    return Soap(
        learn_rate, beta1=beta1, beta2=beta2, L2=weight_decay, use_averages=use_averages
    )


def create_adam(
    learn_rate: float | Iterable[float],
    *,
    beta1: float,
    beta2: float,
    L2: float,
    max_norm: float,
    use_averages: bool,
) -> Optimizer:
    """Unlike Thinc's, it clips the gradient as a whole and not tensor by tensor."""
    require_torch()
    optimizer = Adam(
        learn_rate,  # type: ignore[arg-type]
        beta1=beta1,
        beta2=beta2,
        L2=L2,
        L2_is_weight_decay=False,
        use_averages=use_averages,
    )
    optimizer.max_norm = max_norm
    return optimizer


def create_averaged_sgd(
    *,
    tagger_rate: float,
    tagger_momentum: float,
    tagger_decay_steps: int,
    parser_rate: float,
    parser_momentum: float,
    parser_decay_steps: int,
) -> Optimizer:
    """The rates are for a loss that is summed over a batch, not averaged."""
    require_torch()
    return AveragedSGD(
        Pace(tagger_rate, tagger_momentum, tagger_decay_steps),
        Pace(parser_rate, parser_momentum, parser_decay_steps),
    )


def linear_decay(rate: float, warmup_steps: int, total_steps: int) -> Iterable[float]:
    return LinearDecay(rate, warmup_steps, total_steps)
