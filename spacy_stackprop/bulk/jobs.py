"""Parsing a stream of input into a stream of output, in one process or several."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from .. import bundled
from ..formats.inputs import Record, new_document, read_records
from ..formats.names import InputFormat, OutputFormat
from ..pipeline import models
from ..storage.files import UTF8, read_lines, writing
from . import paths
from .outputs import OUTPUTS

_BATCH_WORDS = 4096
# A vocabulary keeps every word that it meets, so the model is loaded anew past this.
_MOST_LEXEMES = 150_000

Progress = Callable[[int], Any]


@dataclass(frozen=True)
class Job:
    """All that decides what is written for an input."""

    model: str
    input_format: InputFormat = InputFormat.auto
    output_format: OutputFormat = OutputFormat.conllu
    encoding: str = UTF8
    text_key: str = "text"
    lemmas: bool = True
    confidence: bool = False
    gpu_id: int = -1
    # Of the model's files, which a worker may have loaded before they changed.
    digest: str = ""

    def check(self, processes: int) -> None:
        if self.gpu_id >= 0 and processes > 1:
            raise ValueError("Processes cannot share a GPU. Leave out --n-process.")


def pinned(job: Job) -> Job:
    """With a model that means the same in any folder and on any day."""
    path = models.locate(job.model)
    if spacy.util.is_package(job.model) and path == Path(job.model):
        return replace(job, digest=spacy.util.get_package_version(job.model) or "")
    if not path.is_dir():
        raise ValueError(f"There is no pipeline {job.model}.")
    is_bundled = path.parent == bundled.MODELS
    model = job.model if is_bundled else str(path.absolute())
    return replace(job, model=model, digest=paths.digest([path]))


_loaded: dict[Job, tuple[Language, int]] = {}
_loading = threading.Lock()


def pipeline(job: Job) -> Language:
    """Loaded once in a process, and passed on to those that it forks."""
    with _loading:
        if job not in _loaded or len(_loaded[job][0].vocab) > _loaded[job][1]:
            _loaded.clear()
            nlp = models.load(job.model, job.gpu_id)
            if not job.lemmas:
                models.switch(nlp, "lemmas", False)
            if job.confidence:
                models.switch(nlp, "confidence", True)
            nlp("Load the compiled code.")
            _loaded[job] = nlp, len(nlp.vocab) + _MOST_LEXEMES
        return _loaded[job][0]


def forget_pipeline() -> None:
    _loaded.clear()


def parse_files(
    job: Job,
    sources: Sequence[Path | None],
    output: Path | None,
    progress: Progress | None = None,
    spread: Callable[..., Iterable[Any]] = map,
) -> None:
    """Into one output. `spread` is a `map`, which may use other processes."""
    batches = (
        batch
        for source in sources
        for batch in in_batches(records_of(job, source, len(sources) > 1, progress))
    )
    parts = spread(partial(parse_batch, job), batches)
    with writing(output) as file:
        file.writelines(OUTPUTS[job.output_format].join(parts))


def parse_batch(job: Job, records: Sequence[Record]) -> Any:
    nlp = pipeline(job)
    docs = list(nlp.pipe(record.to_doc(nlp) for record in records))
    return OUTPUTS[job.output_format].render(records, docs)


def read_docs(nlp: Language, source: Path, encoding: str = UTF8) -> Iterator[Doc]:
    """A file's sentences or paragraphs, not yet parsed."""
    records = read_records(source, read_lines(source, encoding))
    return (record.to_doc(nlp) for record in records)


def records_of(
    job: Job, source: Path | None, named: bool = False, progress: Progress | None = None
) -> Iterator[Record]:
    lines = read_lines(source, job.encoding, progress)
    for record in read_records(source, lines, job.input_format, job.text_key):
        if named and not "".join(record.comments).startswith("# newdoc"):
            record = record._replace(comments=(new_document(source), *record.comments))
        named = False
        yield record


def in_batches(
    records: Iterable[Record], words: int = _BATCH_WORDS
) -> Iterator[list[Record]]:
    batch, size = [], 0
    for record in records:
        batch.append(record)
        if (size := size + record.size) >= words:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
