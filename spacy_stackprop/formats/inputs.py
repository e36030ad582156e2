"""Each input format as a stream of records."""

import json
import logging
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from . import conllu
from .conllu import Sentence
from .kinds import Kind, kind_by_suffix, kind_of_text
from .lines import line_error, name_of, numbered
from .names import InputFormat
from .text import paragraphs

NEW_PARAGRAPH = "# newpar"
_READABLE = {Kind.conllu: InputFormat.conllu, Kind.jsonl: InputFormat.jsonl}
_ADVICE = {
    Kind.json: "Write it as JSON Lines, with one object a line",
    Kind.table: "Write its texts as JSON Lines, or as plain files",
}
_MAX_KEYLESS = 1000  # records to look past for the first with a text
_MAX_COMMENTS = 1000  # lines to look past for the first line of data
_LOOK_AHEAD = 1000  # characters from there, which tell the kind of a file

type OnNote = Callable[[str], Any]

_log = logging.getLogger(__name__)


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
    on_note: OnNote = _log.warning,
) -> Iterator[Record]:
    source = name_of(path)
    if kind == InputFormat.auto:
        kind, lines = _find_format(path, lines)
    if kind == InputFormat.conllu:
        yield from map(Record, conllu.read(lines, source))
    elif kind == InputFormat.jsonl:
        yield from _json_records(lines, source, text_key, on_note)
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
    seen, size = [], 0
    for line in lines:
        seen.append(line)
        size += len(line) if size or (line.strip() and line[0] != "#") else 0
        if size > _LOOK_AHEAD or len(seen) > _MAX_COMMENTS:
            break
    kind = kind_of_text("".join(seen)) or kind_by_suffix(path)
    if kind == Kind.json and seen[0][0] == "{" and kind_by_suffix(path) == Kind.jsonl:
        kind = Kind.jsonl  # whose reader names the line that is wrong
    if kind is None or not "".join(seen).strip():
        return InputFormat.text, chain(seen, lines)
    if kind not in _READABLE:
        advice = _ADVICE.get(kind, "Save its text as a plain file")
        raise ValueError(
            f"{name_of(path)} is {kind}, which cannot be read. {advice}. If it is "
            "plain text all the same, add --input-format text."
        )
    return _READABLE[kind], chain(seen, lines)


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


def _json_records(
    lines: Iterable[str], source: str, key: str, on_note: OnNote
) -> Iterator[Record]:
    """Some records may lack the key, but not all of the first ones."""
    items = (
        (n, _json_item(line, source, n, key))
        for n, line in numbered(lines, source)
        if line.strip()
    )
    first = []
    for number, item in islice(items, _MAX_KEYLESS):
        first.append((number, item))
        if key in item:
            break
    if first and key not in first[-1][1]:
        cause = f"there is no '{key}', only: {', '.join(first[0][1])}. See --text-key"
        raise line_error(source, first[0][0], cause)
    for number, item in chain(first, items):
        if not (text := item.get(key) or "").strip():
            name = f", with the id {item['id']!r}," if "id" in item else ""
            on_note(f"{source}, line {number}: the record{name} has no text to parse.")
        yield Record(_composed(text), (new_document(item.get("id")),))


def _json_item(line: str, source: str, number: int, key: str) -> dict[str, Any]:
    try:
        item = json.loads(line, parse_constant=lambda _: None)  # NaN, from pandas
        if not isinstance(item, dict) or not isinstance(item.get(key), str | None):
            raise ValueError(f"it has no string under '{key}'. See --text-key")
        # An escape may also be half of a character.
        if b"\0" in (item.get(key) or "").encode():
            raise ValueError("its text has a NUL in it")
    except (ValueError, RecursionError) as error:
        cause = f"this is not a JSON object with text: {error}"
        raise line_error(source, number, cause) from None
    return item
