"""The `stackprop_parser` component."""

from collections.abc import Iterable, Sequence

import numpy as np
from spacy.pipeline.tok2vec import Tok2VecListener
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch
from spacy.vocab import Vocab

from ..evaluation.scores import Pairing
from ..inference import confidence
from ..layers.shim import shim_of
from ..layers.stack import Analysis, analyse, parts_of
from ..layers.tok2vec import encode_for_update, listeners_in
from .base import StackPipe
from .docs.annotation import ROOT
from .docs.writing import Writer
from .gold import Gold
from .noun_chunks import is_universal, noun_chunks


class StackpropParser(StackPipe):
    """Sets sentence boundaries, heads and labels, and tags if it has a tagger."""

    main_column = "dep"

    @property
    def labels(self) -> tuple[str, ...]:
        return (ROOT, *super().labels)

    @property
    def can_calibrate(self) -> bool:
        parts = parts_of(self.stack)
        assert parts.parser is not None
        return shim_of(parts.parser).network.has_doubts

    def calibrate(self, examples: Iterable[Example]) -> None:
        """Fit `head_confidence` to Examples that the model was not trained on.

        Their predicted Docs must have been through any components that it listens to.
        """
        self._require_doubts()
        terms, right = [], []
        for batch in minibatch(examples, size=256):
            docs = [example.predicted.copy() for example in batch]
            analysis = analyse(self.stack, docs, doubting=True)
            self.set_annotations(docs, analysis._replace(evidence=None))
            pairing = Pairing.of(
                map(Example, docs, (e.reference for e in batch), strict=True)
            )
            arcs = pairing.arcs()
            known = arcs.has_label[pairing.partners]
            assert analysis.evidence is not None
            terms.append(analysis.evidence[pairing.words[known]])
            right.append(arcs.labelled[known])
        if terms:
            fitted = confidence.fit(np.concatenate(terms), np.concatenate(right))
            self.stack.attrs["calibration"] = fitted

    def predict(self, docs: Iterable[Doc]) -> Analysis:
        docs = list(docs)
        for listener in self._listeners():
            self._check_tensors(listener, docs)
        return super().predict(docs)

    def set_annotations(self, docs: Iterable[Doc], scores: Analysis) -> None:
        super().set_annotations(docs, scores)
        for doc in scores.tokens.docs:
            # A Doc copies this when it is made, which may be before we set it.
            if doc.vocab.get_noun_chunks is noun_chunks:
                doc.noun_chunks_iterator = noun_chunks

    def _is_doubting(self) -> bool:
        if self.cfg["confidence"]:
            self._require_doubts()
        return self.cfg["confidence"]

    def _require_doubts(self) -> None:
        if not self.can_calibrate:
            raise ValueError(
                "Only stackprop.Parser.v1 gives confidence. The papers' parsers do not."
            )

    def _learn(self, gold: Gold) -> float:
        if not len(gold.words.keys):
            return 0.0
        for listener in self._listeners():
            if listener._batch_id is None:
                self._check_tensors(listener, gold.tokens.docs)
        tok2vec = parts_of(self.stack).tok2vec
        vectors, backprop = encode_for_update(tok2vec, gold.tokens, gold.words)
        loss, d_vectors = self._learn_heads(gold, vectors)
        # An upstream tok2vec waits to hear from each of its listeners.
        if d_vectors is not None or self._listeners():
            backprop(np.zeros_like(vectors) if d_vectors is None else d_vectors)
        return loss

    def _new_writer(self, vocab: Vocab) -> Writer:
        if is_universal(self.labels):
            vocab.get_noun_chunks = noun_chunks
        return super()._new_writer(vocab)

    def _listeners(self) -> list[Tok2VecListener]:
        nodes = listeners_in(parts_of(self.stack).tok2vec)
        return [node for node in nodes if isinstance(node, Tok2VecListener)]

    def _check_tensors(self, listener: Tok2VecListener, docs: Sequence[Doc]) -> None:
        """Without an upstream, a listener would quietly give zeros."""
        width = listener.get_dim("nO")
        for doc in docs:
            if len(doc) and doc.tensor.shape != (len(doc), width):
                found = doc.tensor.shape[-1] if doc.tensor.size else "none"
                raise ValueError(
                    f"'{self.name}' listens to an upstream component "
                    f"('{listener.upstream_name}') for vectors of width {width}, and "
                    f"found {found}. Put a stackprop_tagger or tok2vec of that width "
                    "before it. If that one is frozen in training, list it in "
                    "annotating_components."
                )
