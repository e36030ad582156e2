"""Model-labelled sentences, kept in shards and streamed along with a treebank."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle
from pathlib import Path

from spacy.language import Language
from spacy.training import Example

from ..formats.conllu import Sentence
from ..pipeline.gold import MODEL_LABELLED
from ..treebank.examples import read_examples

# Sharing this many words in a row makes a sentence a copy of another.
_RUN = 10
_WORD = re.compile(r"[^\W_]+")


def fingerprints(sentence: Sentence) -> set[str]:
    """Two sentences that share one are the same, apart from case and punctuation."""
    words = _WORD.findall(sentence.text.casefold())
    runs = (words[start : start + _RUN] for start in range(len(words) - _RUN + 1))
    return set(map("".join, [words, *runs]))


def read_shard(nlp: Language, path: Path) -> list[Example]:
    examples = read_examples(nlp.vocab, path)
    for example in examples:
        example.predicted.user_data[MODEL_LABELLED] = True
    return examples


class Mixture:
    """A corpus of all the shards in a new order, with the treebank spread through it.

    The treebank is repeated so as to make up `share` of the words.
    """

    def __init__(self, gold: Iterable[Example], shards: Sequence[Path], share: float):
        self.gold, self.shards, self.share = list(gold), shards, share

    def __call__(self, nlp: Language) -> Iterator[Example]:
        gold, due = cycle(random.sample(self.gold, len(self.gold))), 0.0
        for shard in random.sample(self.shards, len(self.shards)):
            examples = read_shard(nlp, shard)
            yield from examples
            due += sum(map(len, examples)) * self.share / (1 - self.share)
            while due > 0:
                yield (example := next(gold))
                due -= len(example)
