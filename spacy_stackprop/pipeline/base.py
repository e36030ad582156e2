"""What the tagger and the parser components share."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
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

from ..data.analysis import Analysis
from ..data.arrays import Floats
from ..data.options import Options
from ..data.sources import Sources
from ..extras import require_torch
from ..formats.lexicon import read_lexicon
from ..inference.analyse import SLICE_WORDS, Networks, PendingAnalysis
from ..inference.head import labels_of
from ..layers.shim import clip_whole_gradient, shim_of
from ..layers.stack import heads_of, networks_of, parts_of
from ..layers.tok2vec import observe
from ..multiwords.tables import learn_multiwords
from ..storage.checksums import check_seal, seal
from .docs.batch import to_batch, vocabs_of
from .docs.extensions import register_extensions
from .docs.writing import intern_labels, write_analysis
from .gold import Targets, written_references
from .prose import read_boundaries, telling_words
from .threads import Outcome, analyse_all, checked_threads
lazy from ..networks.replay_buffer import ReplayBuffer

# `pipe` closes a batch at this many tokens, however few Docs that is.
_BATCH_TOKENS = 8192
# More would teach the tables little.
_MOST_TABLE_WORDS = 1_000_000
_ONE = np.float32(1)

type Labels = dict[str, list[str]]


class StackPipe(TrainablePipe):
    """A component around a tok2vec, a segmenter and some heads."""

    # The column that `labels` and `add_label` refer to.
    main_column: str

    def __init__(
        self,
        vocab: Vocab,
        stack: Model,
        name: str,
        *,
        options: Options,
        scorer: Callable[..., dict[str, Any]] | None,
        threads: int = 1,
    ) -> None:
        register_extensions()
        self.vocab = vocab
        self.model = self.stack = stack
        self.name = name
        self.cfg = options._asdict()
        self.scorer = scorer
        self.threads = threads
        self._buffer: ReplayBuffer | None = None
        self.sources: Sources | None = None
        self._declared: list[str] = []
        # The vocabulary that has all the labels. It follows the Docs', since a
        # sourced component keeps its own.
        self._prepared: Vocab | None = None

    @property
    def threads(self) -> int:
        """How many parse, counting the caller's."""
        return self._threads

    @threads.setter
    def threads(self, value: int) -> None:
        self._threads = checked_threads(value)

    @property
    def label_data(self) -> Labels:
        return labels_of(heads_of(self.stack)) if self._is_initialized else {}

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.label_data.get(self.main_column, self._declared))

    def add_label(self, label: str) -> int:
        if not isinstance(label, str) or not label:
            raise ValueError(f"A label must be a non-empty string, not {label!r}.")
        if label in self.labels:
            return 0
        self._declared.append(label)
        if self._is_initialized:
            self._add_labels({self.main_column: [label]})
        return 1

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Labels | None = None,
        text: str | Path | None = None,
        lexicon: str | Path | None = None,
    ) -> None:
        """Start from random weights. `labels` is what `spacy init labels` wrote.

        `text` is a file or a folder of edited prose, and `lexicon` a file of lemmas.
        """
        validate_get_examples(get_examples, f"{type(self).__name__}.initialize")
        require_torch()
        tokens = written_references(get_examples())
        self.stack.attrs["multiwords"] = learn_multiwords(tokens)
        if first := list(islice(get_examples(), 10)):
            self.stack.initialize(X=[example.predicted for example in first])
        self.read_sources(get_examples(), nlp, text, lexicon)
        self._add_labels(labels or {})
        self._add_labels({self.main_column: self._declared})

    def read_sources(
        self,
        examples: Iterable[Example],
        nlp: Language | None,
        text: str | Path | None,
        lexicon: str | Path | None,
        *,
        grow: bool = True,
    ) -> None:
        """Learn the tables anew, and gather what the segmenter will learn from.

        Without `grow`, the tok2vec and the heads get no new words or labels.
        """
        entries = list(read_lexicon(Path(lexicon))) if lexicon else []
        self._buffer, golds, size = None, [], 0
        for some in minibatch(examples, size=2000):
            targets = self._targets(some)
            if grow:
                self._observe(targets)
            self._keep_boundaries(targets, in_order=True)
            if size < _MOST_TABLE_WORDS:
                golds.append(targets.gold)
                size += len(targets.gold.heads)
        counts = self._read_prose(nlp, Path(text)) if text else Counter()
        self.sources = Sources(golds, counts, entries)
        self.learn_tables()

    def learn_tables(self) -> None:
        """From the `sources`, to which a caller may have added."""
        assert self.sources is not None
        for layer in parts_of(self.stack).heads.values():
            shim_of(layer).network.learn_tables(self.sources)
        self._prepared = None

    def observe(self, examples: Sequence[Example]) -> None:
        """Make room for new words and labels, as `update` does, and learn nothing."""
        self._observe(self._targets(examples))

    def update_segmenter(self, words: int) -> float:
        """Add the gradient of a batch of about this size, and return its loss."""
        batch = self._replay_buffer.draw(words)
        return _descend(parts_of(self.stack).segmenter, batch)[0]

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for docs, outcome in self._outcomes(_batches(stream, batch_size)):
            try:
                self.set_annotations(docs, outcome())
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def predict(self, docs: Iterable[Doc]) -> Analysis:
        docs = list(docs)
        if self._threads == 1 or sum(map(len, docs)) <= SLICE_WORDS:
            return self._start(docs).run()
        ((_, outcome),) = self._outcomes([docs])
        return outcome()

    def set_annotations(self, docs: Iterable[Doc], scores: Analysis) -> None:
        for vocab in vocabs_of(docs := list(docs)):
            if vocab is not self._prepared:
                self._prepare(vocab)
        write_analysis(docs, scores)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        require_torch()
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        set_dropout_rate(self.stack, drop)
        losses[self.name] += self._learn(self._targets(examples))
        self._prepared = None
        if sgd:
            self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        if max_norm := getattr(sgd, "max_norm", None):
            clip_whole_gradient(self.stack, max_norm)
        self.stack.finish_update(sgd)

    def use_params(self, params: dict[Any, Any]) -> Iterator[None]:
        # A bare generator, because that is what Language.use_params drives.
        with self.stack.use_params(params):
            yield

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return seal(self.stack.to_bytes())

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        check_seal(bytes_data)
        self.stack.from_bytes(bytes_data)
        self._prepared = None
        if self._is_initialized:
            self._prepare(self.vocab)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(exist_ok=True)
        (Path(path) / "model").write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self.from_bytes((Path(path) / "model").read_bytes())

    @property
    def _is_initialized(self) -> bool:
        return shim_of(parts_of(self.stack).segmenter).is_initialized

    @property
    def _replay_buffer(self) -> ReplayBuffer:
        if self._buffer is None:
            self._buffer = ReplayBuffer()
        return self._buffer

    def _outcomes(
        self, batches: Iterable[Sequence[Doc]]
    ) -> Iterator[tuple[Sequence[Doc], Outcome]]:
        if self._threads > 1:
            return analyse_all(self._start, batches, self._threads)
        return ((docs, partial(self.predict, docs)) for docs in batches)

    def _start(self, docs: Sequence[Doc]) -> PendingAnalysis:
        return PendingAnalysis(
            self._networks(docs), to_batch(docs), Options(**self.cfg)
        )

    def _networks(self, docs: Sequence[Doc]) -> Networks:
        return networks_of(self.stack, docs)

    def _prepare(self, vocab: Vocab) -> None:
        intern_labels(vocab, heads_of(self.stack))
        self._prepared = vocab

    def _targets(self, examples: Sequence[Example]) -> Targets:
        lemmas = self.cfg["lemmas"] and "lemma" in self._label_layers()
        return Targets(examples, self.stack.attrs["multiwords"], lemmas)

    def _observe(self, targets: Targets) -> None:
        tok2vec, _, heads = parts_of(self.stack)
        observe(tok2vec, targets.gold.words)
        for layer in heads.values():
            shim_of(layer).network.observe(targets.gold)
        self._prepared = None

    def _keep_boundaries(self, targets: Targets, *, in_order: bool = False) -> int:
        """Returns how many words the segmenter can learn from."""
        if not (boundaries := targets.boundaries()):
            return 0
        shim_of(parts_of(self.stack).segmenter).network.admit(boundaries.words)
        self._replay_buffer.add(boundaries, in_order=in_order)
        return len(boundaries.gaps)

    def _read_prose(self, nlp: Language | None, path: Path) -> Counter[str]:
        if nlp is None:
            raise ValueError(
                "To read `text`, initialize needs `nlp` for its tokenizer."
            )
        counts = Counter[str]()
        for batch in read_boundaries(nlp, path, self.stack.attrs["multiwords"], counts):
            self._replay_buffer.add_prose(batch)
        shim_of(parts_of(self.stack).segmenter).network.admit(telling_words(counts))
        return counts

    def _learn(self, targets: Targets) -> float:
        """Add one batch's gradients to the weights' own, and return its loss."""
        raise NotImplementedError

    def _learn_heads(
        self, targets: Targets, vectors: Floats
    ) -> tuple[float, Floats | None]:
        """Train all but the tok2vec. Returns the loss, and any gradient for it."""
        total, d_vectors, gold = 0.0, None, targets.gold
        if words := self._keep_boundaries(targets):
            total = self.update_segmenter(words)
        for name, layer in parts_of(self.stack).heads.items():
            if targets.objective in (None, name):
                loss, gradient = _descend(layer, (vectors, gold))
                total += loss
                if gradient is not None:
                    d_vectors = gradient if d_vectors is None else d_vectors + gradient
            gold = shim_of(layer).network.pass_on(gold)
        return total, d_vectors

    def _label_layers(self) -> dict[str, Any]:
        """The torch layer with each column's labels, in the last head that has one."""
        networks = (
            shim_of(head).network for head in parts_of(self.stack).heads.values()
        )
        return {
            name: layer for n in networks for name, layer in n.label_layers().items()
        }

    def _add_labels(self, labels: Labels) -> None:
        for name, layer in self._label_layers().items():
            layer.add(labels.get(name, ()))
        self._prepared = None


def _descend(layer: Model, inputs: tuple[Any, ...]) -> tuple[float, Floats | None]:
    """A layer's loss, and its gradient for any vectors."""
    loss, backprop = layer.begin_update(inputs)
    return float(loss), backprop(_ONE)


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
