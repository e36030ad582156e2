"""The commands' progress bar."""

import sys
from typing import Any

from tqdm import tqdm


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
