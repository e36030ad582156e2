"""The `stackprop` command, which reads options and calls the rest of the package.

It imports that lazily, so that help is quick.
"""

import logging
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from ..extras import MissingExtraError
from . import building, research, using
lazy from ..bulk.progress import Bar

app = typer.Typer(
    help="Train, use and package stack-propagation parsers for spaCy.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(using.app)
app.add_typer(building.app)
app.add_typer(research.app)


class _Printer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        stream = sys.stdout if record.levelno <= logging.INFO else sys.stderr
        Bar.write(record.getMessage(), stream)  # above any progress bar


@contextmanager
def _printing_messages() -> Iterator[None]:
    log = logging.getLogger("spacy_stackprop")
    before = log.level, log.propagate
    log.addHandler(printer := _Printer())
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        yield
    finally:
        log.removeHandler(printer)
        log.setLevel(before[0])
        log.propagate = before[1]


def main(arguments: list[str] | None = None) -> None:
    # Stop as on an interrupt, so that unfinished files are removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with _printing_messages():
            app(arguments, prog_name="stackprop")
    except BrokenPipeError:
        os._exit(1)  # nothing more can be flushed
    except (ValueError, OSError, MissingExtraError) as error:
        sys.exit(f"Error: {str(error).strip()}")
