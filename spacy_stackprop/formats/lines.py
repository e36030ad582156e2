"""A file's lines of text."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from ..storage.files import plain_name

UTF8 = "UTF-8"
# In characters. Only plain text may have longer lines.
MAX_LINE = 5_000_000
# What bytes that are not text turn into.
_NOT_TEXT = re.compile("[\ud800-\udfff]")


def name_of(path: Path | None) -> str:
    return str(path or "The input")


def line_error(source: str, line: int, cause: str) -> ValueError:
    return ValueError(f"{source}, line {line}: {cause}")


def read_lines(
    path: Path | None,
    encoding: str = UTF8,
    progress: Callable[[int], Any] | None = None,
) -> Iterator[str]:
    """The lines of a file or of standard input, with overlong ones in parts.

    `progress` is told of the file's bytes as they are read.
    """
    advice = f"this is not {encoding} text. Name its encoding with --encoding"
    number, told, untold = 1, 0, 0
    with ExitStack() as stack:
        source = path or sys.stdin.fileno()
        raw = stack.enter_context(open(source, "rb", closefd=path is not None))
        data: Any = gzip.open(raw) if path and path != plain_name(path) else raw  # noqa: SIM115
        text = io.TextIOWrapper(data, _codec(encoding), "surrogateescape")
        try:
            for line in iter(partial(text.readline, MAX_LINE + 1), ""):
                if "\0" in line:  # as UTF-16 has when it is read as UTF-8
                    raise line_error(
                        name_of(path), number, f"with a NUL in it, {advice}"
                    )
                if not line.isascii() and _NOT_TEXT.search(line):
                    raise line_error(name_of(path), number, advice)
                number += line.endswith("\n")
                untold += len(line)
                if progress and untold > 2**15:
                    place = raw.tell() if raw.seekable() else told + untold
                    progress(place - told)
                    told, untold = place, 0
                # Files that were joined have a byte-order mark inside.
                yield line.lstrip("\ufeff")
        except UnicodeError:
            raise line_error(name_of(path), number, advice) from None
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise ValueError(f"{path} is not a whole gzip file: {error}") from None
        if progress and raw.seekable():
            progress(raw.tell() - told)


def _codec(encoding: str) -> str:
    try:
        "".encode(encoding)
        return codecs.lookup(encoding).name
    except LookupError:
        raise ValueError(f"--encoding '{encoding}' is not a known encoding.") from None


def numbered(lines: Iterable[str], source: str) -> Iterator[tuple[int, str]]:
    """For a format that needs its lines whole."""
    for number, line in enumerate(lines, 1):
        if len(line) >= MAX_LINE:
            cause = f"the line is past the limit of {MAX_LINE:,} characters"
            raise line_error(source, number, cause)
        yield number, line
