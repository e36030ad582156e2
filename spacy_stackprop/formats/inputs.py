"""Each input format as a stream of records, which become Docs."""

import json
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ..storage.files import plain_name
from . import conllu
from .conllu import Sentence
from .lines import line_error, name_of, numbered
from .names import InputFormat
from .text import paragraphs

NEW_PARAGRAPH = "# newpar"
_BY_SUFFIX = {
    ".conllu": InputFormat.conllu,
    ".jsonl": InputFormat.jsonl,
    ".ndjson": InputFormat.jsonl,
}
_MAX_COMMENTS = 1000  # lines to look past for the first line of data


class Record(NamedTuple):
    """Text, or a sentence's tokens, or a sentence of CoNLL-U."""

    content: str | list[str] | Sentence
    comments: tuple[str, ...] = ()  # for its first sentence
    is_sentence: bool = False
    runs_on: bool = False  # into the next record

    @property
    def size(self) -> int:
        """Roughly, in words."""
        if isinstance(self.content, str):
            return len(self.content) // 5 + 1
        return len(
            self.content if isinstance(self.content, list) else self.content.rows
        )


def new_document(name: object = None) -> str:
    name = " ".join(str(name).split()) if name is not None else ""
    name = _composed(name.encode(errors="replace").decode())
    return f"# newdoc id = {name}" if name else "# newdoc"


def read_records(
    path: Path | None,
    lines: Iterator[str],
    kind: InputFormat = InputFormat.auto,
    text_key: str = "text",
) -> Iterator[Record]:
    source = name_of(path)
    if kind == InputFormat.auto:
        kind, lines = _find_format(path, lines)
    if kind == InputFormat.conllu:
        yield from map(Record, conllu.read(lines, source))
    elif kind == InputFormat.jsonl:
        yield from _json_records(lines, source, text_key)
    elif kind == InputFormat.text:
        for text, begins, ends in paragraphs(lines, source):
            yield Record(_composed(text), (NEW_PARAGRAPH,) * begins, runs_on=not ends)
    else:
        yield from _line_records(lines, source, kind == InputFormat.tokens)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)  # as CoNLL-U requires


def _find_format(
    path: Path | None, lines: Iterator[str]
) -> tuple[InputFormat, Iterator[str]]:
    if path and (kind := _BY_SUFFIX.get(plain_name(path).suffix.lower())):
        return kind, lines
    seen = []
    for line in lines:
        seen.append(line)
        if (line.strip() and not line.startswith("#")) or len(seen) > _MAX_COMMENTS:
            break
    is_conllu = seen and conllu.is_row(seen[-1])
    return InputFormat.conllu if is_conllu else InputFormat.text, chain(seen, lines)


def _line_records(lines: Iterable[str], source: str, split: bool) -> Iterator[Record]:
    begins = True
    for _, line in numbered(lines, source):
        if line := _composed(line.strip()):
            content: str | list[str] = line
            if split:
                fields = line.split("\t" if "\t" in line else None)
                content = [field.strip() for field in fields if field.strip()]
            yield Record(content, (NEW_PARAGRAPH,) * begins, is_sentence=True)
        begins = not line


def _json_records(lines: Iterable[str], source: str, key: str) -> Iterator[Record]:
    for number, line in numbered(lines, source):
        if not line.strip():
            continue
        try:
            item = json.loads(line)
            text = item.get(key) if isinstance(item, dict) else None
            if not isinstance(text, str):
                raise ValueError(f"it has no string under '{key}'. See --text-key")
            text.encode()  # an escape may be half of a character
        except (ValueError, RecursionError) as error:
            cause = f"this is not a JSON object with text: {error}"
            raise line_error(source, number, cause) from None
        yield Record(_composed(text), (new_document(item.get("id")),))
