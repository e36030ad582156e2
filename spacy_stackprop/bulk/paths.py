"""Which files a command reads, and where each one's output goes."""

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


def name_outputs(files: dict[Path, Path], kind: OutputFormat) -> dict[Path, str]:
    """The same names with a new suffix. Where two would clash, the old one stays."""
    short = {file: plain_name(name).with_suffix("") for file, name in files.items()}
    counts = Counter(str(name).casefold() for name in short.values())
    short |= {f: files[f] for f, n in short.items() if counts[str(n).casefold()] > 1}
    names = {file: f"{name.as_posix()}.{kind}" for file, name in short.items()}
    for name, count in Counter(names.values()).most_common(1):
        if count > 1:
            raise ValueError(f"Two inputs would both be written to {name}.")
    return names


def total_size(sources: Sequence[Path | None]) -> int | None:
    return sum(p.stat().st_size for p in sources if p and p.is_file()) or None
