"""The training loop: spaCy's own steps and loggers, with checkpoints."""

import random
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.training import Example, loop
from spacy.util import registry, resolve_dot_names

from ..bulk.progress import progress_bar
from ..evaluation.gold_words import as_percentages
from ..pipeline.models import BEST
from ..pipeline.parser import StackpropParser
from ..storage.folders import OutputFolder
from . import checkpoint
from .checkpoint import CHECKPOINT, Progress

type Info = dict[str, Any]


class Loop:
    """Trains an initialised pipeline. The `documents` are kept with its model."""

    def __init__(self, nlp: Language, documents: Iterable[Path]) -> None:
        self.nlp, self.documents = nlp, list(documents)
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

    def train(self, folder: OutputFolder, progress: Progress) -> None:
        settings, start = self.settings, progress.step
        if start:
            checkpoint.restore(folder.path / CHECKPOINT, self.nlp, self.optimizer)
            if progress.best_score < 0:
                progress.curve.pop()
                self._assess(folder, progress)
        scores: list[tuple[float, int]] = []
        bar = progress_bar("Training", self.steps, "step", initial=start)
        with self._logger() as log, bar:
            for progress.step, info in enumerate(self._steps(start), start + 1):
                bar.update()
                is_due = progress.step % settings["eval_frequency"] == 0
                if not is_due and progress.step < self.steps:
                    log(None)
                    continue
                info |= self._assess(folder, progress)
                with folder.replacing(CHECKPOINT) as new:
                    checkpoint.save(new, self.nlp, self.optimizer, progress)
                scores.append((info["score"], progress.step))
                with bar.external_write_mode():
                    log(
                        info
                        | {"losses": dict(info["losses"]), "checkpoints": scores[:]}
                    )
                info["losses"].clear()
                if 0 < settings["patience"] <= progress.step - progress.best_step:
                    break

    @contextmanager
    def _logger(self) -> Iterator[Callable[[Info | None], None]]:
        with self.nlp.select_pipes(disable=self.settings["frozen_components"]):
            log, finalize = self.settings["logger"](self.nlp, sys.stdout, sys.stderr)
        try:
            yield log
        finally:
            finalize()

    def _steps(self, start: int) -> Iterator[Info]:
        settings = self.settings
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
        return (info for _, info, _ in steps)

    def _assess(self, folder: OutputFolder, progress: Progress) -> Info:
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
                self._save_best(folder)
            else:
                self._extend_curve(folder, progress)
        return {
            "step": progress.step,
            "score": score,
            "other_scores": scores,
            "output_path": str(folder.path / BEST),
        }

    def _extend_curve(self, folder: OutputFolder, progress: Progress) -> None:
        meta = srsly.read_json(folder.path / BEST / "meta.json")
        with folder.replacing(BEST, amend=True) as new:
            new.mkdir()
            srsly.write_json(
                new / "meta.json", meta | {"learning_curve": progress.curve}
            )

    def _calibrate(self) -> None:
        for place, (_, pipe) in enumerate(self.nlp.pipeline):
            if isinstance(pipe, StackpropParser) and pipe.can_calibrate:
                examples = list(self.dev(self.nlp))
                copies = (example.predicted.copy() for example in examples)
                docs = self.nlp.pipe(copies, disable=self.nlp.pipe_names[place:])
                pipe.calibrate(
                    map(Example, docs, (e.reference for e in examples), strict=True)
                )

    def _save_best(self, folder: OutputFolder) -> None:
        self._calibrate()
        prepare = loop.create_before_to_disk_callback(self.settings["before_to_disk"])
        with folder.replacing(BEST) as new:
            prepare(self.nlp).to_disk(new)
            for document in self.documents:
                is_taken = (new / document.name).exists()
                shutil.copy(document, new / f"{'CREDITS-' * is_taken}{document.name}")
