"""The batchers that configs name."""

import random
from collections.abc import Iterable, Iterator
from itertools import islice

from spacy.training import Example

from ..pipeline.gold import OBJECTIVE

# How many Examples are sorted together. It bounds memory on a stream.
_POOL = 20_000


def batch_by_length(examples: Iterable[Example], size: int) -> Iterator[list[Example]]:
    """Batches of about `size` words, of similar lengths, in random order."""
    examples = iter(examples)
    while pool := list(islice(examples, _POOL)):
        # A little noise, so that the same sentences do not always meet.
        pool.sort(key=lambda example: len(example) * random.uniform(0.95, 1.05))
        batches = _fill(pool, size)
        random.shuffle(batches)
        yield from batches


def _fill(examples: Iterable[Example], size: int) -> list[list[Example]]:
    batches: list[list[Example]] = []
    words = 0
    for example in examples:
        if words >= size * len(batches):
            batches.append([])
            words = min(words, size * len(batches) - size // 2)
        batches[-1].append(example)
        words += len(example)
    return batches


def alternate_objectives(
    examples: Iterable[Example], size: int, epochs: tuple[int, int, int]
) -> Iterator[list[Example]]:
    """The whole schedule of Zhang and Weiss 2016, 3.1, in one of spaCy's epochs.

    TAGGER batches come first, then more of them shuffled among PARSER batches. Each
    kind is drawn from the Examples that have its annotation.
    """
    pretrain_epochs, tagger_epochs, parser_epochs = epochs
    examples = list(examples)
    tagged = _marked(examples, "tagger", ("POS", "TAG", "MORPH"))
    yield from _epochs(tagged, pretrain_epochs, size)
    tagging = _epochs(tagged, tagger_epochs, size)
    parsing = _epochs(_marked(examples, "parser", ("DEP",)), parser_epochs, size)
    turns = [iter(tagging)] * len(tagging) + [iter(parsing)] * len(parsing)
    random.shuffle(turns)
    yield from map(next, turns)


def _marked(
    examples: list[Example], objective: str, needs: Iterable[str]
) -> list[Example]:
    marked = []
    for example in examples:
        if any(map(example.reference.has_annotation, needs)):
            doc = example.predicted.copy()
            doc.user_data[OBJECTIVE] = objective
            marked.append(Example(doc, example.reference))
    return marked


def _epochs(examples: list[Example], count: int, size: int) -> list[list[Example]]:
    orders = (random.sample(examples, len(examples)) for _ in range(count))
    return [batch for order in orders for batch in _fill(order, size)]
