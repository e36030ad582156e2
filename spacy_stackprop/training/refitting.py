"""Learning again all of a pipeline but its tok2vec, its tagger and its parser.

That takes minutes. It brings a model up to date, or teaches it more prose or a lexicon.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from spacy.language import Language
from spacy.training import Example
from thinc.api import fix_random_seed, set_dropout_rate

from ..bulk.progress import progress_bar
from ..inference.cues import CUES
from ..layers.shim import shim_of
from ..layers.stack import parts_of
from ..pipeline.base import StackPipe
from ..pipeline.models import open_model
from ..pipeline.tokenizer import Tokenizer
from ..storage.folders import claim
from ..treebank.examples import read_examples
from .copies import save_copy, source_of
from .course import Course
from .schedules import LinearDecay
from .soap import Soap

_BATCH_WORDS, _RATE, _WARMUP, _DROPOUT, _WEIGHT_DECAY = 800, 0.01, 20, 0.33, 0.07
_CHECKED = 200  # sentences


def refit_model(
    model: str,
    course: Course,
    out: Path,
    *,
    text: Path | None,
    lexicon: Path | None,
    steps: int,
) -> None:
    source, nlp = source_of(model, out), open_model(model)
    if not (pipes := [p for _, p in nlp.components if isinstance(p, StackPipe)]):
        raise ValueError(f"{model} has no stackprop component to refit.")
    with claim(out, "refit") as folder, TemporaryDirectory() as scratch:
        folder.require_own()
        course.prepare(Path(scratch), nlp.lang, lambda _: None)
        examples = read_examples(nlp.vocab, course.corpus / f"train{course.suffix}")
        _check_fit(nlp, examples, model)
        fix_random_seed(0)
        if isinstance(nlp.tokenizer, Tokenizer):
            nlp.tokenizer.learn(examples, text)
        for pipe in pipes:
            shim_of(parts_of(pipe.stack).segmenter).initialize(cues=CUES)
            pipe.read_sources(examples, nlp, text, lexicon, grow=False)
            train_segmenter(pipe, steps)
        # They were those of the original.
        for name in "lemma_acc", "sents_p", "sents_r", "sents_f":
            nlp.meta.get("performance", {}).pop(name, None)
        save_copy(nlp, source, folder)


def _check_fit(nlp: Language, examples: list[Example], model: str) -> None:
    scores = nlp.evaluate(examples[:: len(examples) // _CHECKED + 1])
    if max(scores.get(name) or 0 for name in ("pos_acc", "tag_acc", "dep_las")) < 0.5:
        raise ValueError(
            f"{model} gets most of this treebank's words wrong. Name the one that it "
            "was trained on."
        )


def train_segmenter(pipe: StackPipe, steps: int) -> None:
    segmenter = parts_of(pipe.stack).segmenter
    set_dropout_rate(segmenter, _DROPOUT)
    rate = LinearDecay(_RATE, _WARMUP, steps)
    optimizer = Soap(rate, beta1=0.9, beta2=0.95, L2=_WEIGHT_DECAY, use_averages=False)
    with progress_bar("Training", steps, "step") as bar:
        for _ in range(steps):
            pipe.update_segmenter(_BATCH_WORDS)
            segmenter.finish_update(optimizer)
            optimizer.step_schedules()
            bar.update()
