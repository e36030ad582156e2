"""The corpus reader that configs name."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.vocab import Vocab

from ..formats.conllx import read_any
from ..pipeline.docs.gold_words import example_on_gold_words, gold_doc
from ..storage.files import UTF8

_TAGS: list[Any] = ["POS", "TAG", "MORPH"]


def read_examples(
    vocab: Vocab, path: Path, gold_tags: bool = False, encoding: str = UTF8
) -> list[Example]:
    """Examples on gold words and sentences, from a .spacy or a CoNLL-U file."""
    docs: Iterable[Doc]
    if path.suffix == ".spacy":
        docs = DocBin().from_disk(path).get_docs(vocab)
    else:
        docs = (gold_doc(vocab, sentence) for sentence in read_any(path, encoding))
    examples = [example_on_gold_words(doc) for doc in docs if len(doc)]
    for example in examples if gold_tags else ():
        example.predicted.from_array(_TAGS, example.reference.to_array(_TAGS))
    return examples


def _read_apart(vocab: Vocab, trees: Path, tags: Path) -> list[Example]:
    """The trees of one file, and the tags of another."""
    examples = []
    for path, unwanted in (trees, _TAGS), (tags, ["HEAD", "DEP"]):
        for example in read_examples(vocab, path):
            doc, starts = example.reference, example.reference.to_array(["SENT_START"])
            doc.from_array(unwanted, np.zeros((len(doc), len(unwanted)), np.uint64))
            doc.from_array(["SENT_START"], starts)
            examples.append(example)
    return examples


class Corpus:
    """Reads once, however often training asks for it."""

    def __init__(self, read: Callable[[Vocab], list[Example]]) -> None:
        self._read = read
        self._kept: tuple[Vocab, list[Example]] | None = None

    def __call__(self, nlp: Language) -> Iterator[Example]:
        if self._kept is None or self._kept[0] is not nlp.vocab:
            self._kept = nlp.vocab, self._read(nlp.vocab)
        for example in self._kept[1]:
            yield Example(example.predicted, example.reference)


def create_corpus(
    path: Path | None, tags_path: Path | None = None, gold_tags: bool = False
) -> Callable[[Language], Iterable[Example]]:
    """With a `tags_path`, tags come from there alone.

    `gold_tags` puts them on the predicted side too, for a parser that reads them.
    """
    if path is None:
        raise ValueError("A corpus has no path. Set --paths.train and --paths.dev.")
    if tags_path is not None:
        return Corpus(partial(_read_apart, trees=Path(path), tags=Path(tags_path)))
    return Corpus(partial(read_examples, path=Path(path), gold_tags=gold_tags))
