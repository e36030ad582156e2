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

from ..config import load_config

_DEFAULT = load_config("default")["components"]["stackprop_parser"]
_SETTINGS = {"overwrite": _DEFAULT["overwrite"], "scorer": _DEFAULT["scorer"]}
_TAGS = ["token.pos", "token.tag", "token.morph", "token.is_sent_start", "doc.sents"]
_SENTENCE_SCORES = {"sents_p": None, "sents_r": None, "sents_f": 0.0}


@Language.factory(
    "stackprop_parser",
    assigns=[*_TAGS, "token.head", "token.dep"],
    default_config={"model": _DEFAULT["model"], **_SETTINGS},
    default_score_weights={
        "pos_acc": 0.1,
        "tag_acc": 0.0,
        "morph_acc": 0.0,
        "dep_uas": 0.0,
        "dep_las": 0.9,
        **_SENTENCE_SCORES,
    },
)
def make_parser(
    nlp: Language, name: str, model: Model, overwrite: bool, scorer: Callable | None
) -> TrainablePipe:
    from .parser import StackpropParser

    return StackpropParser(nlp.vocab, model, name, overwrite=overwrite, scorer=scorer)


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
    scorer: Callable | None,
) -> TrainablePipe:
    from ..layers.stack import Parts, stack
    from .tagger import StackpropTagger

    whole = stack(Parts(model, segmenter, tagger, None))
    return StackpropTagger(nlp.vocab, whole, name, overwrite=overwrite, scorer=scorer)


def make_scorer(
    whole_labels: bool = False, punctuation: bool = True
) -> Callable[..., dict[str, Any]]:
    from .scoring import score

    return partial(score, whole_labels=whole_labels, punctuation=punctuation)
