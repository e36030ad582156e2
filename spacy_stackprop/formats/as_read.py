"""What a file of CoNLL-U said besides its annotation, so that it can be said again."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from .conllu import BLANK, Row, Sentence

CONFIDENCE_NAME = "HeadConfidence"
_SPACING = "SpaceAfter=", "SpacesAfter=", "SpacesBefore=", "SpacesInToken="


class AsRead(NamedTuple):
    """For one token: the comments before it, and its row after that of any range."""

    comments: Sequence[str]
    rows: Sequence[Row]

    @property
    def is_partial(self) -> bool:
        words = (row for row in self.rows if row.is_word)
        return any(BLANK in (row.upos, row.head, row.deprel) for row in words)


def tokens_as_read(sentence: Sentence) -> Iterator[AsRead]:
    for number, rows in enumerate(_token_rows(sentence)):
        yield AsRead(() if number else sentence.comments, rows)


def restore(sentence: Sentence, tokens: Mapping[int, AsRead], first: int) -> Sentence:
    """`tokens` are by their first words, of which the sentence's is `first`."""
    comments = sentence.comments
    rows: list[Row] = []
    if first in tokens and tokens[first].comments:
        comments = Sentence(
            list(tokens[first].comments), sentence.rows
        ).comments_with_text()
    for own in _token_rows(sentence):
        old = tokens[first].rows if first in tokens else ()
        is_same = [row.form for row in old] == [row.form for row in own]
        rows += map(_with_misc, own, old, strict=True) if is_same else own
        first += sum(row.is_word for row in own)
    return Sentence(comments, rows)


def _token_rows(sentence: Sentence) -> Iterator[list[Row]]:
    for token, words in sentence.tokens():
        yield words if token.is_word else [token, *words]


def _with_misc(new: Row, old: Row) -> Row:
    """The old attributes in their order, apart from those that are out of date."""
    fresh, given = (
        row.misc.split("|") if row.misc != BLANK else [] for row in (new, old)
    )
    stale: tuple[str, ...] = _SPACING
    if CONFIDENCE_NAME in new.misc or (new.head, new.deprel) != (old.head, old.deprel):
        stale += (f"{CONFIDENCE_NAME}=",)
    kept = [item for item in given if item in fresh or not item.startswith(stale)]
    added = [item for item in fresh if item not in kept]
    return new._replace(misc="|".join(kept + added) or BLANK)
