"""The corpus reader that configs name."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.training import Example
from spacy.vocab import Vocab

from ..treebank.examples import TAG_ATTRS, read_examples


def _read_apart(vocab: Vocab, trees: Path, tags: Path) -> list[Example]:
    """The trees of one file, and the tags of another."""
    examples = []
    for path, unwanted in (trees, TAG_ATTRS), (tags, ["HEAD", "DEP"]):
        for example in read_examples(vocab, path):
            doc, starts = example.reference, example.reference.to_array(["SENT_START"])
            doc.from_array(unwanted, np.zeros((len(doc), len(unwanted)), np.uint64))
            doc.from_array(["SENT_START"], starts)
            examples.append(example)
    return examples


class Corpus:
    """Reads once, however often training asks for it."""

    def __init__(
        self, path: Path | None, tags_path: Path | None, gold_tags: bool
    ) -> None:
        """With a `tags_path`, tags come from there alone.

        `gold_tags` puts them on the predicted side too, for a parser that reads them.
        """
        if path is None:
            raise ValueError("A corpus has no path. Set --paths.train and --paths.dev.")
        self.path, self.tags_path, self.gold_tags = Path(path), tags_path, gold_tags
        self._kept: tuple[Vocab, list[Example]] | None = None

    def __call__(self, nlp: Language) -> Iterator[Example]:
        if self._kept is None or self._kept[0] is not nlp.vocab:
            self._kept = nlp.vocab, self._read(nlp.vocab)
        for example in self._kept[1]:
            yield Example(example.predicted, example.reference)

    def _read(self, vocab: Vocab) -> list[Example]:
        if self.tags_path is None:
            return read_examples(vocab, self.path, self.gold_tags)
        return _read_apart(vocab, self.path, Path(self.tags_path))
