"""What older treebanks need to become CoNLL-U as we take it."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..storage.files import plain_name
from .conllu import BLANK, UPOS, Row, Sentence, are_features, read_file
from .lines import UTF8

CONLLX_SUFFIXES = ".conllx", ".conll"
# Where the 12 universal tags of Petrov et al. 2011 are not UD's.
_RENAMED = {".": "PUNCT", "PRT": "PART"}


def read_any(path: Path, encoding: str = UTF8) -> Iterator[Sentence]:
    """CoNLL-U, or CoNLL-X if the suffix says so."""
    sentences = read_file(path, encoding)
    is_conllx = plain_name(path).suffix.lower() in CONLLX_SUFFIXES
    return map(_from_conllx, sentences) if is_conllx else sentences


def read_gold(path: Path, encoding: str = UTF8) -> Iterator[Sentence]:
    """`read_any` for a file to learn from or to score on, which needs its words."""
    words = blanks = 0
    for sentence in read_any(path, encoding):
        words += len(sentence.rows)
        blanks += sum(row.form == BLANK for row in sentence.rows)
        yield sentence
    if blanks > max(words / 2, 1):
        raise ValueError(
            f"{path} has _ in place of its words. A treebank whose text has its own "
            "licence is shipped so, and its README says how to put the text in."
        )


def _from_conllx(sentence: Sentence) -> Sentence:
    """The fine tags become XPOS, and the coarse ones UPOS if they are universal."""
    coarse = {_RENAMED.get(word.upos, word.upos) for word in sentence.words}
    universal = coarse <= UPOS | {BLANK}

    def convert(row: Row) -> Row:
        return row._replace(
            upos=_RENAMED.get(row.upos, row.upos) if universal else BLANK,
            xpos=row.upos if row.xpos == BLANK and not universal else row.xpos,
            feats=row.feats if are_features(row.feats) else BLANK,
            deps=BLANK,
            misc=row.misc if "=" in row.misc else BLANK,
        )

    return replace(sentence, rows=list(map(convert, sentence.rows)))


def with_one_root(sentence: Sentence) -> Sentence:
    """Later roots, which UD 1 and CoNLL-X allowed, hang from the first as `dep`."""
    first = next((row for row in sentence.rows if row.head == "0"), None)
    rows = [
        row._replace(head=first.id, deprel="dep")
        if first and row.head == "0" and row is not first
        else row
        for row in sentence.rows
    ]
    return replace(sentence, rows=rows)
