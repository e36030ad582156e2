"""A file's lines of text."""

import codecs
import io
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any
lazy from compression.lzma import LZMAError
lazy from compression.zstd import ZstdError

lazy import puremagic

from ..storage.files import COMPRESSIONS, compression_of

UTF8 = "UTF-8"
# In characters. Only plain text may have longer lines.
MAX_LINE = 5_000_000
ZLIB_START = b"x\x9c"
_HEAD = 4096
_WORDS = re.compile(rb"[\w :]+")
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
    number, told, untold = 1, 0, 0
    with _opened(path) as (raw, data):
        start = data.peek(_HEAD)[:_HEAD]
        if start.startswith(codecs.BOM_UTF8) and not _codec(encoding).startswith(
            "utf-8"
        ):
            raise ValueError(
                f"{name_of(path)} begins with the mark of UTF-8, so it is not "
                f"{encoding}. Leave out --encoding for it."
            )
        text = io.TextIOWrapper(data, _codec(encoding), "surrogateescape")
        try:
            for line in iter(partial(text.readline, MAX_LINE + 1), ""):
                if "\0" in line:  # as UTF-16 has when it is read as UTF-8
                    raise _not_text(path, number, encoding, start, "with a NUL in it, ")
                if not line.isascii() and _NOT_TEXT.search(line):
                    raise _not_text(path, number, encoding, start)
                number += line.endswith("\n")
                untold += len(line)
                if progress and untold > 2**15:
                    place = raw.tell() if raw.seekable() else told + untold
                    progress(place - told)
                    told, untold = place, 0
                # Files that were joined have a byte-order mark inside.
                yield line.lstrip("\ufeff")
        except UnicodeError:
            raise _not_text(path, number, encoding, start) from None
        if progress and raw.seekable():
            progress(raw.tell() - told)


def read_start(path: Path) -> bytes:
    with _opened(path) as (_, data):
        return data.read(_HEAD)


@contextmanager
def _opened(path: Path | None) -> Iterator[tuple[Any, Any]]:
    """The file, and what is in it. Its first bytes or its suffix name a compression."""
    source = path or sys.stdin.fileno()
    with open(source, "rb", closefd=path is not None) as raw:
        found = (c for c in COMPRESSIONS.values() if re.match(c.start, raw.peek(16)))
        if (compression := next(found, compression_of(path))) is None:
            yield raw, raw
            return
        try:
            yield raw, compression.open(raw, "rb")
        except (EOFError, OSError, zlib.error, LZMAError, ZstdError) as error:
            raise ValueError(
                f"{name_of(path)} is not a whole {compression.name} file: {error}"
            ) from None


def _not_text(
    path: Path | None, line: int, encoding: str, start: bytes, sign: str = ""
) -> ValueError:
    if kind := binary_kind(start):
        return ValueError(
            f"{name_of(path)} is not text, but {kind}. Save its text as a plain file."
        )
    cause = f"{sign}this is not {encoding} text. Name its encoding with --encoding"
    return line_error(name_of(path), line, cause)


def binary_kind(start: bytes) -> str | None:
    """What a file with these first bytes is, if it is known to be no text."""
    if start.startswith(ZLIB_START):
        return "zlib data, such as a .spacy file"
    with suppress(puremagic.PureError, ValueError):
        for found in puremagic.magic_string(start):
            mark = found.byte_match
            # Text may begin with the same letters.
            is_sure = len(mark) > 2 and (
                start.count(0) > 8 or not _WORDS.fullmatch(mark)
            )
            if is_sure and "text" not in f"{found.mime_type} {found.name}".lower():
                return f"of the type '{found.name}'"
    return None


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
