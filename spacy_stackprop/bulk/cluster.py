"""Running a function on files on a Dask cluster."""

from collections.abc import Callable, Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path


def on_cluster(
    function: Callable[[Path, Path], str | None],
    due: Mapping[Path, Path],
    scheduler: str,
) -> Iterator[tuple[Path, str | None]]:
    """Each input as it is finished, and any problem that it had."""
    if find_spec("distributed") is None:
        raise ValueError(
            "--scheduler needs Dask. Install spacy-stackprop with its extra: [dask]."
        )
    import distributed

    with distributed.Client(scheduler) as client:
        tasks = client.map(function, [*due], [*due.values()], pure=False)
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
