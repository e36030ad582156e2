"""Parsing files into a folder, one output for each."""

import sys
from collections.abc import Iterator
from concurrent.futures import as_completed
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import srsly

from ..storage.files import remove_unfinished, replacing
from . import paths
from .cluster import on_cluster
from .jobs import Job, parse_files, pinned, pipeline
from .processes import batch_map, process_pool
from .progress import reading_bar

# In an output folder: the Job that wrote it. Files that are older are not finished.
RECORD = ".stackprop.json"

Files = dict[Path, Path]
Outcomes = Iterator[tuple[Path, str | None]]


def parse_each(
    job: Job,
    files: Files,
    folder: Path,
    processes: int,
    scheduler: str | None,
    overwrite: bool,
) -> None:
    """It goes on past a bad file, and from where it stopped."""
    # Workers on other machines have their own working folders.
    files = {file.absolute(): name for file, name in files.items()}
    outputs = paths.name_outputs(files, folder.absolute(), job.output_format)
    paths.protect(outputs, *outputs.values())
    job = pinned(job)
    pipeline(job)
    since = _claim(folder, job, overwrite, outputs)
    due = {a: b for a, b in outputs.items() if not _is_finished(a, b, since)}
    failures = 0
    with reading_bar([*due]) as bar:
        if scheduler:
            outcomes = on_cluster(partial(try_file, job), due, scheduler)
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


def _claim(folder: Path, job: Job, overwrite: bool, outputs: Files) -> int:
    """Record the job in its folder, and return when it was first begun there."""
    record = folder / RECORD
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
    # The second time also changes when an old file is moved into its place.
    changed = source.stat().st_mtime_ns, source.stat().st_ctime_ns
    return output.stat().st_mtime_ns >= max(*changed, since)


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
