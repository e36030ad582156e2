"""The `stackprop_tagger` component, whose vectors other components can listen to."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from spacy.pipeline.tok2vec import Tok2Vec, Tok2VecListener
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer

from ..data.analysis import Analysis
from ..data.arrays import Floats
from ..data.batch import Batch
from ..inference.analyse import Networks
from ..inference.head import VectorHead
from ..layers.tok2vec import Backprop, encode_for_update, gather, scatter, split_by_doc
from .base import StackPipe
from .gold import Targets


class _Inbox:
    """Collects the gradients for one batch's vectors, for one backward pass.

    spaCy's tok2vec goes backwards when its last listener reports, so freezing that
    listener starves it. This goes backwards when the weights are about to change.
    """

    def __init__(self) -> None:
        self._open: tuple[Model, Batch, Backprop] | None = None
        self._gradient: Floats | None = None

    def open(self, model: Model, batch: Batch, backprop: Backprop) -> None:
        self._open = model, batch, backprop

    def close(self) -> None:
        self.flush()
        self._open = None

    def add(self, gradient: Floats) -> None:
        self._gradient = (
            gradient if self._gradient is None else self._gradient + gradient
        )

    def flush(self) -> None:
        if self._open is not None and self._gradient is not None:
            self._open[2](self._gradient)
        self._gradient = None

    def __call__(self, d_outputs: Sequence[Any]) -> list[Any]:
        if self._open is not None:
            model, batch, _ = self._open
            self.add(gather(model, batch, d_outputs))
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
        super().set_annotations(docs := list(docs), scores)
        assert scores.vectors is not None
        tensors = split_by_doc(self.model, scores.batch, scores.vectors)
        for doc, tensor in zip(docs, tensors, strict=True):
            doc.tensor = tensor

    def finish_update(self, sgd: Optimizer) -> None:
        # Under nlp.update the listeners report after this, so they join the next step.
        self._inbox.flush()
        super().finish_update(sgd)

    def _networks(self, docs: Sequence[Doc]) -> Networks:
        networks, vectors = (
            super()._networks(docs),
            VectorHead(self.model.get_dim("nO")),
        )
        return networks._replace(heads=[*networks.heads, vectors])

    def _learn(self, targets: Targets) -> float:
        self._inbox.close()
        docs, batch, words = targets.docs, targets.batch, targets.gold.words
        loss, vectors = 0.0, np.zeros((0, self.model.get_dim("nO")), np.float32)
        if len(words.keys):
            vectors, backprop = encode_for_update(self.model, docs, batch, words)
            loss, d_vectors = self._learn_heads(targets, vectors)
            self._inbox.open(self.model, batch, backprop)
            if d_vectors is not None:
                self._inbox.add(d_vectors)
        if self.listeners:
            batch_id = Tok2VecListener.get_batch_id(docs)
            outputs = scatter(self.model, batch, vectors)
            for listener in self.listeners:
                listener.receive(batch_id, outputs, self._inbox)
        return loss
