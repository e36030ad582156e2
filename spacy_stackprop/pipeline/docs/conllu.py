"""Docs as CoNLL-U, and CoNLL-U as Docs that have its text, as a pipeline's do."""

import unicodedata
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import spacy
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...data.analysis import Analysis
from ...formats.conllu import Row, Sentence
from ...formats.conllx import read_any
from ...formats.export import to_sentences
from ...formats.lines import UTF8
from ...formats.spacing import unescape
from ...multiwords.subtokens import subtokens_of
from .annotation import read_annotation
from .batch import to_batch
from .extensions import OWN_WORDS, mark_multiword, register_extensions
from .gold_words import gold_doc
from .writing import intern_labels, write_analysis


def to_conllu(doc: Doc, *, prefix: str = "") -> str:
    """The Doc as CoNLL-U. Its sentences' ids are `prefix` and a number from 1."""
    if prefix != "".join(prefix.split()):
        raise ValueError(f"A sentence id cannot hold whitespace, as {prefix!r} does.")
    sentences = enumerate(next(to_sentences(read_annotation([doc]))), 1)
    text = "".join(f"{prefix}{number}".join(s.around_id()) for number, s in sentences)
    return unicodedata.normalize("NFC", text)


def read_conllu(
    path: str | PathLike[str], vocab: Vocab | None = None, *, encoding: str = UTF8
) -> Iterator[Doc]:
    """A Doc for each sentence of a file, with its annotation."""
    register_extensions()
    vocab = spacy.blank("xx").vocab if vocab is None else vocab
    return (written_doc(vocab, [s]) for s in read_any(Path(path), encoding))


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
    for text in filter(str.isspace, texts):
        vocab[text].is_space = True  # a bare Vocab does not know
    for multiword in multiwords:
        mark_multiword(doc, *multiword)
    batch, starts = to_batch([doc]), np.zeros(len(doc), bool)
    starts[batch.word_tokens[gold.first][1:]] = starts[0] = True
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
