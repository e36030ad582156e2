"""Sharing the networks' work among threads. Only the caller's touches a Doc.

No thread is alive while the caller has a result. So the caller may fork, open a memory
zone, change the model or stop reading, just as with one thread.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import islice

from ..data.analysis import Analysis
from ..inference.analyse import PendingAnalysis, Step

# Threads idle at each end of a round, which has this many batches for each.
_ROUND = 4

# Gives an Analysis, or raises what went wrong with it.
type Outcome = Callable[[], Analysis]


def checked_threads(value: int) -> int:
    if type(value) is not int or value < 1:
        raise ValueError(f"threads must be a whole number from 1, not {value!r}.")
    return value


def analyse_all[Docs](
    start: Callable[[Docs], PendingAnalysis], batches: Iterable[Docs], threads: int
) -> Iterator[tuple[Docs, Outcome]]:
    """The calling thread reads and starts a round of batches, and then joins in."""
    batches, size = iter(batches), _ROUND * threads
    while True:
        shares: list[tuple[Docs, _Share]] = []
        failure = None
        with _helpers(threads - 1) as pool:
            try:
                for docs in islice(batches, size):
                    shares.append((docs, _Share(partial(start, docs), pool)))
            except Exception as error:
                failure = error  # of the input, so it waits for what came before
            for _, share in shares:
                share.join_in()
        yield from ((docs, share.outcome) for docs, share in shares)
        if failure:
            raise failure
        if len(shares) < size:
            return


@contextmanager
def _helpers(count: int) -> Iterator[ThreadPoolExecutor]:
    pool = ThreadPoolExecutor(count, "stackprop")
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


class _Share:
    """One batch, whose steps go to whichever thread is free."""

    def __init__(
        self, start: Callable[[], PendingAnalysis], pool: ThreadPoolExecutor
    ) -> None:
        self._errors: list[Exception] = []
        self._steps: deque[Step] = deque()
        try:
            self._pending = start()
            for step in self._pending.steps():
                self._steps.append(step)
                pool.submit(self._take_step)
        except Exception as error:
            self._errors.append(error)

    def join_in(self) -> None:
        while self._steps:
            self._take_step()

    def outcome(self) -> Analysis:
        if self._errors:
            raise self._errors[0]
        return self._pending.finish()

    def _take_step(self) -> None:
        try:
            step = self._steps.popleft()
        except IndexError:  # other threads took them all
            return
        try:
            step()
        except Exception as error:
            self._errors.append(error)
            self._steps.clear()
