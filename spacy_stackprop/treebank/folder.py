"""A treebank on disk: its splits, its language and its credits."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..formats.conllu import Sentence
from ..formats.conllx import CONLLX_SUFFIXES, read_any
from ..formats.lines import UTF8
from ..storage.digests import files_digest, text_digest
from ..storage.files import plain_name

SPLITS = "train", "dev", "test"
_SUFFIXES = ".conllu", *CONLLX_SUFFIXES
_SPLIT_NAME = re.compile(
    r"(?<![a-z])(?:(train)(?:ing)?|(dev)(?:elopment)?|(val)(?:id|idation)?|(test))(?![a-z])"
)
_UD_FILE = re.compile(r"([a-z]{2,3})(?:_[a-z0-9]+)?-ud-")
_LICENCE_LINE = re.compile(r"^License:[ \t]*(\S.*)$", re.MULTILINE)


def is_treebank_file(name: str) -> bool:
    lower = name.lower().removesuffix(".gz")
    wanted = lower.endswith(_SUFFIXES) or lower.startswith(("readme", "licen"))
    return wanted and not name.startswith(".")


@dataclass
class Treebank:
    name: str
    files: list[Path]
    encoding: str = UTF8

    @classmethod
    def open(cls, path: Path, encoding: str = UTF8) -> Treebank:
        """A folder of .conllu files, or one file to train on."""
        if path.is_file():
            return cls(plain_name(path).stem, [path], encoding)
        if not path.is_dir():
            raise ValueError(f"There is no treebank at {path}.")
        files = [
            f
            for f in sorted(path.iterdir())
            if f.is_file() and is_treebank_file(f.name)
        ]
        treebank = cls(path.resolve().name, files, encoding)
        if not treebank.data_files:
            raise ValueError(f"{path} holds no .conllu files.")
        return treebank

    @property
    def data_files(self) -> list[Path]:
        return [f for f in self.files if plain_name(f).suffix.lower() in _SUFFIXES]

    def split_files(self, split: str) -> list[Path]:
        """The files whose names say `split`. If no name says any, all are train."""
        named = {file: _split_of(file) for file in self.data_files}
        if not any(named.values()):
            return self.data_files if split == "train" else []
        if unnamed := [file for file, name in named.items() if name is None]:
            raise ValueError(
                f"Cannot tell what {unnamed[0]} is for. Put train, dev or test in its "
                "name, or move it away."
            )
        return [file for file, name in named.items() if name == split]

    def sentences(self, split: str) -> Iterator[Sentence]:
        for file in self.split_files(split):
            yield from read_any(file, self.encoding)

    @property
    def language(self) -> str | None:
        """The code that UD file names begin with."""
        found = _UD_FILE.match(self.data_files[0].name)
        return found[1] if found else None

    def digest(self) -> str:
        """Of all that a corpus depends on."""
        names = [file.parts[-2:] for file in map(Path.resolve, self.files)]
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


def _split_of(file: Path) -> str | None:
    names = [
        found[found.lastindex or 0] for found in _SPLIT_NAME.finditer(file.stem.lower())
    ]
    return names[-1].replace("val", "dev") if names else None
