"""Running a function on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence

lazy import distributed

from ..extras import require


def on_cluster[Task, Result](
    function: Callable[[Task], Result], tasks: Sequence[Task], scheduler: str
) -> Iterator[tuple[Task, Result | None]]:
    """Each task as it is finished, and its result unless it killed every worker."""
    require("distributed", "--scheduler")
    with distributed.Client(scheduler) as client:
        futures = client.map(function, tasks, pure=False)
        by_key = {future.key: task for future, task in zip(futures, tasks, strict=True)}
        # Dask runs a task again if its worker dies, or if its result is lost.
        waiting = distributed.as_completed(futures)
        del futures
        for future in waiting:
            try:
                result = future.result()
            except distributed.KilledWorker:
                result = None
            yield by_key[future.key], result
