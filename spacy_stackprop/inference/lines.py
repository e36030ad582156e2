"""What line breaks say of sentences: blank lines, the items of lists, and chat."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ..data.batch import Batch
from ..data.options import LineBreaks

# These begin an item wherever they begin a line. A dash may be a wrapped line's.
_BULLETS = "•◦▪▫‣●○■□►▶➤✓✔"
_MARKER = re.compile(
    rf"(?:[{_BULLETS}]\s*|(?:[-–*+·]|\(?(?P<numeral>\d{{1,3}}|[a-zA-Z]|[ivx]+)[.)])\s+)(?=\S)"
)
_MAY_MARK = re.compile(rf"[{_BULLETS}–*+·(\d-]|(?:[a-zA-Z]|[ivx]+)(?:[.)]|$)").match
_ROMAN = "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii"
_MARKER_WORDS = 3


class Layout(NamedTuple):
    """As numbers of words."""

    openings: list[int]  # of paragraphs, or of lines that count as such
    inside: list[int]  # that go on from a list's marker


class _Item(NamedTuple):
    line: int  # among those of its paragraph
    word: int
    size: int  # of its marker, in words
    sign: str  # the marker without any numeral
    numeral: str  # such as "3", "c" or "iv"


def find_layout(batch: Batch, line_breaks: str) -> Layout:
    layout = Layout([], [])
    if not (breaks := batch.line_breaks()):
        return layout
    texts = batch.text_numbers[batch.word_tokens]
    paragraphs: list[list[int]] = []  # each line's first word
    for word, count in breaks.items():
        if not paragraphs or texts[paragraphs[-1][0]] != texts[word]:
            paragraphs.append([int(texts.searchsorted(texts[word]))])
        if count > 1:
            paragraphs.append([])
        if word not in paragraphs[-1][-1:]:
            paragraphs[-1].append(word)
        if count > 1 or line_breaks == LineBreaks.end:
            layout.openings.append(word)
    for lines in paragraphs:
        items = list(_list_items(batch, lines))
        for item in items:
            layout.openings.append(item.word)
            layout.inside.extend(range(item.word + 1, item.word + item.size + 1))
        # Where items fit on a line, one with a capital is no part of the last.
        if any(b.line == a.line + 1 for a, b in pairwise(items)):
            after = lines[items[-1].line + 1 :][:1]
            layout.openings.extend(w for w in after if _form(batch, w).istitle())
    return layout


def _list_items(batch: Batch, lines: list[int]) -> Iterator[_Item]:
    """A marker counts if it goes on from an earlier one, or if it follows a stop."""
    marked = [item for n, word in enumerate(lines) if (item := _item(batch, n, word))]
    latest: dict[str, _Item] = {}
    for item, following in pairwise([*marked, None]):
        assert item is not None
        lead = _form(batch, item.word - 1)[-1] if item.line else ":"
        is_first = item.numeral.lower() in ("", "1", "a", "i")
        if (
            item.sign[0] in _BULLETS
            or (item.sign in latest and _follows(latest[item.sign], item))
            or (lead == ":" and (is_first or not item.line))
            or (
                following is not None
                and _follows(item, following)
                and (
                    following.line == item.line + 1
                    or lead in ".!?"
                    or (is_first and item.numeral)
                )
            )
        ):
            latest[item.sign] = item
            yield item


def _follows(before: _Item, item: _Item) -> bool:
    first, second = before.numeral.lower(), item.numeral.lower()
    if before.sign != item.sign or not first:
        return before.sign == item.sign
    if first.isdecimal():
        return second.isdecimal() and int(second) - int(first) in (0, 1)
    return (first, second) in pairwise(_ROMAN) or second == chr(ord(first[0]) + 1)


def _item(batch: Batch, line: int, word: int) -> _Item | None:
    if not _MAY_MARK(_form(batch, word)):
        return None
    tokens = batch.word_tokens[word : word + _MARKER_WORDS + 1]
    tokens = tokens[
        batch.text_numbers[tokens] == batch.text_numbers[tokens[0]]
    ].tolist()
    text, ends = "", []
    for token in tokens:
        text += batch.strings[int(batch.keys[token])]
        text += " " * bool(batch.space_after[token] or token + 1 not in tokens)
        ends.append(len(text))
    if not (found := _MARKER.match(text)) or found.end() not in ends:
        return None
    numeral = found["numeral"] or ""
    sign = found[0].strip().replace(numeral, "#" * bool(numeral), 1)
    return _Item(line, word, ends.index(found.end()) + 1, sign, numeral)


def _form(batch: Batch, word: int) -> str:
    return batch.strings[int(batch.word_keys[word])]
