"""Reading text, and writing so that a stopped run leaves no half of a file."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


def read_lines(path: Path | None) -> Iterator[str]:
    """The lines of a UTF-8 file, or of standard input."""
    source = path or sys.stdin.fileno()
    try:
        with open(source, encoding="utf-8-sig", closefd=path is not None) as lines:
            yield from lines
    except UnicodeDecodeError:
        name = path or "The input"
        raise ValueError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a path to write, which takes the place of `path` if all goes well."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        yield path  # a device or a pipe
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{path.name}.", dir=path.parent))
    try:
        yield (new := scratch / "new")
        if path.is_dir() and new.is_dir():
            path.rename(scratch / "old")
        new.replace(path)
    finally:
        shutil.rmtree(scratch)


@contextmanager
def writing(path: Path | None) -> Iterator[BinaryIO]:
    """A file that is `replacing` the one at `path`, or standard output."""
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with replacing(path) as new, new.open("wb") as file:
            yield file


@contextmanager
def replacing_folder(path: Path, own_file: str) -> Iterator[Path]:
    """`replacing` for a folder, which must be empty or hold `own_file` from before."""
    if path.exists() and not (path / own_file).exists() and any(path.iterdir()):
        raise ValueError(f"{path} holds other files. Name a new or empty folder.")
    with replacing(path) as new:
        new.mkdir()
        yield new
