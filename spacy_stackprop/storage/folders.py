"""Output folders, in which a command replaces only what it can prove that it wrote.

The proof is a record of each file's digest. An entry goes in before its files take
their places, so a run that is killed leaves nothing of its own unaccounted for. The
entry also says what the files were made from, so that they can be used again.
"""

import json
import logging
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from .digests import file_digest
from .files import replacing

# The names of all that we keep in a folder for ourselves begin so.
OWN_PREFIX = ".stackprop"
_RECORD, _LOCK = f"{OWN_PREFIX}.jsonl", f"{OWN_PREFIX}.lock"
_KEPT, _SCRATCH = f"{OWN_PREFIX}-kept", f"{OWN_PREFIX}-scratch-"
# What version 0.2.0 kept beside parses, with nothing to tell them by.
OLD_RECORD = f"{OWN_PREFIX}.json"
# The name of a result that is the whole folder.
WHOLE = "."

_log = logging.getLogger(__name__)


class Entry(NamedTuple):
    """One result: a file, a folder of files, or only a fact to remember."""

    command: str
    name: str
    files: dict[str, str]  # digests, by path in the folder
    recipe: Any  # all that it was made from, as JSON
    # False for what version 0.2.0 seems to have written. That kept no record, so the
    # user may have changed these files, and a copy is kept of any that is replaced.
    is_proven: bool = True


def read_record(folder: Path) -> Iterator[Entry]:
    with suppress(FileNotFoundError, NotADirectoryError):
        for line in (folder / _RECORD).read_bytes().splitlines():
            # A line may have been cut short, and then proves nothing.
            with suppress(ValueError, TypeError):
                entry = Entry(**json.loads(line))
                paths = map(Path, entry.files)
                if not any(path.anchor or ".." in path.parts for path in paths):
                    yield entry


def written_files(folder: Path) -> Iterator[Path]:
    """Those that our commands wrote in a folder, changed since or not."""
    with suppress(PermissionError):
        for entry in read_record(folder):
            yield from (folder / file for file in entry.files)
        if (folder / OLD_RECORD).exists():
            for suffix in "conllu", "spacy", "html":
                yield from folder.rglob(f"*.{suffix}")


@contextmanager
def claim(path: Path, command: str) -> Iterator[OutputFolder]:
    """No other command can write there meanwhile."""
    is_new = not path.exists()
    if not is_new and not path.is_dir():
        raise ValueError(f"{path} is a file. Name a folder.")
    path.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path / _LOCK).acquire(blocking=False)
    except Timeout:
        raise ValueError(
            f"Another command is writing to {path}. Wait, or name another folder."
        ) from None
    try:
        with lock:
            folder = OutputFolder(path, command)
            try:
                yield folder
            finally:
                folder.tidy()
    finally:
        if is_new:
            with suppress(OSError):  # unless something was written
                path.rmdir()


class OutputFolder:
    def __init__(self, path: Path, command: str) -> None:
        self.path, self.command = path, command
        # A name has several entries only if a run was stopped as it replaced that.
        self._entries: dict[tuple[str, str], list[Entry]] = {}
        for entry in read_record(path):
            self._entries.setdefault((entry.command, entry.name), []).append(entry)
        self._scratch: Path | None = None
        self._numbers = count()

    @property
    def is_new(self) -> bool:
        """Whether this command has no record here."""
        return all(command != self.command for command, _ in self._entries)

    def require_own(self) -> None:
        """For a result that is the whole folder."""
        names = (path.name for path in self.path.iterdir())
        if self.is_new and not all(name.startswith(".") for name in names):
            raise ValueError(
                f"{self.path} holds other files. Name a new or empty folder."
            )

    def inherit(
        self, name: str, files: Iterable[Path], is_proven: bool = False
    ) -> None:
        """Take these for a result of version 0.2.0."""
        digests = {self._name(f): file_digest(f) for f in files if f.is_file()}
        if digests:
            self._record(Entry(self.command, name, digests, None, is_proven))

    def remember(self, name: str, fact: Any) -> None:
        self._settle(self._record(Entry(self.command, name, {}, fact)))

    def has_written(self, name: str) -> bool:
        return bool(self._own(name))

    def intact(self, name: str) -> Entry | None:
        """The result's entry, if its files are as they were written."""
        for entry in reversed(self._own(name)):
            if all(self._digest(file) == d for file, d in entry.files.items()):
                return entry
        return None

    def is_current(self, name: str, recipe: Any) -> bool:
        entry = self.intact(name)
        return entry is not None and entry.recipe == json.loads(
            json.dumps(recipe, default=str)
        )

    def require_replaceable(self, name: str, files: Iterable[str] = ()) -> None:
        """For the result's files so far, and for these."""
        for file in sorted({*files, *self._files(name)}):
            self._proof(name, file, self._digest(file))

    def new_path(self) -> Path:
        """Where to write a result, in any process, until it is committed."""
        if self._scratch is None:
            self._scratch = Path(tempfile.mkdtemp(prefix=_SCRATCH, dir=self.path))
        return self._scratch.absolute() / str(next(self._numbers))

    @contextmanager
    def replacing(
        self, name: str, recipe: Any = None, *, amend: bool = False
    ) -> Iterator[Path]:
        """Gives a path for a file or a folder, which is committed if all goes well."""
        yield (new := self.new_path())
        self.commit(name, new, recipe, amend=amend)

    def commit(self, name: str, new: Path, recipe: Any, *, amend: bool = False) -> None:
        """Put a result in its place. With `amend`, its other files stay in it."""
        found = filter(Path.is_file, sorted(new.rglob("*"))) if new.is_dir() else [new]
        sources = {
            PurePosixPath(name, *f.relative_to(new).parts).as_posix(): f for f in found
        }
        digests = {file: file_digest(source) for file, source in sources.items()}
        kept = self._own(name)[-1].files if amend else {}
        there = {file: self._digest(file) for file in sources}
        changed = [file for file in sources if there[file] != digests[file]]
        old = {f: proof for f in changed if (proof := self._proof(name, f, there[f]))}
        for file in self._files(name) - sources.keys() - kept.keys():
            with suppress(ValueError):  # it has become the user's, and is in no way
                if proof := self._proof(name, file, self._digest(file)):
                    old[file] = proof
        entry = self._record(Entry(self.command, name, kept | digests, recipe))
        for file, proof in old.items():
            if not proof.is_proven:
                self._keep(file)
            if file not in sources:
                (self.path / file).unlink()
        if (self.path / name).exists():
            for file in changed:
                _move(sources[file], self.path / file)
        else:  # a new folder appears whole
            _move(new, self.path / name)
        self._settle(entry)

    def remove(self, name: str) -> None:
        """Those of a result's files that are as they were written."""
        for file in self._files(name):
            with suppress(ValueError):
                if self._proof(name, file, self._digest(file)):
                    (self.path / file).unlink()
        self._entries.pop((self.command, name), None)

    def tidy(self) -> None:
        """Under the lock, any scratch folder is ours or a killed run's."""
        for scratch in self.path.glob(f"{_SCRATCH}*"):
            shutil.rmtree(scratch, ignore_errors=True)
        entries = [e for key in sorted(self._entries) for e in self._entries[key]]
        with suppress(OSError):  # on a full disk, the longer record will do
            if entries:
                with replacing(self.path / _RECORD) as new:
                    new.write_bytes(b"".join(map(_line, entries)))
            (self.path / _LOCK).unlink()

    def _own(self, name: str) -> list[Entry]:
        return self._entries.get((self.command, name), [])

    def _files(self, name: str) -> set[str]:
        return {file for entry in self._own(name) for file in entry.files}

    def _name(self, file: Path) -> str:
        return file.relative_to(self.path).as_posix()

    def _digest(self, file: str) -> str | None:
        """None if nothing is there, and "" if that is not a file."""
        if (path := self.path / file).is_file():
            return file_digest(path)
        return "" if path.exists(follow_symlinks=False) else None

    def _proof(self, name: str, file: str, digest: str | None) -> Entry | None:
        """That a file with this digest is ours, or None if nothing is there."""
        if digest is None:
            return None
        for entry in reversed(self._own(name)):
            if digest and entry.files.get(file) == digest:
                return entry
        cause = f"was not written by `{self.command}`"
        if file in self._files(name):
            cause = f"has changed since `{self.command}` wrote it"
        raise ValueError(
            f"{self.path / file} {cause}, so it stays. Move it away, or name another "
            "folder."
        )

    def _record(self, entry: Entry) -> Entry:
        line = _line(entry)
        with (self.path / _RECORD).open("ab") as record:
            record.write(line)
        entry = Entry(**json.loads(line))
        self._entries.setdefault((entry.command, entry.name), []).append(entry)
        return entry

    def _settle(self, entry: Entry) -> None:
        self._entries[entry.command, entry.name] = [entry]

    def _keep(self, file: str) -> None:
        copies = (self.path / _KEPT / f"{file}{f'.{n}' * bool(n)}" for n in count())
        with replacing(copy := next(c for c in copies if not c.exists())) as new:
            shutil.copy2(self.path / file, new)
        _log.warning("%s has no record, so it was kept as %s.", self.path / file, copy)


def _line(entry: Entry) -> bytes:
    # A line break comes first, in case the last line was cut short.
    return f"\n{json.dumps(entry._asdict(), default=str)}".encode()


def _move(source: Path, target: Path) -> None:
    with replacing(target) as new:
        source.move(new)
