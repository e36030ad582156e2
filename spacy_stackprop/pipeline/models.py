"""Opening the pipeline that a command names."""

from pathlib import Path

import spacy
from spacy.language import Language

from .. import bundled
from .base import StackPipe


def locate(model: str) -> Path:
    """Also takes the folder that `train` wrote, and a bundled model's language."""
    path = Path(model)
    if (path / "model-best").is_dir():
        return path / "model-best"
    if model in bundled.LANGUAGES and not (path / "config.cfg").exists():
        return bundled.MODELS / model
    return path


def load(model: str, gpu_id: int = -1) -> Language:
    use_gpu(gpu_id)
    path = locate(model)
    return spacy.load(model if path == Path(model) else path)


def use_gpu(gpu_id: int) -> None:
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)


def switch(nlp: Language, setting: str, value: bool) -> None:
    """Change a setting in each of our components that has it."""
    pipes = [
        pipe
        for _, pipe in nlp.pipeline
        if isinstance(pipe, StackPipe) and setting in pipe.cfg
    ]
    if value and not pipes:
        raise ValueError(f"This pipeline has no component that gives {setting}.")
    for pipe in pipes:
        pipe.cfg[setting] = value
