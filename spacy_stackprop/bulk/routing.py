"""Whether the inputs make one stream, or a folder of outputs."""

import sys
from collections.abc import Sequence
from pathlib import Path

from ..formats.kinds import Kind, check_output, kind_by_suffix
from ..storage.files import compression_of, is_stream, protect, writing
from .folders import parse_each
from .jobs import Job, Observer, forget_pipeline, parse_files, pipeline
from .paths import find_files, refuse_as_output
from .processes import batch_map
from .progress import reading_bar


def parse_inputs(
    job: Job,
    inputs: Sequence[Path],
    output: Path | None,
    *,
    is_folder: bool = False,
    processes: int = 1,
    scheduler: str | None = None,
    overwrite: bool = False,
) -> str | None:
    """`is_folder` says that the output is one. Returns a summary, for a folder."""
    job.check(processes)
    forget_pipeline()
    many = len(inputs) > 1 or any(path.is_dir() for path in inputs)
    if output and (is_folder or output.is_dir() or (many and _may_be_folder(output))):
        if not inputs:
            raise ValueError(f"{output} is a folder, which needs named files as input.")
        refuse_as_output(inputs, output)
        files = find_files(inputs)
        return parse_each(
            job,
            files,
            output,
            processes=processes,
            scheduler=scheduler,
            overwrite=overwrite,
        )
    if scheduler:
        raise ValueError("--scheduler needs a folder of files, and a folder for -o.")
    sources: list[Path | None] = [*find_files(inputs)] or [None]
    protect(sources, output)
    check_output(output, Kind[job.output_format])
    pipeline(job)
    shares_screen = output is None and sys.stdout.isatty()
    with (
        reading_bar(sources, disable=shares_screen) as bar,
        batch_map(processes) as spread,
        writing(output) as file,
    ):
        file.writelines(parse_files(job, sources, Observer(bar.update), spread))
    return None


def _may_be_folder(output: Path) -> bool:
    return not (kind_by_suffix(output) or compression_of(output) or is_stream(output))
