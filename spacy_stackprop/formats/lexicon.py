"""A lexicon: lines of a lemma, a form and a part of speech, as UniMorph has them."""

from collections.abc import Iterator
from pathlib import Path

from spacy.parts_of_speech import IDS as PARTS_OF_SPEECH

from ..data.sources import Entry
from .lines import line_error, numbered, read_lines

_UNIMORPH = {"N": "NOUN", "V": "VERB", "V.PTCP": "VERB", "V.CVB": "VERB"}
_UNIMORPH |= {"V.MSDR": "VERB", "PRO": "PRON"}
_HEADER = ["lemma", "form"]


def read_lexicon(path: Path) -> Iterator[Entry]:
    is_empty = True
    for number, line in numbered(read_lines(path), str(path)):
        fields = [field.strip() for field in line.rstrip().split("\t")]
        names = [field.lower() for field in fields[:2]]
        if not line.strip() or line.startswith("# ") or (is_empty and names == _HEADER):
            continue
        if is_empty and names == _HEADER[::-1]:
            raise line_error(str(path), number, "the lemma must come before the form")
        if len(fields) < 2 or not all(fields[:2]):
            cause = "a lexicon's line has a lemma, a tab and a form"
            raise line_error(str(path), number, cause)
        tags = fields[2].upper().split(";") if fields[2:] and fields[2] else [""]
        found = [_UNIMORPH.get(tag, tag) for tag in tags]
        if not (known := [pos for pos in found if pos in PARTS_OF_SPEECH]):
            cause = f"'{fields[2]}' is no part of speech of UD's or UniMorph's"
            raise line_error(str(path), number, cause)
        is_empty = False
        yield Entry(fields[0], fields[1], known[0])
    if is_empty:
        raise ValueError(f"The lexicon {path} has no entries.")
