"""Writing so that a stopped run leaves no half of a file."""

import gzip
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

_UNFINISHED = ".unfinished"


def plain_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a path to write, which takes the place of `path` if all goes well."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        yield path  # a device or a pipe
        return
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
def writing(path: Path | None) -> Iterator[IO[bytes] | gzip.GzipFile]:
    """A file that is `replacing` the one at `path`, or standard output."""
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with replacing(path) as new, new.open("wb") as file:
            if path == plain_name(path):
                yield file
            else:
                with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                    yield packed


def protect(sources: Iterable[Path | None], *outputs: Path | None) -> None:
    """None is standard input."""
    taken = {_identity(path): path for path in outputs if path and path.is_file()}
    for source in sources if taken else ():
        if output := taken.get(_identity(source)):
            raise ValueError(f"{output} is the input. Name another for the output.")


def _identity(path: Path | None) -> tuple[int, int] | None:
    try:
        status = path.stat() if path else os.fstat(0)
    except OSError:  # it is reported when it is read
        return None
    return status.st_dev, status.st_ino
