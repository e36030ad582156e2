"""A treebank and a config make a run, which is new, resumed or finished."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.util import dict_to_dot, load_config_from_str

from ..extras import require_torch
from ..formats.lines import UTF8
from ..pipeline.models import BEST, model_digest, use_gpu
from ..storage.folders import OutputFolder, claim
from ..treebank.convert import DOCUMENTS, read_description
from ..treebank.download import DOWNLOADS, RELEASE, fetch
from .checkpoint import CHECKPOINT, Progress, read_progress
from .config import check_settings, load_config, with_overrides
from .course import Course

# Under this name, a folder remembers what its run was asked for, and its last model.
_RUN = "run"
_SET_BY_A_RUN = "nlp.lang", ".total_steps", ".pretrained_width"

_log = logging.getLogger(__name__)


def train(
    treebank: str | PathLike[str],
    out: str | PathLike[str],
    *,
    config: str | PathLike[str] | None = None,
    overrides: Mapping[str, Any] | None = None,
    lang: str | None = None,
    resume: bool = False,
    overwrite: bool = False,
    release: str = RELEASE,
    downloads: str | PathLike[str] = DOWNLOADS,
    encoding: str = UTF8,
    gpu_id: int = -1,
) -> Language:
    """Train a pipeline, keep it in `out`/model-best, and return it.

    `treebank` is a folder, a file or a UD name. `config` is a file or a shipped
    config's name, and `overrides` changes it, as {"training.max_steps": 2000} does.
    Scores go to the config's `[training.logger]`.
    """
    require_torch()
    use_gpu(gpu_id)
    course = Course(fetch(str(treebank), Path(downloads), release), encoding)
    name = None if config is None else str(config)
    settings = {
        key: str(value) if isinstance(value, PathLike) else value
        for key, value in (overrides or {}).items()
    }
    request = Request(name, settings, lang, resume, overwrite)
    return spacy.load(run(course, Path(out), request))


@dataclass(frozen=True)
class Request:
    config: str | None = None
    overrides: dict[str, Any] = field(default_factory=dict)
    lang: str | None = None
    resume: bool = False
    overwrite: bool = False


def run(course: Course, out: Path, request: Request) -> Path:
    """Returns the folder of the model."""
    require_torch()
    with claim(out, "train") as folder:
        earlier, is_finished = _earlier_run(folder, request)
        progress = _plan(course, out, request, earlier)
        if earlier and _is_same(earlier, progress):
            if is_finished:
                _log.info(
                    "The run in %s has finished, so there is nothing to resume.", out
                )
                return out / BEST
            progress = replace(earlier, lang=progress.lang, files=progress.files)
            _log.info("Resuming from step %d.", progress.step)
        elif earlier and not request.overwrite:
            raise _other_run(out)
        folder.require_replaceable(BEST, [f"{BEST}/config.cfg", f"{BEST}/meta.json"])
        folder.require_replaceable(CHECKPOINT, [CHECKPOINT])
        config = course.complete(load_config_from_str(progress.config))
        loop = course.start(init_nlp(config))
        if not progress.step:
            folder.remove(CHECKPOINT)
        _remember(folder, progress, is_finished=False)
        loop.train(folder, progress)
        _remember(folder, progress, is_finished=True)
        folder.remove(CHECKPOINT)
    _log.info("Saved %s, from step %d.", out / BEST, progress.best_step)
    return out / BEST


def _earlier_run(
    folder: OutputFolder, request: Request
) -> tuple[Progress | None, bool]:
    """The one to resume, if any, and whether it has finished."""
    out = folder.path
    stopped = read_progress(path) if (path := out / CHECKPOINT).exists() else None
    if folder.is_new:
        _inherit(folder, stopped)
    has_model = (out / BEST).exists()
    if not request.resume:
        if (stopped or has_model) and not request.overwrite:
            advice = "--resume to go on with it, or " * bool(stopped)
            raise ValueError(
                f"{out} holds a run. Add {advice}--overwrite to replace it."
            )
        return None, False
    entry = folder.intact(_RUN)
    if entry and entry.recipe["model"] and entry.recipe["model"] == _model_in(out):
        folder.remove(CHECKPOINT)
        return Progress(**entry.recipe["run"]), True
    if stopped:
        if not folder.intact(BEST):  # the checkpoint's model takes its place
            stopped.best_score = -1
        return stopped, False
    if entry:
        return Progress(**entry.recipe["run"]), False
    if has_model and not request.overwrite:
        raise ValueError(
            f"{out} holds a model, but no record of its settings and data, so there is "
            "nothing to resume. Add --overwrite to train it again."
        )
    return None, False


def _inherit(folder: OutputFolder, stopped: Progress | None) -> None:
    """A run of version 0.2.0 has a learning curve in its model's meta."""
    meta = folder.path / BEST / "meta.json"
    if meta.is_file() and "learning_curve" in srsly.read_json(meta):
        names = "config.cfg", "meta.json", "tokenizer", "*/**/*", *DOCUMENTS.values()
        folder.inherit(BEST, (file for n in names for file in meta.parent.glob(n)))
        if not stopped and (description := read_description(folder.path / "corpus")):
            config = load_config(str(meta.with_name("config.cfg")))
            config["paths"].update(train=None, dev=None)
            progress = Progress(config.to_str(interpolate=False), description["digest"])
            _remember(folder, progress, is_finished=True)
    if stopped:
        folder.inherit(CHECKPOINT, [folder.path / CHECKPOINT], is_proven=True)


def _plan(
    course: Course, out: Path, request: Request, earlier: Progress | None
) -> Progress:
    """A run that is resumed with no settings has those that it had."""
    overrides = request.overrides
    lang = request.lang or overrides.get("nlp.lang")

    def check(description: dict[str, Any]) -> None:
        """Before the run's own corpus is replaced."""
        if earlier and not (
            request.overwrite or earlier.digest.startswith(description["digest"])
        ):
            raise _other_run(out)

    if earlier and request.config is None and not overrides:
        config = load_config_from_str(earlier.config)
        course.prepare(out, lang or earlier.lang or None, check)
    else:
        config = load_config(request.config or "default", overrides)
        course.prepare(out, lang, check)
        course.adjust(config)
        # The treebank stands in for any that a config file names.
        config.setdefault("paths", {}).update(train=None, dev=None)
        config = with_overrides(config, overrides)
    check_settings(config)
    return Progress(
        config.to_str(interpolate=False),
        course.digest,
        course.lang,
        course.files_digest(config),
    )


def _other_run(out: Path) -> ValueError:
    return ValueError(
        f"The run in {out} had other settings or data. Repeat its command, or add "
        "--overwrite to start again."
    )


def _is_same(earlier: Progress, progress: Progress) -> bool:
    return (
        earlier.digest == progress.digest
        and (earlier.config == progress.config or _was_filled_from(earlier, progress))
        and earlier.lang in ("", progress.lang)
        and earlier.files in ("", progress.files)
    )


def _was_filled_from(earlier: Progress, progress: Progress) -> bool:
    """Of a run that 0.2.0 finished, there is only the config in its model."""
    filled, asked = (
        dict_to_dot(load_config_from_str(run.config)) for run in (earlier, progress)
    )
    differing = (key for key in asked if filled.get(key, asked[key]) != asked[key])
    is_finished = not (earlier.files or earlier.step)
    return is_finished and all(key.endswith(_SET_BY_A_RUN) for key in differing)


def _remember(folder: OutputFolder, progress: Progress, *, is_finished: bool) -> None:
    asked = {n: getattr(progress, n) for n in ("config", "digest", "lang", "files")}
    model = _model_in(folder.path) if is_finished else None
    folder.remember(_RUN, {"run": asked, "model": model})


def _model_in(out: Path) -> str | None:
    has_model = (out / BEST / "config.cfg").exists()
    return model_digest(str(out / BEST)) if has_model else None
