"""Which files a command reads, and where each one's output goes."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..formats.names import OutputFormat
from ..storage.files import plain_name


def find_files(inputs: Iterable[Path], *skip: Path | None) -> dict[Path, Path]:
    """Each file, and its name within its folder. Folders' hidden files are left out."""
    found: dict[Path, Path] = {}
    for path in inputs:
        if path.is_dir():
            files = list(_walk(path, {p.resolve() for p in skip if p}))
            if not files:
                raise ValueError(f"{path} holds no files.")
            found |= {file: file.relative_to(path) for file in files}
        elif path.exists():
            found[path] = Path(path.name)
        else:
            raise ValueError(f"There is no file or folder {path}.")
    return found


def _walk(folder: Path, skip: set[Path]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.resolve() in skip:
            continue
        if not path.is_dir():
            yield path
        elif not folder.resolve().is_relative_to(path.resolve()):  # a link back up
            yield from _walk(path, skip)


def format_of(output: Path | None) -> OutputFormat | None:
    """The one that the suffix names."""
    suffix = plain_name(output).suffix.lower()[1:] if output else ""
    return OutputFormat.__members__.get("html" if suffix == "htm" else suffix)


def name_outputs(
    files: dict[Path, Path], folder: Path, kind: OutputFormat
) -> dict[Path, Path]:
    """The same names with a new suffix. Where two would clash, the old one stays."""
    short = {file: plain_name(name).with_suffix("") for file, name in files.items()}
    counts = Counter(str(name).casefold() for name in short.values())
    outputs = {
        file: folder
        / f"{name if counts[str(name).casefold()] == 1 else files[file]}.{kind}"
        for file, name in short.items()
    }
    for output, count in Counter(outputs.values()).most_common(1):
        if count > 1:
            raise ValueError(f"Two inputs would both be written to {output}.")
    return outputs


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


def total_size(sources: Sequence[Path | None]) -> int | None:
    return sum(p.stat().st_size for p in sources if p and p.is_file()) or None


def digest(paths: Iterable[Path]) -> str:
    """Of the contents of these files, and of the files in these folders."""
    total = hashlib.sha256()
    for path in find_files(paths):
        with path.open("rb") as file:
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]
