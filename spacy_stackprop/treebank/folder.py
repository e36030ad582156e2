"""A treebank on disk: its splits, its language and its credits."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..formats.conllu import Sentence
from ..formats.conllx import CONLLX_SUFFIXES, read_gold
from ..formats.lines import UTF8
from ..storage.digests import file_digest, files_digest, text_digest
from ..storage.files import plain_name
from ..storage.folders import read_record, written_files

SPLITS = "train", "dev", "test"
_SUFFIXES = ".conllu", ".conllup", *CONLLX_SUFFIXES
_SPLIT_NAME = re.compile(
    r"(?<![a-z])(?:(train)(?:ing)?|(dev)(?:elopment)?|(val)(?:id|idation)?|(test))(?![a-z])"
)
_UD_FILE = re.compile(r"([a-z]{2,3})(?:_[a-z0-9]+)?-ud-")
_MODEL_OUTPUT = re.compile(
    r"(?<![a-z])(parsed?|pred(icted|ictions?)?|out(put)?|sys(tem)?)(?=\.)"
)
# UD's repositories keep their working files there.
_UNRELEASED = "not-to-release"
_LICENCE_LINE = re.compile(r"^License:[ \t]*(\S.*)$", re.MULTILINE)


def is_treebank_file(name: str) -> bool:
    lower = plain_name(Path(name)).name.lower()
    wanted = lower.endswith(_SUFFIXES) or lower.startswith(("readme", "licen"))
    return wanted and not name.startswith(".")


@dataclass
class Treebank:
    name: str
    files: list[Path]
    encoding: str = UTF8
    folder: Path | None = None

    @classmethod
    def open(cls, path: Path, encoding: str = UTF8) -> Treebank:
        """A folder of .conllu files, or one file to train on."""
        if path.is_file():
            return cls(plain_name(path).stem, [path], encoding)
        if not path.is_dir():
            raise ValueError(f"There is no treebank at {path}.")
        treebank = cls(path.resolve().name, list(_find_files(path)), encoding, path)
        if not treebank.data_files:
            raise ValueError(f"{path} holds no .conllu files.")
        return treebank

    @property
    def data_files(self) -> list[Path]:
        return list(filter(_is_data, self.files))

    def split_files(self, split: str) -> list[Path]:
        """The files whose names say `split`. If no name says any, all are train."""
        named = {file: self._split_of(file) for file in self.data_files}
        if not any(named.values()):
            return self.data_files if split == "train" else []
        if unnamed := [file for file, name in named.items() if name is None]:
            raise ValueError(
                f"Cannot tell what {unnamed[0]} is for. Put train, dev or test in its "
                "name, or move it away."
            )
        return [file for file, name in named.items() if name == split]

    def sentences(self, split: str) -> Iterator[Sentence]:
        earlier: set[int] = set()
        for file in (files := self.split_files(split)):
            if len(files) > 1 and (found := _MODEL_OUTPUT.search(file.name.lower())):
                raise _not_gold(file, f"says '{found[0]}' in its name")
            if self.folder and split != "train" and _is_unedited_parse(file):
                raise _not_gold(file, "is as `parse` wrote it")
            own = set()
            for sentence in read_gold(file, self.encoding):
                own.add(hash("".join(sentence.text.split())))
                yield sentence
            if 2 * len(own & earlier) > len(own):
                raise _not_gold(file, f"has the sentences of another {split} file")
            earlier |= own

    def _split_of(self, file: Path) -> str | None:
        """By the name of its folder within the treebank, or else by its own."""
        parts = file.relative_to(self.folder or file.parent).parts
        return next(filter(None, map(_split_named, parts)), None)

    @property
    def language(self) -> str | None:
        """The code that UD file names begin with."""
        found = _UD_FILE.match(self.data_files[0].name)
        return found[1] if found else None

    def digest(self) -> str:
        """Of all that a corpus depends on."""
        names = [file.relative_to(self.folder or file.parent) for file in self.files]
        return text_digest(
            repr((self.name, self.encoding, names, files_digest(self.files)))
        )

    def document(self, prefix: str) -> Path | None:
        return next((f for f in self.files if f.name.lower().startswith(prefix)), None)

    @property
    def licence(self) -> str:
        """The licence's name, from the metadata in a UD README."""
        if readme := self.document("readme"):
            text = readme.read_text(encoding="utf-8", errors="replace")
            if found := _LICENCE_LINE.search(text):
                return found[1].strip()
        return "See LICENSE" if self.document("licen") else "Unknown"


def _find_files(folder: Path, in_split: bool = False) -> Iterator[Path]:
    """Its own, and those of folders that are named for a split."""
    paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    yield from (p for p in paths if not p.is_dir() and is_treebank_file(p.name))
    for path in filter(Path.is_dir, paths):
        if path.name != _UNRELEASED and not _is_output(path):
            is_split = in_split or bool(_split_named(path.name))
            files = list(filter(_is_data, _find_files(path, is_split)))
            if files and not is_split:
                raise ValueError(
                    f"Cannot tell if {files[0]} is a part of the treebank. Move it up "
                    "into the treebank's own folder, or out of that."
                )
            yield from files


def _is_output(folder: Path) -> bool:
    names = "corpus.json", "model-best"
    return any(written_files(folder)) or any((folder / n).exists() for n in names)


def _is_unedited_parse(file: Path) -> bool:
    parses = (entry for entry in read_record(file.parent) if entry.command == "parse")
    return file_digest(file) in (entry.files.get(file.name) for entry in parses)


def _is_data(file: Path) -> bool:
    return plain_name(file).suffix.lower() in _SUFFIXES


def _not_gold(file: Path, cause: str) -> ValueError:
    return ValueError(
        f"{file} {cause}, so it seems to be no gold data. Move it out of the treebank."
    )


def _split_named(name: str) -> str | None:
    names = [
        found[found.lastindex or 0] for found in _SPLIT_NAME.finditer(name.lower())
    ]
    return names[-1].replace("val", "dev") if names else None
