"""The training loop: spaCy's own steps, with a progress bar and checkpoints."""

import random
import shutil
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import srsly
from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.training import Example, loop
from spacy.util import registry, resolve_dot_names
from tqdm import tqdm

from ..bulk.progress import progress_bar
from ..evaluation.gold_words import as_percentages, summarise
from ..pipeline.parser import StackpropParser
from ..storage.files import replacing
from . import checkpoint
from .checkpoint import Progress

BEST = "model-best"
CHECKPOINT = "checkpoint.safetensors"


class Run:
    """One training run of an initialised pipeline."""

    def __init__(self, nlp: Language, out: Path, documents: Iterable[Path]) -> None:
        self.nlp, self.out, self.documents = nlp, out, list(documents)
        self._resolve_settings()
        names = [self.settings["train_corpus"], self.settings["dev_corpus"]]
        self.corpus, self.dev = resolve_dot_names(nlp.config.interpolate(), names)
        self.evaluate = loop.create_evaluation_callback(
            nlp, self.dev, self.settings["score_weights"]
        )
        self.steps = self._count_steps()
        # Not by a variable, which spaCy leaves unresolved in `resume_training`.
        schedule = nlp.config["training"]["optimizer"].get("learn_rate")
        if isinstance(schedule, dict) and "total_steps" in schedule:
            schedule["total_steps"] = self.steps
            self._resolve_settings()

    def _resolve_settings(self) -> None:
        section = self.nlp.config.interpolate()["training"]
        self.settings = registry.resolve(section, schema=ConfigSchemaTraining)
        self.optimizer = self.settings["optimizer"]

    def _count_steps(self) -> int:
        limits = [self.settings["max_steps"]]
        if self.settings["max_epochs"] > 0:
            batches = self.settings["batcher"](self.corpus(self.nlp))
            limits.append(self.settings["max_epochs"] * sum(1 for _ in batches))
        if not (limits := [limit for limit in limits if limit > 0]):
            raise ValueError("Set training.max_steps or training.max_epochs above 0.")
        return min(limits)

    def train(self, progress: Progress) -> None:
        settings, start = self.settings, progress.step
        if start:
            checkpoint.restore(self.out / CHECKPOINT, self.nlp, self.optimizer)
        for _ in range(start):
            self.optimizer.step_schedules()
        # The same seed gives the same batches, of which the first are done.
        random.seed(settings["seed"])
        epochs = min(settings["max_epochs"], 0)
        batches = loop.create_train_batches(
            self.nlp, self.corpus, settings["batcher"], epochs
        )
        steps = loop.train_while_improving(
            self.nlp,
            self.optimizer,
            islice(batches, start, self.steps),
            lambda: (0.0, {}),  # it counts from zero, so we keep time ourselves
            dropout=settings["dropout"],
            eval_frequency=self.steps + 1,
            accumulate_gradient=settings["accumulate_gradient"],
            patience=0,
            max_steps=0,
            exclude=settings["frozen_components"],
            annotating_components=settings["annotating_components"],
            before_update=settings["before_update"],
        )
        bar = progress_bar(
            "Training", self.steps, "step", iterable=steps, initial=start
        )
        with bar:
            for progress.step, _ in enumerate(bar, start + 1):
                if (
                    progress.step % settings["eval_frequency"]
                    and progress.step < self.steps
                ):
                    continue
                self._assess(progress)
                checkpoint.save(
                    self.out / CHECKPOINT, self.nlp, self.optimizer, progress
                )
                if 0 < settings["patience"] <= progress.step - progress.best_step:
                    break
        (self.out / CHECKPOINT).unlink(missing_ok=True)

    def _assess(self, progress: Progress) -> None:
        """Score the averaged weights on dev, and keep them if they are the best yet."""
        with self.nlp.use_params(self.optimizer.averages):
            score, scores = self.evaluate()
            percentages = as_percentages(scores)  # type: ignore[arg-type]
            progress.curve.append({"step": progress.step, **percentages})
            self.nlp.meta["learning_curve"] = progress.curve
            if score >= progress.best_score:
                progress.best_score, progress.best_step = score, progress.step
                # Without those that are unweighted, or that had nothing to score.
                weights = self.settings["score_weights"]
                self.nlp.meta["performance"] = {
                    key: value
                    for key, value in scores.items()
                    if weights.get(key) is not None
                }
                self._save_best()
            else:
                self._extend_curve(progress)
        tqdm.write(f"step {progress.step:>6}  dev {summarise(percentages)}")

    def _extend_curve(self, progress: Progress) -> None:
        meta = srsly.read_json(path := self.out / BEST / "meta.json")
        with replacing(path) as new:
            srsly.write_json(new, meta | {"learning_curve": progress.curve})

    def _calibrate(self) -> None:
        for place, (_, pipe) in enumerate(self.nlp.pipeline):
            if isinstance(pipe, StackpropParser) and pipe.can_calibrate:
                examples = list(self.dev(self.nlp))
                copies = (example.predicted.copy() for example in examples)
                docs = self.nlp.pipe(copies, disable=self.nlp.pipe_names[place:])
                pipe.calibrate(
                    map(Example, docs, (e.reference for e in examples), strict=True)
                )

    def _save_best(self) -> None:
        self._calibrate()
        prepare = loop.create_before_to_disk_callback(self.settings["before_to_disk"])
        with replacing(self.out / BEST) as new:
            prepare(self.nlp).to_disk(new)
            for document in self.documents:
                shutil.copy(document, new)
