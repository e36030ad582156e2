"""Compressed files, and writing so that a stopped run leaves no half of a file."""

import gzip
import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

_UNFINISHED = ".unfinished"
_DESCRIPTOR = re.compile(r"/(dev|proc/\w+)/fd/\d+")


class Compression(NamedTuple):
    name: str  # of its module in the standard library
    start: bytes  # a pattern for a file's first bytes

    def open(self, file: IO[bytes], mode: Literal["rb", "wb"]) -> Any:
        if (self.name, mode) == ("gzip", "wb"):  # with no name and no time in it
            return gzip.GzipFile("", mode, 6, file, mtime=0)
        return import_module(f"compression.{self.name}").open(file, mode)


COMPRESSIONS = {
    ".gz": Compression("gzip", rb"\x1f\x8b"),
    ".bz2": Compression("bz2", rb"BZh[1-9](1AY&SY|\x17rE8P)"),
    ".xz": Compression("lzma", rb"\xfd7zXZ\0"),
    ".zst": Compression("zstd", rb"\x28\xb5\x2f\xfd|[P-_]\x2a\x4d\x18"),
}


def compression_of(path: Path | None) -> Compression | None:
    """The one that the suffix names."""
    return COMPRESSIONS.get(path.suffix.lower()) if path else None


def plain_name(path: Path) -> Path:
    return path.with_suffix("") if compression_of(path) else path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a path to write, which takes the place of `path` if all goes well."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(
        tempfile.mkdtemp(_UNFINISHED, f".{path.name[:50]}.", dir=path.parent)
    )
    try:
        yield (new := scratch / "new")
        if path.is_file():
            shutil.copymode(path, new)
        new.replace(path)
    finally:
        shutil.rmtree(scratch)


@contextmanager
def writing(path: Path | None) -> Iterator[IO[bytes]]:
    """A file that is `replacing` the one at `path`, or standard output."""
    with ExitStack() as stack:
        if path is None:
            file: IO[bytes] = sys.stdout.buffer
        elif is_stream(path):
            file = stack.enter_context(path.open("ab"))
        else:
            file = stack.enter_context(stack.enter_context(replacing(path)).open("wb"))
        if compression := compression_of(path):
            file = stack.enter_context(compression.open(file, "wb"))
        yield file
        file.flush()


def is_stream(path: Path) -> bool:
    """A device, a pipe or an open descriptor, which is added to and not replaced."""
    if _DESCRIPTOR.fullmatch(path.absolute().as_posix()) or is_own_output(path):
        return True
    return path.exists() and not (path.is_file() or path.is_dir())


def is_own_output(path: Path) -> bool:
    """Whether standard output or standard error goes to this file."""
    return (identity := _identity(path)) is not None and identity in map(
        _identity, (1, 2)
    )


def protect(sources: Iterable[Path | None], *outputs: Path | None) -> None:
    """Refuse to write to an input. None is standard input, or standard output."""
    taken = {_identity(path or 1) for path in outputs} - {None}
    for source in sources if taken else ():
        if _identity(source or 0) in taken:
            raise ValueError(
                f"{source or 'That file'} is the input. Name another for the output."
            )


def _identity(file: Path | int) -> tuple[int, int] | None:
    """Of a regular file."""
    try:
        status = os.stat(file)  # noqa: PTH116 (it may be a descriptor)
    except OSError:  # it is reported when it is read
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
