"""CoNLL-U as Docs that have its text, like those that a pipeline makes."""

from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import spacy
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...data.batch import Tokens
from ...formats.conllu import Row, Sentence
from ...formats.conllx import read_any
from ...formats.spacing import unescape
from ...multiwords.subtokens import pieces_of
from ...storage.files import UTF8
from .annotation import Annotation
from .extensions import OWN_WORDS, mark_multiword, register_extensions
from .gold_words import gold_doc
from .writing import Writer


def read_conllu(
    path: str | PathLike[str], vocab: Vocab | None = None, *, encoding: str = UTF8
) -> Iterator[Doc]:
    """A Doc for each sentence of a file, with its annotation."""
    register_extensions()
    vocab = spacy.blank("xx").vocab if vocab is None else vocab
    return (written_doc(vocab, [s]) for s in read_any(Path(path), encoding))


def written_doc(vocab: Vocab, sentences: Sequence[Sentence]) -> Doc:
    """With multiword tokens and whitespace as they were written."""
    gold = Annotation(Tokens([gold_doc(vocab, sentence) for sentence in sentences]))
    texts: list[str] = []
    spaces: list[bool] = []
    multiwords = []

    def add(pieces: Sequence[str], space: bool = False) -> None:
        for piece in filter(None, pieces):
            texts.append(piece)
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
            add(pieces_of(text, forms) if len(forms) > 1 else [text], gap[:1] == " ")
            add([gap.removeprefix(" ")])
    doc = Doc(vocab, texts, spaces, user_data={OWN_WORDS: True})
    for text in filter(str.isspace, texts):
        vocab[text].is_space = True  # a bare Vocab does not know
    for multiword in multiwords:
        mark_multiword(doc, *multiword)
    tokens = Tokens([doc])
    starts = np.zeros(len(doc), bool)
    starts[tokens.word_tokens[gold.first][1:]] = starts[0] = True
    columns = {name: tokens.strings.add(labels) for name, labels in gold.labels.items()}
    heads = gold.heads if any(gold.labels["dep"]) else None
    if heads is None:
        del columns["dep"]
    Writer(vocab, {}).write(tokens, starts, columns, heads)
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
