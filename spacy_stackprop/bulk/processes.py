"""Worker processes on this machine."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

from thinc.compat import has_torch, torch

# A forked worker shares the loaded model and its compiled code. Any other has to
# import and load them all again. Only Linux forks safely.
_CONTEXT = multiprocessing.get_context("fork" if sys.platform == "linux" else None)


@contextmanager
def batch_map(processes: int) -> Iterator[Callable[..., Any]]:
    """A lazy `map` on this many processes."""
    if processes == 1:
        yield map
    else:
        with process_pool(processes) as pool:
            yield partial(pool.map, buffersize=2 * processes)


@contextmanager
def process_pool(processes: int) -> Iterator[ProcessPoolExecutor]:
    # Or else the workers' collectors would touch, and so copy, every object.
    gc.freeze()
    pool = ProcessPoolExecutor(processes, _CONTEXT, _start_worker)
    try:
        yield pool
    except BaseException as error:
        pool.kill_workers()
        if isinstance(error, BrokenExecutor):
            raise OSError("A worker process was killed. Is memory short?") from None
        raise
    finally:
        pool.shutdown(cancel_futures=True)
        gc.unfreeze()


def _start_worker() -> None:
    """The parent alone answers an interrupt, and a worker does not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if has_torch:  # its threads do not survive a fork
        torch.set_num_threads(1)

    def follow(parent: Any) -> None:
        parent.join()
        os._exit(1)

    parent = multiprocessing.parent_process()
    threading.Thread(target=follow, args=(parent,), daemon=True).start()
