"""Reading and writing CoNLL-U, for UD 1 and UD 2.

The reader forgives how a file was saved: a byte-order mark, CRLF, and spare or
missing blank lines. It refuses, with file and line, whatever leaves words or trees
in doubt. Empty nodes are dropped.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from conllu.parser import parse_dict_value

from ..files import read_lines

BLANK = "_"
# With CONJ, which is UD 1's.
UPOS = {
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "CONJ", "DET", "INTJ", "NOUN"),
    *("NUM", "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
}
_NUMBER = r"[1-9][0-9]{0,8}"
_ID = re.compile(rf"({_NUMBER})(?:-({_NUMBER}))?|(?:0|{_NUMBER})\.{_NUMBER}")


class Row(NamedTuple):
    """A word or a multiword range, with its fields as they are written."""

    id: str
    form: str
    lemma: str = BLANK
    upos: str = BLANK
    xpos: str = BLANK
    feats: str = BLANK
    head: str = BLANK
    deprel: str = BLANK
    deps: str = BLANK
    misc: str = BLANK

    @property
    def is_word(self) -> bool:
        return "-" not in self.id

    @property
    def space_after(self) -> bool:
        if "SpaceAfter" not in self.misc:
            return True
        return (parse_dict_value(self.misc) or {}).get("SpaceAfter") != "No"


@dataclass
class Sentence:
    comments: list[str] = field(default_factory=list)  # whole lines
    rows: list[Row] = field(default_factory=list)
    # Where it was read: the file's name, and each word's line.
    source: str = ""
    lines: list[int] = field(default_factory=list)

    @property
    def words(self) -> list[Row]:
        return [row for row in self.rows if row.is_word]

    def error(self, word: int, cause: str) -> ValueError:
        return _error(self.source, self.lines[word], cause)

    def __str__(self) -> str:
        return "\n".join([*self.comments, *map("\t".join, self.rows), "", ""])


def read_file(path: Path) -> Iterator[Sentence]:
    yield from read(read_lines(path), str(path))


def read(lines: Iterable[str], source: str) -> Iterator[Sentence]:
    """The sentences, with their ids checked. Their annotation is not looked at."""
    sentence = Sentence(source=source)
    range_end = range_line = 0
    for number, line in enumerate(chain(lines, [""]), 1):
        # Files that were joined have a byte-order mark inside.
        line = line.lstrip("\ufeff").rstrip("\r\n\t ")
        has_fields = bool(line.strip()) and not line.startswith("#")
        if sentence.rows and (not has_fields or _starts_again(line, sentence)):
            if range_end > len(sentence.lines):
                raise _error(source, range_line, "the range runs past the last word")
            yield sentence
            sentence, range_end = Sentence(source=source), 0
        if not has_fields:
            if line.strip():
                sentence.comments.append(line)
            continue
        row = _parse_row(line, source, number)
        if (found := _ID.fullmatch(row.id)) is None:
            raise _error(source, number, f"'{row.id}' is not a word id or a range")
        if found[1] is None:
            continue
        expected = len(sentence.lines) + 1
        if int(found[1]) != expected:
            hint = ", or a blank line or comment splits the sentence" * (expected == 1)
            raise _error(source, number, f"id {row.id} where {expected} is due{hint}")
        if found[2] is None:
            sentence.lines.append(number)
        elif range_end >= expected or int(found[2]) < expected:
            raise _error(source, number, f"the range {row.id} overlaps or is reversed")
        else:
            range_end, range_line = int(found[2]), number
        sentence.rows.append(row)


def is_row(line: str) -> bool:
    """Whether this line could only be a row of CoNLL-U."""
    fields = line.split("\t")
    return len(fields) > 4 and bool(_ID.fullmatch(fields[0]))


def are_features(feats: str) -> bool:
    pairs = [feature.split("=") for feature in feats.split("|")]
    well_formed = all(len(pair) == 2 and all(pair) for pair in pairs)
    return well_formed and len({pair[0] for pair in pairs}) == len(pairs)


def _starts_again(line: str, sentence: Sentence) -> bool:
    """Whether a sentence begins here though no blank line came first.

    After a lone word that is not a root, a second id 1 is a slip instead.
    """
    if not line.startswith(("1\t", "1-")) or not sentence.lines:
        return False
    return len(sentence.lines) > 1 or sentence.rows[-1].head == "0"


def _parse_row(line: str, source: str, number: int) -> Row:
    fields = line.split("\t")
    if len(fields) != len(Row._fields):
        cause = f"{len(fields)} tab-separated columns where 10 are due"
        raise _error(source, number, cause)
    row = Row(*(value.strip(" ") for value in fields))
    for name, value in zip(Row._fields, row, strict=True):
        if not value or (name == "form" and value.isspace()):
            raise _error(source, number, f"{name.upper()} is empty")
    return row


def _error(source: str, line: int, cause: str) -> ValueError:
    return ValueError(f"{source}, line {line}: {cause}")
