"""What the tagger and the parser components share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.util import minibatch
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from ..data.arrays import Floats
from ..inference.confidence import probabilities
from ..inference.predicted_tags import find_guesses
from ..layers import tok2vec as encoding
from ..layers.shim import clip_gradients, shim_of
from ..layers.stack import Analysis, analyse, label_layers, lemmatizer_of, parts_of
from ..lemmas.lemmatizer import Lemmatizer
from ..multiwords.subtokens import written
from ..multiwords.tables import learn_multiwords
from ..networks.parsing import Trees
from ..networks.replay_buffer import Boundaries, TextPool
from .docs.extensions import register_extensions
from .docs.writing import Writer
from .gold import Gold, reference_batches

# `pipe` closes a batch at this many tokens, however few Docs that is.
_BATCH_TOKENS = 8192
_ONE = np.float32(1)

Labels = dict[str, list[str]]


class StackPipe(TrainablePipe):
    """A component around a tok2vec, a segmenter, and a tagger, a parser or both."""

    # The column that `labels` and `add_label` refer to.
    main_column: str

    def __init__(
        self,
        vocab: Vocab,
        stack: Model,
        name: str,
        *,
        overwrite: bool,
        lemmas: bool,
        scorer: Callable[..., dict[str, Any]] | None,
        **settings: bool,
    ) -> None:
        register_extensions()
        self.vocab = vocab
        self.model = self.stack = stack
        self.name = name
        self.cfg = {"overwrite": overwrite, "lemmas": lemmas, **settings}
        self.scorer = scorer
        self._pool = TextPool()
        self._declared: list[str] = []
        self._writer: tuple[Vocab, Writer] | None = None
        self._lemmatizer: Lemmatizer | None = None

    @property
    def label_data(self) -> Labels:
        return {name: layer.labels for name, layer in label_layers(self.stack).items()}

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.label_data.get(self.main_column, self._declared))

    def add_label(self, label: str) -> int:
        if not isinstance(label, str) or not label:
            raise ValueError(f"A label must be a non-empty string, not {label!r}.")
        if label in self.labels:
            return 0
        self._declared.append(label)
        self._add_labels({self.main_column: [label]})
        return 1

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Labels | None = None,
    ) -> None:
        """Start from random weights. `labels` is what `spacy init labels` wrote."""
        validate_get_examples(get_examples, f"{type(self).__name__}.initialize")
        self._pool = TextPool()
        references = map(written, reference_batches(get_examples()))
        self.stack.attrs["multiwords"] = learn_multiwords(
            chain.from_iterable(references)
        )
        for number, examples in enumerate(minibatch(get_examples(), size=2000)):
            if number == 0:
                self.stack.initialize(
                    X=[example.predicted for example in examples[:10]]
                )
            self.observe(examples)
        self._add_labels(labels or {})
        self._add_labels({self.main_column: self._declared})
        self._labels_changed()

    def observe(self, examples: Sequence[Example]) -> None:
        """Make room for new words and labels, as `update` does, and learn nothing."""
        gold = self._gold(examples)
        encoding.observe(parts_of(self.stack).tok2vec, gold.words)
        for layer, targets in self._targets(gold):
            shim_of(layer).observe(*targets)
            if isinstance(targets, Boundaries):
                self._pool.add(targets)
        self._labels_changed()

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for docs in _batches(stream, batch_size):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def predict(self, docs: Iterable[Doc]) -> Analysis:
        lemmatizer = self._lemmatizer if self.cfg["lemmas"] else None
        return analyse(self.stack, list(docs), lemmatizer, self._is_doubting())

    def set_annotations(self, docs: Iterable[Doc], scores: Analysis) -> None:
        for vocab in {id(doc.vocab): doc.vocab for doc in docs}.values():
            self._writer_for(vocab)
        confidence = None
        if scores.evidence is not None:
            confidence = probabilities(scores.evidence, self.stack.attrs["calibration"])
        if self._writer is not None:
            self._writer[1](scores, confidence, overwrite=self.cfg["overwrite"])

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        set_dropout_rate(self.stack, drop)
        losses[self.name] += self._learn(self._gold(examples))
        self._labels_changed()
        if sgd:
            self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        if max_norm := getattr(sgd, "max_norm", None):
            clip_gradients(self.stack, max_norm)
        self.stack.finish_update(sgd)

    def use_params(self, params: dict[Any, Any]) -> Iterator[None]:
        # A bare generator, because that is what Language.use_params drives.
        with self.stack.use_params(params):
            yield

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.stack.to_bytes()

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self.stack.from_bytes(bytes_data)
        self._labels_changed()
        self._writer_for(self.vocab)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(exist_ok=True)
        (Path(path) / "model").write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self.from_bytes((Path(path) / "model").read_bytes())

    def _is_doubting(self) -> bool:
        return False

    def _gold(self, examples: Sequence[Example]) -> Gold:
        lemmas = self.cfg["lemmas"] and "lemma" in label_layers(self.stack)
        return Gold(examples, self.stack, lemmas)

    def _learn(self, gold: Gold) -> float:
        """Add one batch's gradients to the weights' own, and return its loss."""
        raise NotImplementedError

    def _learn_heads(self, gold: Gold, vectors: Floats) -> tuple[float, Floats | None]:
        """Train all but the tok2vec. Returns the loss, and any gradient for it."""
        total, d_vectors = 0.0, None
        _, segmenter, tagger, parser = parts_of(self.stack)
        for layer, targets in self._targets(gold):
            if layer is not segmenter and gold.objective not in (None, layer.name):
                continue
            if layer is parser:
                guesses = find_guesses(layer, tagger, gold.tokens, gold.words)
                targets = (targets[0]._replace(guesses=guesses),)
            inputs = (
                self._pool.swap(targets)
                if isinstance(targets, Boundaries)
                else (vectors, *targets)
            )
            loss, backprop = layer.begin_update(inputs)
            total += float(loss)
            if (gradient := backprop(_ONE)) is not None:
                d_vectors = gradient if d_vectors is None else d_vectors + gradient
        return total, d_vectors

    def _targets(self, gold: Gold) -> Iterator[tuple[Model, tuple[Any, ...]]]:
        _, segmenter, tagger, parser = parts_of(self.stack)
        if boundaries := gold.boundaries():
            yield segmenter, boundaries
        if tagger is not None:
            yield tagger, (gold.words, gold.labels)
        if parser is not None:
            yield parser, (Trees(gold.words.lengths, gold.heads, gold.labels),)

    def _add_labels(self, labels: Labels) -> None:
        for name, layer in label_layers(self.stack).items():
            layer.add(labels.get(name, ()))
        for head in self.stack.layers[1:]:
            shim_of(head).thaw()
        self._labels_changed()

    def _labels_changed(self) -> None:
        self._writer = None
        self._lemmatizer = lemmatizer_of(self.stack)

    def _writer_for(self, vocab: Vocab) -> None:
        """A sourced component keeps its own vocabulary, so this follows the Docs'."""
        if self._writer is None or self._writer[0] is not vocab:
            self._writer = vocab, self._new_writer(vocab)

    def _new_writer(self, vocab: Vocab) -> Writer:
        return Writer(vocab, self.label_data)


def _batches(docs: Iterable[Doc], size: int) -> Iterator[Sequence[Doc]]:
    batch: list[Doc] = []
    tokens = 0
    for doc in docs:
        batch.append(doc)
        tokens += len(doc)
        if len(batch) >= size or tokens >= _BATCH_TOKENS:
            yield batch
            batch, tokens = [], 0
    if batch:
        yield batch


def whole_models(nlp: Language) -> Iterator[tuple[str, Any, Model]]:
    """Each pipe that has weights, after its name and before the model with them all."""
    for name, pipe in nlp.pipeline:
        if isinstance(model := getattr(pipe, "model", None), Model):
            yield name, pipe, pipe.stack if isinstance(pipe, StackPipe) else model
