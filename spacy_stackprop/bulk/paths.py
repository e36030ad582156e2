"""Which files a command reads, and where each one's output goes."""

import logging
import stat
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..formats.kinds import kind_by_suffix
from ..formats.names import OutputFormat
from ..storage.files import is_own_output, plain_name
from ..storage.folders import written_files

_log = logging.getLogger(__name__)


def find_files(inputs: Iterable[Path], *skip: Path) -> dict[Path, Path]:
    """Each file once, and its name within its folder.

    A folder's hidden files are left out, and so are the folders to `skip`, the file
    that this command is writing, and earlier output unless there is nothing else.
    """
    found: dict[Path, tuple[Path, Path]] = {}
    visited = {path.resolve() for path in skip}
    for path in inputs:
        try:
            is_folder = stat.S_ISDIR(path.stat().st_mode)
        except FileNotFoundError:
            raise ValueError(f"There is no file or folder {path}.") from None
        if not is_folder:
            found.setdefault(path.resolve(), (path, Path(path.name)))
        elif path.resolve() not in visited:
            for file in _inputs_in(path, visited):
                found.setdefault(file.resolve(), (file, file.relative_to(path)))
    return dict(found.values())


def refuse_as_output(inputs: Iterable[Path], *folders: Path) -> None:
    for path in inputs:
        if path.resolve() in (folder.resolve() for folder in folders):
            raise ValueError(f"{path} is the input. Name another for the output.")


def _inputs_in(folder: Path, visited: set[Path]) -> list[Path]:
    ours: set[Path] = set()
    if not (files := list(_walk(folder, folder.resolve(), visited, ours))):
        raise ValueError(f"{folder} holds no files.")
    others = [file for file in files if file not in ours]
    if 0 < len(others) < len(files):
        first = next(file for file in files if file in ours)
        count = len(files) - len(others)
        _log.warning("Earlier output is left out: %s, of %d files.", first, count)
    return others or files


def _walk(
    folder: Path, top: Path, visited: set[Path], ours: set[Path]
) -> Iterator[Path]:
    """It adds to `ours` the files that our commands wrote."""
    visited.add(folder.resolve())
    ours.update(written_files(folder))
    try:
        paths = sorted(path for path in folder.iterdir() if path.name[0] != ".")
    except OSError:
        yield folder  # it is reported when it is read
        return
    for path in paths:
        real = path.resolve()
        # A link may lead to what is found under its own name, or back up.
        is_near = path.is_symlink() and (
            _is_visible(real, top) or top.is_relative_to(real)
        )
        if is_near or real in visited or is_own_output(path):
            continue
        if path.is_dir():
            yield from _walk(path, top, visited, ours)
        elif path.is_file() or not path.exists():
            yield path
        else:
            _log.warning("%s is a pipe or a device, so it is left out.", path)


def _is_visible(path: Path, top: Path) -> bool:
    if not (path.exists() and path.is_relative_to(top)):
        return False
    return not any(part[0] == "." for part in path.relative_to(top).parts)


def format_of(output: Path | None) -> OutputFormat | None:
    """The one that the suffix names."""
    kind = kind_by_suffix(output)
    return OutputFormat.__members__.get(kind.name) if kind else None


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
