"""The `stackprop_tagger` component, whose vectors other components can listen to."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from spacy.pipeline.tok2vec import Tok2Vec, Tok2VecListener
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer

from ..data.arrays import Floats
from ..data.batch import Tokens
from ..layers.stack import Analysis
from ..layers.tok2vec import Backprop, encode_for_update, gather, scatter, split_by_doc
from .base import StackPipe
from .gold import Gold


class _Inbox:
    """Collects the gradients for one batch's vectors, for one backward pass.

    spaCy's tok2vec goes backwards when its last listener reports, so freezing that
    listener starves it. This goes backwards when the weights are about to change.
    """

    def __init__(self) -> None:
        self._batch: tuple[Model, Tokens, Backprop] | None = None
        self._gradient: Floats | None = None

    def open(self, model: Model, tokens: Tokens, backprop: Backprop) -> None:
        self._batch = model, tokens, backprop

    def close(self) -> None:
        self.flush()
        self._batch = None

    def add(self, gradient: Floats) -> None:
        self._gradient = (
            gradient if self._gradient is None else self._gradient + gradient
        )

    def flush(self) -> None:
        if self._batch is not None and self._gradient is not None:
            self._batch[2](self._gradient)
        self._gradient = None

    def __call__(self, d_outputs: Sequence[Any]) -> list[Any]:
        if self._batch is not None:
            model, tokens, _ = self._batch
            self.add(gather(model, tokens, d_outputs))
        return []

    def __reduce__(self) -> tuple[Any, ...]:
        return _Inbox, ()


class StackpropTagger(StackPipe, Tok2Vec):
    """Sets sentence boundaries, tags and `doc.tensor`."""

    main_column = "tag"

    def __init__(self, vocab: Vocab, stack: Model, name: str, **settings: Any) -> None:
        super().__init__(vocab, stack, name, **settings)
        # Only the tok2vec, because `replace_listeners` copies `model` whole.
        self.model = stack.layers[0]
        self.listener_map = {}
        self._inbox = _Inbox()

    def set_annotations(self, docs: Iterable[Doc], scores: Analysis) -> None:
        super().set_annotations(docs, scores)
        assert scores.tensor is not None
        tensors = split_by_doc(self.model, scores.tokens, scores.tensor)
        for doc, tensor in zip(scores.tokens.docs, tensors, strict=True):
            doc.tensor = tensor

    def finish_update(self, sgd: Optimizer) -> None:
        # Under nlp.update the listeners report after this, so they join the next step.
        self._inbox.flush()
        super().finish_update(sgd)

    def _learn(self, gold: Gold) -> float:
        self._inbox.close()
        loss, vectors = 0.0, np.zeros((0, self.model.get_dim("nO")), np.float32)
        if len(gold.words.keys):
            vectors, backprop = encode_for_update(self.model, gold.tokens, gold.words)
            loss, d_vectors = self._learn_heads(gold, vectors)
            self._inbox.open(self.model, gold.tokens, backprop)
            if d_vectors is not None:
                self._inbox.add(d_vectors)
        if self.listeners:
            batch_id = Tok2VecListener.get_batch_id(gold.tokens.docs)
            outputs = scatter(self.model, gold.tokens, vectors)
            for listener in self.listeners:
                listener.receive(batch_id, outputs, self._inbox)
        return loss
