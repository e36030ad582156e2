"""Digests, by which a result is known to come from the same things as before."""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent.parent


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:24]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_digest(paths: Iterable[Path]) -> str:
    """Of the contents of these files, and of the visible files in these folders."""
    digests = (file_digest(file) for path in paths for file in _files(path))
    return hashlib.sha256(bytes.fromhex("".join(digests))).hexdigest()


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    inner = sorted(p for p in path.iterdir() if not p.name.startswith("."))
    return [file for entry in inner for file in _files(entry)]


@cache
def code_digest() -> str:
    """Of this package's sources, as they were at the first call."""
    sources = sorted(PACKAGE.rglob("[!.]*.py"))
    names = [path.relative_to(PACKAGE).as_posix() for path in sources]
    return text_digest(repr((names, files_digest(sources))))
