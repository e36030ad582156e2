"""The component factories.

Every `spacy.load` and `spacy.blank` in the environment imports this module, so the
rest of the package, and numba with it, is imported only when a component is made.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from thinc.api import Model

from .training.config import load_config

_DEFAULT = load_config("default")["components"]["stackprop_parser"]
_SETTINGS = {name: _DEFAULT[name] for name in ("overwrite", "lemmas", "scorer")}
_TAGS = ["token.pos", "token.tag", "token.morph", "token.lemma"]
_TAGS += ["token.is_sent_start", "doc.sents"]
_SENTENCE_SCORES = {"sents_p": None, "sents_r": None, "sents_f": 0.0}


@Language.factory(
    "stackprop_parser",
    assigns=[*_TAGS, "token.head", "token.dep"],
    default_config={
        "model": _DEFAULT["model"],
        "confidence": _DEFAULT["confidence"],
        **_SETTINGS,
    },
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
) -> TrainablePipe:
    from .pipeline.parser import StackpropParser

    return StackpropParser(
        nlp.vocab,
        model,
        name,
        overwrite=overwrite,
        lemmas=lemmas,
        confidence=confidence,
        scorer=scorer,
    )


@Language.factory(
    "stackprop_tagger",
    assigns=[*_TAGS, "doc.tensor"],
    default_config={
        "model": _DEFAULT["model"]["tok2vec"],
        "segmenter": _DEFAULT["model"]["segmenter"],
        "tagger": _DEFAULT["model"]["tagger"],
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
) -> TrainablePipe:
    from .layers.stack import Parts, stack
    from .pipeline.tagger import StackpropTagger

    whole = stack(Parts(model, segmenter, tagger, None))
    return StackpropTagger(
        nlp.vocab, whole, name, overwrite=overwrite, lemmas=lemmas, scorer=scorer
    )


def make_tokenizer() -> Callable[[Language], Any]:
    from .pipeline.tokenizer import Tokenizer

    return lambda nlp: Tokenizer(nlp.vocab)


def make_scorer(
    whole_labels: bool = False, punctuation: bool = True
) -> Callable[..., dict[str, Any]]:
    from .evaluation.scores import score

    return partial(score, whole_labels=whole_labels, punctuation=punctuation)
