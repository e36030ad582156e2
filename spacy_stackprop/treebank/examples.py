"""A treebank's file as Examples."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.vocab import Vocab

from ..formats.conllx import read_gold
from ..formats.lines import UTF8
from ..pipeline.docs.gold_words import example_on_gold_words, gold_doc

TAG_ATTRS: list[Any] = ["POS", "TAG", "MORPH"]


def read_examples(
    vocab: Vocab, path: Path, gold_tags: bool = False, encoding: str = UTF8
) -> list[Example]:
    """Examples on gold words and sentences, from a .spacy or a CoNLL-U file."""
    docs: Iterable[Doc]
    if path.suffix == ".spacy":
        docs = DocBin().from_disk(path).get_docs(vocab)
    else:
        docs = (gold_doc(vocab, sentence) for sentence in read_gold(path, encoding))
    examples = [example_on_gold_words(doc) for doc in docs if len(doc)]
    for example in examples if gold_tags else ():
        example.predicted.from_array(TAG_ATTRS, example.reference.to_array(TAG_ATTRS))
    return examples
