"""A smaller copy of a trained pipeline."""

from importlib.metadata import requires
from pathlib import Path

import spacy
from packaging.requirements import Requirement

from ..extras import DISTRIBUTION
from ..layers.shim import shims_in
from ..pipeline.base import StackPipe, whole_models
from ..pipeline.models import open_model
from ..storage.folders import claim
from .copies import save_copy, source_of


def shrink_model(model: str, out: Path) -> None:
    """It also leaves out the list of training words that a vocabulary keeps."""
    source, whole = source_of(model, out), open_model(model)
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
        save_copy(nlp, source, folder)
