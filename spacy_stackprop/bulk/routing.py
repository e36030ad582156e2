"""Whether the inputs make one stream, or a folder of outputs."""

import sys
from collections.abc import Sequence
from pathlib import Path

from ..storage.files import protect, writing
from . import paths
from .folders import parse_each
from .jobs import Job, forget_pipeline, parse_files, pipeline
from .processes import batch_map
from .progress import reading_bar


def parse_inputs(
    job: Job,
    inputs: Sequence[Path],
    output: Path | None,
    *,
    processes: int = 1,
    scheduler: str | None = None,
    overwrite: bool = False,
) -> str | None:
    """Returns a summary, for a folder."""
    job.check(processes)
    forget_pipeline()
    many = len(inputs) > 1 or any(path.is_dir() for path in inputs)
    # An earlier run's folder may be inside the input.
    files = paths.find_files(inputs, output if output and output.is_dir() else None)
    if (
        output
        and inputs
        and (output.is_dir() or (many and not paths.format_of(output)))
    ):
        if any(path.resolve() == output.resolve() for path in inputs):
            raise ValueError(f"{output} is the input. Name another for the output.")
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
    sources: list[Path | None] = [*files] or [None]
    protect(sources, output)
    pipeline(job)
    shares_screen = output is None and sys.stdout.isatty()
    with (
        reading_bar(sources, disable=shares_screen) as bar,
        batch_map(processes) as spread,
        writing(output) as file,
    ):
        file.writelines(parse_files(job, sources, bar.update, spread))
    return None
