"""Parsing files into a folder, one output for each."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import as_completed
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..storage.digests import code_digest, file_digest, text_digest
from ..storage.files import protect, replacing
from ..storage.folders import OLD_RECORD, OutputFolder, claim
from .cluster import on_cluster
from .jobs import Job, Observer, parse_files, pinned, pipeline
from .paths import name_outputs, total_size
from .processes import batch_map, process_pool
from .progress import reading_bar

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Task:
    source: Path
    name: str  # of its output, in the folder
    recipe: dict[str, Any]
    new: Path  # where a worker writes that


class Outcome(NamedTuple):
    problem: str | None
    notes: Sequence[str] = ()


def parse_each(
    job: Job,
    files: dict[Path, Path],
    out: Path,
    *,
    processes: int,
    scheduler: str | None,
    overwrite: bool,
) -> str:
    """It goes on past a bad file, and from where it stopped. Returns a summary."""
    # Workers on other machines have their own working folders.
    files = {file.absolute(): name for file, name in files.items()}
    names = name_outputs(files, job.output_format)
    protect(names, *(out / name for name in names.values()))
    pipeline(job := pinned(job))
    with claim(out, "parse") as folder:
        tasks = list(_due(job, names, folder, overwrite))
        failures, is_spread = 0, bool(scheduler) or len(tasks) >= processes > 1
        with reading_bar([task.source for task in tasks]) as bar:
            outcomes: Iterable[tuple[Task, Outcome | None]]
            if scheduler:
                outcomes = on_cluster(partial(try_file, job), tasks, scheduler)
            else:
                outcomes = _on_this_machine(job, tasks, processes, bar.update)
            for task, outcome in outcomes:
                problem, notes = outcome or (
                    f"Each worker that took {task.source} died.",
                    (),
                )
                for note in notes:
                    _log.warning(note)
                bar.update(is_spread * (total_size([task.source]) or 0))
                if problem := problem or _commit(folder, task, overwrite):
                    failures += 1
                    _log.error("Error: %s", problem)
    summary = (
        f"Parsed {len(tasks) - failures} of {len(names)} files; "
        f"{len(names) - len(tasks)} were done already."
    )
    if failures:
        raise ValueError(f"{failures} could not be parsed. {summary}")
    return summary


def _due(
    job: Job, names: dict[Path, str], folder: OutputFolder, overwrite: bool
) -> Iterator[Task]:
    # Mixing the output of two models, or of two sets of options, takes --overwrite.
    settings = text_digest(repr(asdict(replace(job, model="", encoding="", gpu_id=-1))))
    is_old = (folder.path / OLD_RECORD).exists()
    for source, name in names.items():
        try:
            read = file_digest(source) if source.is_file() else None
        except OSError:  # it is reported when it is parsed
            read = None
        how = read, source.suffixes[-2:], job.encoding, code_digest()
        recipe = {"settings": settings, "source": text_digest(repr(how))}
        if is_old and not folder.has_written(name):
            folder.inherit(name, [folder.path / name])
        entry = None if overwrite else folder.intact(name)
        if entry and entry.recipe and entry.recipe["settings"] != settings:
            raise ValueError(
                f"{folder.path} holds output that did not come from this model and "
                "these options. Add --overwrite to replace it."
            )
        if not (read and entry and entry.recipe == recipe):
            yield Task(source, name, recipe, folder.new_path())


def _commit(folder: OutputFolder, task: Task, overwrite: bool) -> str | None:
    """Returns the problem, if there is one."""
    entry = None if overwrite else folder.intact(task.name)
    if (
        entry
        and not entry.is_proven
        and entry.files[task.name] != file_digest(task.new)
    ):
        return (
            f"{folder.path / task.name} differs from a new parse, and may have been "
            "corrected. --overwrite replaces it, and keeps a copy."
        )
    try:
        folder.commit(task.name, task.new, task.recipe)
    except (ValueError, OSError) as error:
        return str(error)
    return None


def try_file(
    job: Job,
    task: Task,
    on_read: Callable[[int], Any] | None = None,
    spread: Callable[..., Iterable[Any]] = map,
) -> Outcome:
    """What every kind of worker runs."""
    pipeline(job)
    source, notes = task.source, list[str]()
    observer = Observer(on_read, notes.append)
    try:
        with replacing(task.new) as new, new.open("wb") as file:
            file.writelines(parse_files(job, [source], observer, spread))
    except (ValueError, OSError) as error:
        return Outcome(
            str(error) if str(source) in str(error) else f"{source}: {error}"
        )
    return Outcome(None, notes)


def _on_this_machine(
    job: Job, tasks: list[Task], processes: int, progress: Callable[[int], Any]
) -> Iterator[tuple[Task, Outcome]]:
    if len(tasks) >= processes > 1:
        with process_pool(processes) as pool:
            futures = {pool.submit(try_file, job, task): task for task in tasks}
            for future in as_completed(futures):
                yield futures[future], future.result()
    else:
        with batch_map(processes) as spread:
            for task in tasks:
                yield task, try_file(job, task, progress, spread)
