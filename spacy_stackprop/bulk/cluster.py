"""Running a function on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence

lazy import distributed

from ..extras import require


def on_cluster[Task](
    function: Callable[[Task], str | None], tasks: Sequence[Task], scheduler: str
) -> Iterator[tuple[Task, str | None]]:
    """Each task as it is finished, and any problem that it had."""
    require("distributed", "--scheduler")
    with distributed.Client(scheduler) as client:
        futures = client.map(function, tasks, pure=False)
        by_key = {future.key: task for future, task in zip(futures, tasks, strict=True)}
        # Dask runs a task again if its worker dies, or if its result is lost.
        waiting = distributed.as_completed(futures)
        del futures
        for future in waiting:
            try:
                problem = future.result()
            except distributed.KilledWorker:
                problem = f"Each worker that took {by_key[future.key]} died."
            yield by_key[future.key], problem
