"""Docs as CoNLL-U, and CoNLL-U as Docs that have its text, as a pipeline's do."""

import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ...data.analysis import ROOT, Analysis
from ...data.batch import Batch
from ...formats.as_read import AsRead, tokens_as_read
from ...formats.conllu import BLANK, Row, Sentence
from ...formats.conllx import read_any
from ...formats.export import to_sentences
from ...formats.lines import UTF8
from ...formats.sentence_ids import SentenceIds
from ...formats.spacing import unescape
from ...multiwords.subtokens import subtokens_of
from .annotation import read_annotation, read_parse
from .batch import COLUMNS, to_batch
from .extensions import (
    AS_READ,
    EXTENSIONS,
    OWN_WORDS,
    key,
    mark_multiword,
    register_extensions,
)
from .gold_words import gold_doc
from .writing import intern_labels, write_analysis

_ATTRS: list[Any] = [*COLUMNS.values()]  # which end with the label and the head
_SENT_START: list[Any] = ["SENT_START"]


def to_conllu(doc: Doc | Span, *, prefix: str = "") -> str:
    """As CoNLL-U. Sentence ids are `prefix` and a number from 1.

    With no prefix, a sentence that `read_conllu` read keeps its id.
    """
    if prefix != "".join(prefix.split()):
        raise ValueError(f"A sentence id cannot hold whitespace, as {prefix!r} does.")
    doc = _as_doc(doc) if isinstance(doc, Span) else doc
    analysis = read_parse([doc])
    as_read = _as_read(doc, analysis.batch)
    # If the file had no space after its last token, then it gets none.
    last = next(reversed(as_read.items()), None)
    runs_on = last and last[0] + sum(r.is_word for r in last[1].rows) == len(
        analysis.heads
    )
    parts: list[str] = []
    with closing(SentenceIds()) as ids:
        for sentence in next(to_sentences(analysis, [0] if runs_on else [], as_read)):
            before, given, after = sentence.around_id()
            parts += before, prefix, ids.assign(None if prefix else given), after
    return unicodedata.normalize("NFC", "".join(parts))


def _as_doc(span: Span) -> Doc:
    """`Span.as_doc` takes as long as the whole Doc is, and redraws the sentences."""
    words, spaces = [t.text for t in span], [bool(t.whitespace_) for t in span]
    doc = Doc(span.vocab, words, spaces)
    table = span.to_array(_ATTRS).reshape(len(span), len(_ATTRS))
    for place, token in enumerate(span):
        if not span.start <= token.head.i < span.end:
            table[place, -2:] = span.vocab.strings.add(ROOT), 0
        for name in EXTENSIONS:
            if (value := span.doc.user_data.get(key(name, token.idx))) is not None:
                doc.user_data[key(name, token.idx - span.start_char)] = value
    if len(span):
        starts = np.array([1 if token.is_sent_start else -1 for token in span])
        doc.from_array(_ATTRS, table).from_array(_SENT_START, starts.view(np.uint64))
    return doc


def _as_read(doc: Doc, batch: Batch) -> dict[int, AsRead]:
    found = {}
    tokens, firsts = np.unique(batch.word_tokens, return_index=True)
    characters = doc.to_array("IDX")[tokens].tolist() if doc.user_data else []
    for first, character in zip(firsts.tolist(), characters, strict=False):
        if value := doc.user_data.get(key(AS_READ, character)):
            found[first] = AsRead(
                value["comments"], list(map(Row._make, value["rows"]))
            )
    return found


def _keeping_lines(doc: Doc, sentence: Sentence) -> Doc:
    batch, word = to_batch([doc]), 0
    for token in tokens_as_read(sentence):
        if (
            token.comments
            or token.is_partial
            or any(r.misc != BLANK for r in token.rows)
        ):
            value = {
                "comments": tuple(token.comments),
                "rows": tuple(map(tuple, token.rows)),
            }
            doc.user_data[key(AS_READ, doc[int(batch.word_tokens[word])].idx)] = value
        word += sum(row.is_word for row in token.rows)
    return doc


def read_conllu(
    path: str | PathLike[str], vocab: Vocab | None = None, *, encoding: str = UTF8
) -> Iterator[Doc]:
    """A Doc for each sentence of a file, with its annotation."""
    register_extensions()
    vocab = spacy.blank("xx").vocab if vocab is None else vocab
    return (
        _keeping_lines(written_doc(vocab, [s]), s)
        for s in read_any(Path(path), encoding)
    )


def written_doc(vocab: Vocab, sentences: Sequence[Sentence]) -> Doc:
    """With multiword tokens and whitespace as they were written."""
    gold = read_annotation([gold_doc(vocab, sentence) for sentence in sentences])
    texts: list[str] = []
    spaces: list[bool] = []
    multiwords = []

    def add(subtokens: Sequence[str], space: bool = False) -> None:
        for subtoken in filter(None, subtokens):
            texts.append(subtoken)
            spaces.append(False)
        if space:
            spaces[-1] = True

    for sentence in sentences:
        for row, words in sentence.tokens():
            before, text, gap = _spacing(row)
            add([before])
            forms = tuple(word.form for word in words)
            if len(forms) > 1:
                multiwords.append((len(texts), text, forms))
            add(subtokens_of(text, forms) if len(forms) > 1 else [text], gap[:1] == " ")
            add([gap.removeprefix(" ")])
    doc = Doc(vocab, texts, spaces, user_data={OWN_WORDS: True})
    for multiword in multiwords:
        mark_multiword(doc, *multiword)
    batch, starts = to_batch([doc]), np.zeros(len(doc), bool)
    starts[batch.word_tokens[gold.batch.text_offsets[1:]]] = starts[0] = True
    analysis = Analysis(batch, starts)
    analysis.columns, analysis.heads = gold.columns, gold.heads
    if not gold.columns["dep"].any():
        del analysis.columns["dep"]
    intern_labels(vocab)
    write_analysis([doc], analysis)
    return doc


def _spacing(row: Row) -> tuple[str, str, str]:
    """The token's text, with the whitespace before and after it."""
    before, text, gap = "", row.form, " " * row.space_after
    if "Spaces" in row.misc:
        found = {name: unescape(value) for name, value in row.attributes.items()}
        if (value := found.get("SpacesBefore", "")).isspace():
            before = value
        if (value := found.get("SpacesInToken", "")).split() == text.split():
            text = value
        if (value := found.get("SpacesAfter", "")).isspace():
            gap = value
    return before, text, gap
