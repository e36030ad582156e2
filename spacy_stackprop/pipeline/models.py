"""Finding and opening pipelines: the bundled ones, and those that a command names."""

import logging
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from ..data.options import Options
from ..storage.digests import PACKAGE, files_digest
from .base import StackPipe
from .parser import StackpropParser

BUNDLED = PACKAGE / "models"
LANGUAGES = ("en",)
# Where in its folder a training run keeps its model.
BEST = "model-best"

_log = logging.getLogger(__name__)


def load(lang: str = "en", *, threads: int | None = None, **options: Any) -> Language:
    """The bundled pipeline for a language. The other options are `spacy.load`'s."""
    if lang not in LANGUAGES:
        raise ValueError(
            f"No model for {lang!r} is bundled, only for: {', '.join(LANGUAGES)}. "
            "Train one with `stackprop train`, and open it with `spacy.load`."
        )
    nlp = spacy.load(BUNDLED / lang, **options)
    for _, pipe in nlp.components:
        if threads is not None and isinstance(pipe, StackPipe):
            pipe.threads = threads
    return nlp


def locate(model: str) -> Path:
    """The folder of a bundled language, an installed package, a run or a pipeline."""
    if model in LANGUAGES:
        return BUNDLED / model
    if is_package(model):
        package = spacy.util.get_package_path(model)
        if config := next(package.glob("*/config.cfg"), None):
            return config.parent
    for path in Path(model, BEST), Path(model):
        if (path / "config.cfg").is_file():
            return path
    raise ValueError(
        f"Can't find model '{model}'. Name a pipeline's folder, an installed package, "
        f"or a bundled language: {', '.join(LANGUAGES)}."
    )


def open_model(model: str, gpu_id: int = -1) -> Language:
    use_gpu(gpu_id)
    path = locate(model)
    if model in LANGUAGES and Path(model, "config.cfg").exists():
        _log.warning(
            "Using the bundled %s. For the folder of that name: ./%s", model, model
        )
    # By name, since a package may bring code of its own.
    return spacy.load(model if is_package(model) else path)


def is_package(model: str) -> bool:
    """Whether it names an installed pipeline, and not only any library."""
    if model in LANGUAGES or not model.isidentifier():
        return False
    spec = find_spec(model) if spacy.util.is_package(model) else None
    return bool(
        spec and spec.origin and Path(spec.origin).with_name("meta.json").exists()
    )


def model_digest(model: str) -> str:
    """Of what decides its parses, so not of its meta or of any notes beside it."""
    parts = sorted(
        path
        for path in locate(model).glob("[!.]*")
        if path.is_dir() or path.name in ("config.cfg", "tokenizer")
    )
    return files_digest(parts)


def use_gpu(gpu_id: int) -> None:
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)


def set_options(nlp: Language, options: Options) -> None:
    """Give our components those that are not the defaults. The rest stay as saved."""
    pipes = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, StackPipe)]
    if options.confidence and not any(isinstance(p, StackpropParser) for p in pipes):
        raise ValueError("This pipeline has no component that gives confidence.")
    changes = options._asdict().items() - Options()._asdict().items()
    for pipe in pipes:
        pipe.cfg.update(changes)
