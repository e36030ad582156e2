"""What kind of file something is, by its start and by its suffix."""

import json
import os
import re
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

from ..storage.files import is_stream, plain_name
from .conllu import is_header, is_row
from .lines import ZLIB_START, binary_kind, read_start


class Kind(StrEnum):
    conllu = "CoNLL-U"
    jsonl = "JSON Lines"
    json = "JSON"
    html = "HTML"
    xml = "XML"
    rtf = "RTF"
    pdf = "PDF"
    table = "a table"
    spacy = "a DocBin"
    config = "a config"
    other = "another format"


_SUFFIXES = {
    f".{suffix}": kind
    for kind, suffixes in {
        Kind.conllu: "conllu conllup conll conllx",
        Kind.jsonl: "jsonl ndjson",
        Kind.json: "json ipynb",
        Kind.html: "html htm xhtml",
        Kind.xml: "xml tei svg",
        Kind.rtf: "rtf",
        Kind.pdf: "pdf",
        Kind.table: "csv tsv xls xlsx ods parquet",
        Kind.spacy: "spacy",
        Kind.config: "cfg",
        Kind.other: "doc docx odt epub png jpg jpeg gif zip tar whl pkl vrt",
    }.items()
    for suffix in suffixes.split()
}
_STRING = r'"(?:[^"\\\n]|\\.)*"'
# A comment or a Markdown fence, for which the reader of JSON Lines has a message.
_AROUND_JSON = re.compile(r"\s*((#|//|```).*)?")
_HTML_TAGS = "html|head|body|meta|title|div|p|h1|table|article|section"
_STARTS = {
    Kind.json: rf"[\[\s]*\{{\s*{_STRING}\s*:|\[[\[\s]*{_STRING}\s*(,\s*\"|\]\s*(,|\Z))",
    Kind.html: rf"(?is)(?><!--.*?-->\s*)*<(!doctype\s+html|{_HTML_TAGS})[\s>]",
    Kind.xml: r"<\?xml\s|<!DOCTYPE\s|<(\w[\w:.-]*)\s[^<>]*xmlns",
    Kind.rtf: r"\{\\rtf",
    Kind.pdf: r"%PDF-\d",
    Kind.config: r"(#.*\n\s*)*\[(paths|system|nlp|components)\]\n",
}


def kind_by_suffix(path: Path | None) -> Kind | None:
    return _SUFFIXES.get(plain_name(path).suffix.lower()) if path else None


def kind_of_text(start: str) -> Kind | None:
    """None for anything that may be plain text."""
    lines = (start := start.lstrip()).split("\n")
    for line in filter(str.strip, lines):
        if is_row(line) or is_header(line):
            return Kind.conllu
        if not line.startswith("#"):
            break
    data = next((line for line in lines if not _AROUND_JSON.fullmatch(line)), "")
    with suppress(ValueError, RecursionError):
        if data.lstrip().startswith("{") and json.loads(data):
            return Kind.jsonl
    return next((kind for kind, form in _STARTS.items() if re.match(form, start)), None)


def check_output(path: Path | None, kind: Kind) -> None:
    """Refuse a name that would lie, and a file that is plainly of another kind."""
    if path is None or is_stream(path):
        return
    if path.is_dir():
        raise ValueError(f"{path} is a folder. Name a file.")
    if (named := kind_by_suffix(path)) not in (None, kind):
        raise ValueError(
            f"The suffix of {path} says {named}, and this output is {kind}. Name "
            "another file."
        )
    if not path.exists():
        return
    if not os.access(path, os.W_OK):
        raise ValueError(f"{path} is read-only, so it stays. Name another file.")
    if path.stat().st_size and (found := _kind_of_file(path) or named) != kind:
        raise ValueError(
            f"{path} holds {found or 'something else'}, and this output is {kind}, so "
            "it stays. Name another file."
        )


def _kind_of_file(path: Path) -> Kind | None:
    try:
        start = read_start(path)
    except ValueError:  # it is not compressed as its name says
        return Kind.other
    if start.startswith(ZLIB_START):
        return Kind.spacy
    found = kind_of_text(start.decode("utf-8-sig", "replace").replace("\r", ""))
    return found or (Kind.other if b"\0" in start and binary_kind(start) else None)
