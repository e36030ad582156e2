"""The commands' progress bar."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from .paths import total_size


def progress_bar(title: str, total: int | None, unit: str, **options: Any) -> tqdm:
    """On standard error, and seldom if that is a log."""
    interval = 1 if sys.stderr.isatty() else 20
    return tqdm(
        desc=title,
        total=total,
        unit=unit,
        unit_scale=unit == "B",
        mininterval=interval,
        smoothing=0.05,
        **options,
    )


def reading_bar(sources: Sequence[Path | None], **options: Any) -> tqdm:
    return progress_bar("Parsing", total_size(sources), "B", delay=1, **options)
