"""The `stackprop_parser` component."""

from collections.abc import Iterable, Sequence

import numpy as np
from spacy.pipeline.tok2vec import Tok2VecListener
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch
from spacy.vocab import Vocab

from ..data.analysis import ROOT, Analysis
from ..data.options import Options
from ..inference.analyse import Networks, analyse
from ..inference.arc_hybrid import ArcHybridParserSpec
from ..inference.confidence import fit, judge
from ..layers.shim import shim_of
from ..layers.stack import parts_of
from ..layers.tok2vec import encode_for_update, listeners_in
from .base import StackPipe
from .docs.batch import to_batch
from .gold import Targets
from .noun_chunks import is_universal, noun_chunks


class StackpropParser(StackPipe):
    """Sets sentence boundaries, heads and labels, and tags if it has a tagger."""

    main_column = "dep"

    @property
    def labels(self) -> tuple[str, ...]:
        return (ROOT, *super().labels)

    @property
    def can_calibrate(self) -> bool:
        parser = parts_of(self.stack).heads["parser"]
        return isinstance(shim_of(parser).spec, ArcHybridParserSpec)

    def calibrate(self, examples: Iterable[Example]) -> None:
        """Fit `head_confidence` to Examples that the model was not trained on.

        Their predicted Docs must have been through any components that it listens to.
        """
        options = Options(lemmas=False, confidence=True)
        terms, right = [], []
        for some in minibatch(examples, size=256):
            targets = Targets(some, self.stack.attrs["multiwords"], lemmas=False)
            docs = targets.docs
            analysis = analyse(self._networks(docs), to_batch(docs), options)
            assert analysis.evidence is not None
            known, is_right = judge(analysis, targets.gold)
            terms.append(analysis.evidence[known])
            right.append(is_right[known])
        if terms:
            fitted = fit(np.concatenate(terms), np.concatenate(right))
            self.stack.attrs["calibration"] = fitted

    def set_annotations(self, docs: Iterable[Doc], scores: Analysis) -> None:
        super().set_annotations(docs := list(docs), scores)
        for doc in docs:
            # A Doc copies this when it is made, which may be before we set it.
            if doc.vocab.get_noun_chunks is noun_chunks:
                doc.noun_chunks_iterator = noun_chunks

    def _networks(self, docs: Sequence[Doc]) -> Networks:
        for listener in self._listeners():
            self._check_tensors(listener, docs)
        return super()._networks(docs)

    def _prepare(self, vocab: Vocab) -> None:
        if is_universal(self.labels):
            vocab.get_noun_chunks = noun_chunks
        super()._prepare(vocab)

    def _learn(self, targets: Targets) -> float:
        docs, words = targets.docs, targets.gold.words
        if not len(words.keys):
            return 0.0
        for listener in self._listeners():
            if listener._batch_id is None:
                self._check_tensors(listener, docs)
        tok2vec = parts_of(self.stack).tok2vec
        vectors, backprop = encode_for_update(tok2vec, docs, targets.batch, words)
        loss, d_vectors = self._learn_heads(targets, vectors)
        # An upstream tok2vec waits to hear from each of its listeners.
        if d_vectors is not None or self._listeners():
            backprop(np.zeros_like(vectors) if d_vectors is None else d_vectors)
        return loss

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
