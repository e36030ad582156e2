"""Parsing a stream of input into a stream of output, in one process or several."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..data.options import Options
from ..formats.inputs import OnNote, Record, new_document, read_records
from ..formats.lines import UTF8, read_lines
from ..formats.names import InputFormat, OutputFormat
from ..pipeline.models import (
    LANGUAGES,
    is_package,
    locate,
    model_digest,
    open_model,
    set_options,
)
from .outputs import OUTPUTS
from .parsing import to_doc

_BATCH_WORDS = 4096
# A vocabulary keeps every word that it meets, so the model is loaded anew past this.
_MOST_LEXEMES = 150_000

_log = logging.getLogger(__name__)


class Observer(NamedTuple):
    """Is told of the bytes that are read, and of what is passed over."""

    on_read: Callable[[int], Any] | None = None
    on_note: OnNote = _log.warning


UNOBSERVED = Observer()


@dataclass(frozen=True)
class Job:
    """All that decides what is written for an input."""

    model: str
    input_format: InputFormat = InputFormat.auto
    output_format: OutputFormat = OutputFormat.conllu
    encoding: str = UTF8
    text_key: str = "text"
    options: Options = Options()  # noqa: RUF009 (a tuple)
    gpu_id: int = -1
    # Of the model's files, which a worker may have loaded before they changed.
    digest: str = ""

    def check(self, processes: int) -> None:
        if self.gpu_id >= 0 and processes > 1:
            raise ValueError("Processes cannot share a GPU. Leave out --n-process.")


def pinned(job: Job) -> Job:
    """With a model that means the same in any folder and on any day."""
    is_named = job.model in LANGUAGES or is_package(job.model)
    model = job.model if is_named else str(locate(job.model).absolute())
    return replace(job, model=model, digest=model_digest(job.model))


_loaded: dict[Job, tuple[Language, int]] = {}
_loading = threading.Lock()


def pipeline(job: Job) -> Language:
    """Loaded once in a process, and passed on to those that it forks."""
    with _loading:
        if job not in _loaded or len(_loaded[job][0].vocab) > _loaded[job][1]:
            _loaded.clear()
            set_options(nlp := open_model(job.model, job.gpu_id), job.options)
            nlp("Load the compiled code.")
            _loaded[job] = nlp, len(nlp.vocab) + _MOST_LEXEMES
        return _loaded[job][0]


def forget_pipeline() -> None:
    _loaded.clear()


def parse_files(
    job: Job,
    sources: Sequence[Path | None],
    observer: Observer = UNOBSERVED,
    spread: Callable[..., Iterable[Any]] = map,
) -> Iterator[bytes]:
    """As one output. `spread` is a `map`, which may use other processes."""
    batches = (
        batch
        for source in sources
        for batch in in_batches(records_of(job, source, len(sources) > 1, observer))
    )
    parts = spread(partial(parse_batch, job), batches)
    return OUTPUTS[job.output_format].join(parts)


def parse_batch(job: Job, records: Sequence[Record]) -> Any:
    return OUTPUTS[job.output_format].render(pipeline(job), records)


def read_docs(nlp: Language, source: Path, encoding: str = UTF8) -> Iterator[Doc]:
    """A file's sentences or paragraphs, not yet parsed."""
    records = read_records(source, read_lines(source, encoding))
    return (to_doc(record, nlp) for record in records)


def records_of(
    job: Job, source: Path | None, named: bool = False, observer: Observer = UNOBSERVED
) -> Iterator[Record]:
    lines = read_lines(source, job.encoding, observer.on_read)
    records = read_records(
        source, lines, job.input_format, job.text_key, observer.on_note
    )
    for record in records:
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
