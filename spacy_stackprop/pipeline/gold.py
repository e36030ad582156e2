"""What the networks should learn from a batch of Examples."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np
from spacy.training import Example
from spacy.util import minibatch

from ..data.arrays import MISSING, Ints, changes, run_numbers
from ..data.gold import Boundaries, Gold
from ..data.predicted_tags import given_tags
from ..inference.sentences import fragments
from ..lemmas.learning import lemma_rules
from ..multiwords.subtokens import Written, written
from ..multiwords.tables import MultiwordTables
from .alignment import align
from .docs.annotation import read_annotation
from .docs.batch import to_batch
from .docs.extensions import OPENS_PARAGRAPH

# In a predicted Doc's user_data: "tagger" or "parser", if only that one is to learn.
OBJECTIVE = "stackprop.objective"
# Likewise. Such a Doc's boundaries and lemmas are guesses, and are not learned.
MODEL_LABELLED = "stackprop.model_labelled"


def written_references(examples: Iterable[Example]) -> Iterator[Written]:
    for some in minibatch(examples, size=2000):
        yield from written(to_batch([example.reference for example in some]))


class Targets:
    """The reference annotation on the predicted side's words, in gold sentences.

    Whatever does not carry over, such as an arc to a word that was tokenised
    differently, is missing.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        multiwords: MultiwordTables | None = None,
        lemmas: bool = True,
    ) -> None:
        """The tables find the multiword tokens of predicted Docs that have none."""
        self.docs = [example.predicted for example in examples]
        batch = to_batch(self.docs)
        self.batch = batch = batch if multiwords is None else multiwords.apply(batch)
        objectives = {doc.user_data.get(OBJECTIVE) for doc in self.docs}
        self.objective: str | None = objectives.pop() if len(objectives) == 1 else None
        reference = read_annotation([example.reference for example in examples])
        same, within, _, _ = align(batch, reference.batch)
        first = changes(reference.first.cumsum()[within])
        self.starts: Ints = np.where(reference.first_is_known[within], first, MISSING)
        words = fragments(batch, first)

        places = np.arange(len(same))
        # The spare last item makes MISSING map to MISSING.
        word_of = np.full(len(reference.heads) + 1, MISSING)
        word_of[same[same != MISSING]] = places[same != MISSING]
        heads = word_of[np.append(reference.heads, MISSING)[same]]
        fragment = run_numbers(words.lengths)
        heads = np.where(fragment[heads] == fragment, heads, MISSING)

        given = {name: reference.labels(name) for name in reference.columns}
        given["lemma"] = (
            lemma_rules(reference) if lemmas else [""] * len(reference.heads)
        )
        self._opens = np.array(
            [OPENS_PARAGRAPH in e.reference.user_data for e in examples]
        )
        self._is_labelled = np.array(
            [MODEL_LABELLED in doc.user_data for doc in self.docs], bool
        )
        labels = {
            name: list(map([*own, ""].__getitem__, same.tolist()))
            for name, own in given.items()
        }
        for word in np.flatnonzero((heads == MISSING) | (heads == places)):
            labels["dep"][word] = ""
        is_labelled = self._is_labelled[batch.text_numbers[batch.word_tokens]]
        for word in np.flatnonzero(is_labelled):
            labels["lemma"][word] = ""
        self.gold = Gold(words, heads, labels, partial(given_tags, batch, slice(None)))

    def boundaries(self) -> Boundaries | None:
        """What the segmenter learns from, if there is anything."""
        batch = self.batch
        numbers = np.unique(batch.text_numbers[batch.word_tokens])
        kept = ~self._is_labelled[numbers]
        places, words = batch.words_by_text().select(kept)
        if not len(places):
            return None
        return Boundaries(
            words,
            batch.word_gaps()[places],
            self.starts[places],
            self._opens[numbers[kept]],
        )
