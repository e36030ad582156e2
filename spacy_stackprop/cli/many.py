"""`stackprop parse`: sharing out the work among processes or machines."""

import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import as_completed
from dataclasses import asdict, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import spacy
import srsly
from tqdm import tqdm

from .. import bundled
from ..files import remove_unfinished, replacing
from . import models, paths
from .parsing import Job, forget_pipeline, parse_files, pipeline
from .processes import batch_map, process_pool
from .progress import progress_bar

# In an output folder: the Job that wrote it. Files that are older are not finished.
_RECORD = ".stackprop.json"

Files = dict[Path, Path]
Outcomes = Iterator[tuple[Path, str | None]]


def parse(
    job: Job,
    inputs: Sequence[Path],
    output: Path | None,
    *,
    processes: int = 1,
    scheduler: str | None = None,
    overwrite: bool = False,
) -> None:
    job.check(processes)
    forget_pipeline()
    many = len(inputs) > 1 or any(path.is_dir() for path in inputs)
    # An earlier run's folder may be inside the input.
    files = paths.find_files(
        inputs, output if output and (output / _RECORD).exists() else None
    )
    if (
        output
        and inputs
        and (output.is_dir() or (many and not paths.format_of(output)))
    ):
        if any(path.resolve() == output.resolve() for path in inputs):
            raise ValueError(f"{output} is the input. Name another for the output.")
        _parse_each(job, files, output, processes, scheduler, overwrite)
        return
    if scheduler:
        raise ValueError("--scheduler needs a folder of files, and a folder for -o.")
    sources: list[Path | None] = [*files] or [None]
    paths.protect(sources, output)
    pipeline(job)
    shares_screen = output is None and sys.stdout.isatty()
    with _bar(sources, disable=shares_screen) as bar, batch_map(processes) as spread:
        parse_files(job, sources, output, bar.update, spread)


def _bar(sources: Sequence[Path | None], **options: Any) -> tqdm:
    return progress_bar("Parsing", paths.total_size(sources), "B", delay=1, **options)


def _parse_each(
    job: Job,
    files: Files,
    folder: Path,
    processes: int,
    scheduler: str | None,
    overwrite: bool,
) -> None:
    """One output a file. It goes on past a bad file, and from where it stopped."""
    # Workers on other machines have their own working folders.
    files = {file.absolute(): name for file, name in files.items()}
    outputs = paths.name_outputs(files, folder.absolute(), job.output_format)
    paths.protect(outputs, *outputs.values())
    job = pinned(job)
    pipeline(job)
    since = _claim(folder, job, overwrite, outputs)
    due = {a: b for a, b in outputs.items() if not _is_finished(a, b, since)}
    failures = 0
    with _bar([*due]) as bar:
        if scheduler:
            outcomes = _on_cluster(job, due, scheduler)
        else:
            outcomes = _on_this_machine(job, due, processes, bar.update)
        for source, problem in outcomes:
            if scheduler or len(due) >= processes > 1:
                bar.update(paths.total_size([source]) or 0)
            if problem:
                failures += 1
                bar.write(f"Error: {problem}", sys.stderr)
    for parent in {output.parent for output in outputs.values()}:
        remove_unfinished(parent)
    summary = (
        f"Parsed {len(due) - failures} of {len(outputs)} files; "
        f"{len(outputs) - len(due)} were done already."
    )
    if failures:
        raise ValueError(f"{failures} could not be parsed. {summary}")
    print(summary, file=sys.stderr)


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


def _claim(folder: Path, job: Job, overwrite: bool, outputs: Files) -> int:
    """Record the job in its folder, and return when it was first begun there."""
    record = folder / _RECORD
    # The encoding may be changed for the files that failed.
    settings = asdict(replace(job, model="", encoding="", gpu_id=-1))
    is_same = record.exists() and srsly.read_json(record) == settings
    if not (is_same or overwrite) and any(map(Path.exists, outputs.values())):
        raise ValueError(
            f"{folder} holds output that did not come from this model and these "
            "options. Add --overwrite to replace it."
        )
    if overwrite or not is_same:
        with replacing(record) as new:
            srsly.write_json(new, settings)
    return record.stat().st_mtime_ns


def _is_finished(source: Path, output: Path, since: int) -> bool:
    if not (source.exists() and output.exists()):
        return False
    return output.stat().st_mtime_ns >= max(source.stat().st_mtime_ns, since)


def try_file(job: Job, source: Path, output: Path, *more: Any) -> str | None:
    """What every kind of worker runs. Returns the problem, if there is one."""
    pipeline(job)
    try:
        parse_files(job, [source], output, *more)
    except (ValueError, OSError) as error:
        return str(error) if str(source) in str(error) else f"{source}: {error}"
    return None


def _on_this_machine(job: Job, due: Files, processes: int, progress: Any) -> Outcomes:
    if len(due) >= processes > 1:
        with process_pool(processes) as pool:
            tasks = {pool.submit(try_file, job, *pair): pair[0] for pair in due.items()}
            for task in as_completed(tasks):
                yield tasks[task], task.result()
    else:
        with batch_map(processes) as spread:
            for source, output in due.items():
                yield source, try_file(job, source, output, progress, spread)


def _on_cluster(job: Job, due: Files, scheduler: str) -> Outcomes:
    if find_spec("distributed") is None:
        raise ValueError(
            "--scheduler needs Dask. Install spacy-stackprop with its extra: [dask]."
        )
    import distributed

    with distributed.Client(scheduler) as client:
        tasks = client.map(partial(try_file, job), [*due], [*due.values()], pure=False)
        sources = {task.key: source for task, source in zip(tasks, due, strict=True)}
        # Dask runs a task again if its worker dies, or if its result is lost.
        waiting = distributed.as_completed(tasks)
        del tasks
        for task in waiting:
            try:
                problem = task.result()
            except distributed.KilledWorker:
                problem = f"{sources[task.key]}: each worker that took it died."
            yield sources[task.key], problem
