"""A smaller copy of a trained pipeline."""

import logging
import shutil
from importlib.metadata import requires
from pathlib import Path

import spacy
from packaging.requirements import Requirement

from ..extras import DISTRIBUTION
from ..layers.shim import shims_in
from ..pipeline.base import StackPipe, whole_models
from ..pipeline.models import locate, open_model
from ..storage.folders import WHOLE, claim

_log = logging.getLogger(__name__)


def shrink_model(model: str, out: Path) -> None:
    """It also leaves out the list of training words that a vocabulary keeps."""
    source, whole = locate(model), open_model(model)
    if source.resolve().is_relative_to(out.resolve()):
        raise ValueError("Name a pipeline's folder, and another for the copy.")
    needs_vocab = whole.vocab.vectors_length or whole.vocab.lookups.tables
    nlp = whole if needs_vocab else spacy.load(source, exclude=["vocab"])
    nlp.config["paths"] = dict.fromkeys(nlp.config["paths"])
    if all(isinstance(pipe, StackPipe) for _, pipe in nlp.components):
        # Any spaCy that we run on will do, and an older one need not warn.
        ours = map(Requirement, requires(DISTRIBUTION) or ())
        nlp.meta["spacy_version"] = str(
            next(r for r in ours if r.name == "spacy").specifier
        )
    for _, _, stack in whole_models(nlp):
        for shim in shims_in(stack):
            shim.is_small = True
    with claim(out, "shrink") as folder:
        folder.require_own()
        with folder.replacing(WHOLE) as new:
            nlp.to_disk(new)
            for document in source.glob("[!.]*"):
                if document.is_file() and not (new / document.name).exists():
                    shutil.copy(document, new)
            size = sum(file.stat().st_size for file in new.rglob("*") if file.is_file())
    _log.info("Saved %s, in %.1f MB.", out, size / 1e6)
