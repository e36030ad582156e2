"""Saving a changed copy of a pipeline, with the documents that it came with."""

import logging
import shutil
from pathlib import Path

from spacy.language import Language

from ..pipeline.models import locate
from ..storage.folders import WHOLE, OutputFolder

_log = logging.getLogger(__name__)


def source_of(model: str, out: Path) -> Path:
    if (source := locate(model)).resolve().is_relative_to(out.resolve()):
        raise ValueError("Name a pipeline's folder, and another for the copy.")
    return source


def save_copy(nlp: Language, source: Path, folder: OutputFolder) -> None:
    with folder.replacing(WHOLE) as new:
        nlp.to_disk(new)
        for document in source.glob("[!.]*"):
            if document.is_file() and not (new / document.name).exists():
                shutil.copy(document, new)
        size = sum(file.stat().st_size for file in new.rglob("*") if file.is_file())
    _log.info("Saved %s, in %.1f MB.", folder.path, size / 1e6)
