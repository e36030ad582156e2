"""Reading and writing CoNLL-U, for UD 1 and UD 2.

The reader forgives how a file was saved: a byte-order mark, CRLF, and spare or
missing blank lines. It refuses, with file and line, whatever leaves words or trees
in doubt. Empty nodes are dropped.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import NamedTuple

from conllu.parser import parse_dict_value

from ..data import universal
from .lines import UTF8, line_error, numbered, read_lines

BLANK = "_"
# With one that only UD 1 had.
UPOS = universal.UPOS | {"CONJ"}
_NUMBER = r"[1-9][0-9]{0,8}"
_ID = re.compile(rf"({_NUMBER})(?:-({_NUMBER}))?|(?:0|{_NUMBER})\.{_NUMBER}")
_TEXT, _SENT_ID = re.compile(r"#\s*text\s*="), re.compile(r"#\s*sent_id\s*=")
_OPENING = re.compile(r"#\s*new(?:doc|par)\b")
_COLUMNS = re.compile(r"#\s*global\.columns\s*=(.*)")
# Lines in one sentence, comments included.
MAX_SENTENCE = 100_000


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
        return "SpaceAfter=No" not in self.misc.split("|")

    @property
    def attributes(self) -> dict[str, str]:
        """Those of MISC."""
        return {k: v or "" for k, v in (parse_dict_value(self.misc) or {}).items()}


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

    def tokens(self) -> Iterator[tuple[Row, list[Row]]]:
        """Each word that stands alone or multiword range, with its words."""
        rows = iter(self.rows)
        for row in rows:
            first, _, last = row.id.partition("-")
            yield row, list(islice(rows, int(last) - int(first) + 1)) if last else [row]

    @property
    def text(self) -> str:
        tokens = (row.form + " " * row.space_after for row, _ in self.tokens())
        return "".join(tokens).rstrip()

    @property
    def opens_paragraph(self) -> bool:
        return any(map(_OPENING.match, self.comments))

    def comments_with_text(self) -> list[str]:
        """The given text stays, unless it is not that of the tokens."""
        text, comments = self.text, list(self.comments)
        for place, comment in enumerate(comments):
            if found := _TEXT.match(comment):
                if "".join(comment[found.end() :].split()) != "".join(text.split()):
                    comments[place] = f"# text = {text}"
                return comments
        return [*comments, f"# text = {text}"]

    def around_id(self) -> tuple[str, str | None, str]:
        """Its lines before its id, any id that it has, and its lines after that."""
        comments, given = self.comments, None
        start = end = sum(1 for _ in takewhile(_OPENING.match, comments))
        for place, comment in enumerate(comments):
            if found := _SENT_ID.match(comment):
                start, end, given = place, place + 1, comment[found.end() :].strip()
                break
        before = "\n".join([*comments[:start], "# sent_id = "])
        return before, given, f"\n{Sentence(comments[end:], self.rows)}"

    def error(self, word: int, cause: str) -> ValueError:
        return line_error(self.source, self.lines[word], cause)

    def __str__(self) -> str:
        return "\n".join([*self.comments, *map("\t".join, self.rows), "", ""])


def read_file(path: Path, encoding: str = UTF8) -> Iterator[Sentence]:
    yield from read(read_lines(path, encoding), str(path))


def read(lines: Iterable[str], source: str) -> Iterator[Sentence]:
    """The sentences, with their ids checked. Their annotation is not looked at."""
    sentence = Sentence(source=source)
    range_end = range_line = 0
    for number, line in numbered(chain(lines, [""]), source):
        line = unicodedata.normalize("NFC", line.rstrip("\r\n\t "))
        if len(sentence.rows) + len(sentence.comments) > MAX_SENTENCE:
            cause = f"the sentence is past the limit of {MAX_SENTENCE:,} lines"
            raise line_error(source, number, cause)
        has_fields = bool(line.strip()) and not line.startswith("#")
        if sentence.rows and (not has_fields or _starts_again(line, sentence)):
            if range_end > len(sentence.lines):
                raise line_error(
                    source, range_line, "the range runs past the last word"
                )
            yield sentence
            sentence, range_end = Sentence(source=source), 0
        if not has_fields:
            if line.strip():
                _check_columns(line, source, number)
                sentence.comments.append(line)
            continue
        row = _parse_row(line, source, number)
        if (found := _ID.fullmatch(row.id)) is None:
            raise line_error(source, number, f"'{row.id}' is not a word id or a range")
        if found[1] is None:
            continue
        expected = len(sentence.lines) + 1
        if int(found[1]) != expected:
            hint = ", or a blank line or comment splits the sentence" * (expected == 1)
            raise line_error(
                source, number, f"id {row.id} where {expected} is due{hint}"
            )
        if found[2] is None:
            sentence.lines.append(number)
        elif range_end >= expected or int(found[2]) < expected:
            raise line_error(
                source, number, f"the range {row.id} overlaps or is reversed"
            )
        else:
            range_end, range_line = int(found[2]), number
        sentence.rows.append(row)


def is_row(line: str) -> bool:
    """Whether this line could only be a row of CoNLL-U."""
    fields = line.split("\t")
    return len(fields) > 4 and bool(_ID.fullmatch(fields[0]))


def is_header(line: str) -> bool:
    """Whether this line could only be a comment of CoNLL-U."""
    return bool(_SENT_ID.match(line) or _COLUMNS.match(line))


@lru_cache(maxsize=2**14)
def are_features(feats: str) -> bool:
    pairs = [feature.split("=") for feature in feats.split("|")]
    well_formed = all(len(pair) == 2 and all(pair) for pair in pairs)
    return well_formed and len({pair[0] for pair in pairs}) == len(pairs)


def _check_columns(comment: str, source: str, number: int) -> None:
    if (found := _COLUMNS.match(comment)) and found[1].lower().split() != [
        *Row._fields
    ]:
        cause = (
            f"this is CoNLL-U Plus, with the columns {found[1].strip()}. Only "
            "CoNLL-U's own ten can be read, in their order"
        )
        raise line_error(source, number, cause)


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
        raise line_error(source, number, cause)
    if " " not in line and all(fields) and not fields[1].isspace():
        return Row._make(fields)
    row = Row(*(value.strip(" ") for value in fields))
    for name, value in zip(Row._fields, row, strict=True):
        if not value or (name == "form" and value.isspace()):
            raise line_error(source, number, f"{name.upper()} is empty")
    return row
