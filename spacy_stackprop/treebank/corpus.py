"""The corpus reader and the batcher that configs name."""

import random
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.vocab import Vocab

from .conllu import read_file
from .docs import example_on_gold_words, gold_doc

# How many Examples are sorted together. It bounds memory on a stream.
_POOL = 20_000


def read_examples(vocab: Vocab, path: Path) -> list[Example]:
    """Examples on gold words and sentences, from a .spacy or a CoNLL-U file."""
    docs: Iterable[Doc]
    if path.suffix == ".spacy":
        docs = DocBin().from_disk(path).get_docs(vocab)
    else:
        docs = (gold_doc(vocab, sentence) for sentence in read_file(path))
    return [example_on_gold_words(doc) for doc in docs if len(doc)]


class Corpus:
    """Reads its file once, however often training asks for it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._read: tuple[Vocab, list[Example]] | None = None

    def __call__(self, nlp: Language) -> Iterator[Example]:
        if self._read is None or self._read[0] is not nlp.vocab:
            self._read = nlp.vocab, read_examples(nlp.vocab, self.path)
        for example in self._read[1]:
            yield Example(example.predicted, example.reference)


def create_corpus(path: Path | None) -> Callable[[Language], Iterable[Example]]:
    if path is None:
        raise ValueError("A corpus has no path. Set --paths.train and --paths.dev.")
    return Corpus(Path(path))


def batch_by_length(examples: Iterable[Example], size: int) -> Iterator[list[Example]]:
    """Batches of about `size` words, of similar lengths, in random order."""
    examples = iter(examples)
    while pool := list(islice(examples, _POOL)):
        # A little noise, so that the same sentences do not always meet.
        pool.sort(key=lambda example: len(example) * random.uniform(0.95, 1.05))
        batches: list[list[Example]] = []
        words = 0
        for example in pool:
            if words >= size * len(batches):
                batches.append([])
                words = min(words, size * len(batches) - size // 2)
            batches[-1].append(example)
            words += len(example)
        random.shuffle(batches)
        yield from batches


def create_batcher(size: int) -> Callable[[Iterable[Example]], Iterable[list[Example]]]:
    return partial(batch_by_length, size=size)
