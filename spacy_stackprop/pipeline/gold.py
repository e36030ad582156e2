"""What the networks should learn from a batch of Examples."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from spacy.training import Example
from spacy.util import minibatch
from thinc.api import Model

from ..data.arrays import MISSING, Ints
from ..data.batch import Tokens
from ..inference.sentences import changes, cut_pieces
from ..layers.stack import tokens_for
from ..lemmas.edit_trees import find_rule
from ..networks.replay_buffer import Boundaries
from .alignment import align
from .docs.annotation import Annotation

# In a predicted Doc's user_data: "tagger" or "parser", if only that one is to learn.
OBJECTIVE = "stackprop.objective"
# Likewise. Such a Doc's boundaries came from a segmenter, so they teach ours nothing.
MODEL_LABELLED = "stackprop.model_labelled"


def reference_batches(examples: Iterable[Example]) -> Iterator[Tokens]:
    for batch in minibatch(examples, size=2000):
        yield Tokens([example.reference for example in batch])


class Gold:
    """The reference annotation on the predicted side's words, in gold sentences.

    Whatever does not carry over, such as an arc to a word that was tokenised
    differently, is missing.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        stack: Model | None = None,
        lemmas: bool = True,
    ) -> None:
        """A `stack` finds the multiword tokens of predicted Docs that have none."""
        docs = [example.predicted for example in examples]
        self.tokens = Tokens(docs) if stack is None else tokens_for(stack, docs)
        marks = {example.predicted.user_data.get(OBJECTIVE) for example in examples}
        self.objective: str | None = marks.pop() if len(marks) == 1 else None
        reference = Annotation(Tokens([example.reference for example in examples]))
        same, within, _, _ = align(self.tokens, reference.tokens)
        first = changes(reference.first.cumsum()[within])
        self.starts: Ints = np.where(reference.first_is_known[within], first, MISSING)
        self.words = cut_pieces(self.tokens, first)

        places = np.arange(len(same))
        # The spare last item makes MISSING map to MISSING.
        word_of = np.full(len(reference.heads) + 1, MISSING)
        word_of[same[same != MISSING]] = places[same != MISSING]
        heads = word_of[np.append(reference.heads, MISSING)[same]]
        pieces = np.arange(len(self.words.lengths)).repeat(self.words.lengths)
        self.heads: Ints = np.where(pieces[heads] == pieces, heads, MISSING)

        self.labels = {
            name: [labels[word] if word != MISSING else "" for word in same.tolist()]
            for name, labels in reference.labels.items()
        }
        pairs = zip(self.words.texts(), self.labels["lemma"], strict=True)
        self.labels["lemma"] = [
            find_rule(word, lemma) if lemma and lemmas else "" for word, lemma in pairs
        ]
        for word in np.flatnonzero((self.heads == MISSING) | (heads == places)):
            self.labels["dep"][word] = ""

    def boundaries(self) -> Boundaries | None:
        """What the segmenter learns from, if there is anything."""
        tokens = self.tokens
        docs = np.unique(tokens.doc_numbers[tokens.word_tokens])
        kept = [MODEL_LABELLED not in tokens.docs[doc].user_data for doc in docs]
        places, words = tokens.words_by_doc().select(np.array(kept, bool))
        if not len(places):
            return None
        return Boundaries(words, tokens.word_gaps()[places], self.starts[places])
