"""What kind of file something is, by its start and by its suffix."""

import json
import os
import re
from contextlib import suppress
from enum import StrEnum
from mimetypes import MimeTypes
from pathlib import Path

from ..storage.files import is_stream, plain_name
from .conllu import is_header, is_row
from .lines import ZLIB_START, binary_kind, read_start


class Kind(StrEnum):
    conllu = "CoNLL-U"
    jsonl = "JSON Lines"
    json = "JSON"
    html = "HTML"
    xml = "XML or HTML"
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
        Kind.other: "doc docx odt epub png jpg jpeg gif zip tar whl pkl 7z lzma lz4",
    }.items()
    for suffix in suffixes.split()
}
_STRING = r'"(?:[^"\\\n]|\\.)*"'
# A comment or a Markdown fence, for which the reader of JSON Lines has a message.
_AROUND_JSON = re.compile(r"\s*((#|//|```).*)?")
_STARTS = {
    Kind.json: rf"[\[\s]*+\{{\s*{_STRING}\s*:|\[[\[\s]*+({_STRING}[\s,\[\]]++)++\Z",
    Kind.html: r"(?is)(?><!--.*?-->\s*)*<(!doctype\s+html|html|head|body|meta)[\s>]",
    Kind.xml: r"<\?xml\s|<!DOCTYPE\s|(?s:<[a-zA-Z][^<>]*>.*</\w+>)",
    Kind.other: r"%!PS|(%.*\n\s*)*\\documentclass",
    # Too few columns, of which the reader will say so.
    Kind.conllu: r"1(\t[^\t\n]+){2,}\n2(\t[^\t\n]+){2,}\n",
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
        if data.lstrip().startswith("{") and json.loads(data) is not None:
            return Kind.jsonl
    return next((kind for kind, form in _STARTS.items() if re.match(form, start)), None)


def check_output(path: Path | None, kind: Kind, begins: str = "") -> None:
    """Refuse a name that would lie, and a file that is plainly of another kind.

    `begins` is a pattern for how such an output begins, if its kind says too little.
    """
    if path is None or is_stream(path):
        return
    if path.is_dir():
        raise ValueError(f"{path} is a folder. Name a file.")
    media, packing = MimeTypes().guess_file_type(plain_name(path))
    is_other = packing or media not in (None, "text/plain")
    named = kind_by_suffix(path) or (Kind.other if is_other else None)
    if named not in (None, kind):
        raise ValueError(
            f"The suffix of {path} says {named}, and this output is {kind}. Name "
            "another file."
        )
    if not path.exists():
        return
    if not os.access(path, os.W_OK):
        raise ValueError(f"{path} is read-only, so it stays. Name another file.")
    if (found := _held_by(path, kind if named else None, begins)) not in (kind, ""):
        raise ValueError(
            f"{path} holds {found}, and this output is {kind}, so it stays. Name "
            "another file."
        )


def _held_by(path: Path, named: Kind | None, begins: str) -> str:
    """Its kind, or "" if it holds nothing."""
    try:
        start = read_start(path)
    except ValueError:  # it is not compressed as its name says
        return "something else" if path.stat().st_size else ""
    if start.startswith(ZLIB_START):
        return Kind.spacy
    text = start.decode("utf-8-sig", "replace").replace("\r", "").strip()
    found = kind_of_text(text) or (b"\0" in start and binary_kind(start) and Kind.other)
    if found and re.match(begins, text):
        return found
    # A few words say nothing against the suffix.
    is_slight = not found and "\n" not in text and len(text.split()) < 5
    if not text or (named and is_slight):
        return ""
    return found if found and found != Kind.json else "something else"
