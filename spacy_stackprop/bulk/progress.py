"""Progress bars."""

import logging
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from .paths import total_size

_log = logging.getLogger(__name__)


class Bar(tqdm):
    """tqdm would start a thread before workers fork, and a process for its lock."""

    monitor_interval = 0


Bar.set_lock(threading.RLock())


def progress_bar(
    title: str, total: int | None, unit: str, *, disable: bool = False, **options: Any
) -> tqdm:
    """On standard error, and seldom if that is a log. It shows if INFO messages do."""
    return Bar(
        desc=title,
        total=total,
        unit=unit,
        unit_scale=unit == "B",
        mininterval=1 if sys.stderr.isatty() else 20,
        miniters=1,
        smoothing=0.05,
        disable=disable or not _log.isEnabledFor(logging.INFO),
        **options,
    )


def reading_bar(sources: Sequence[Path | None], **options: Any) -> tqdm:
    return progress_bar("Parsing", total_size(sources), "B", delay=1, **options)
