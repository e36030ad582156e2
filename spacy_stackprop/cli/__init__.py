"""The `stackprop` command. Commands import what they need, so that help is quick."""

import os
import signal
import sys

import typer

from . import building as commands
from . import research, using

app = typer.Typer(
    help="Train, use and package stack-propagation parsers for spaCy.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(using.app)
app.add_typer(commands.app)
app.add_typer(research.app)


def main() -> None:
    # Stop as on an interrupt, so that unfinished files are removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="stackprop")
    except BrokenPipeError:
        os._exit(1)  # nothing more can be flushed
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {error}")
