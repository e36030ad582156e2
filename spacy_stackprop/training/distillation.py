"""A student learns from a teacher's parses and from a treebank."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from spacy.language import Language
from thinc.api import Config

from ..bulk.jobs import Job, forget_pipeline, pinned
from ..bulk.paths import find_files, refuse_as_output
from ..bulk.progress import progress_bar
from ..formats.conllx import read_any
from ..pipeline.base import StackPipe
from ..storage.digests import text_digest
from ..treebank.convert import Check
from ..treebank.folder import Treebank
from .config import apply_variant
from .course import Course
from .labelling import label
from .loop import Loop
from .shards import Mixture, read_shard

# The treebank's share of the words that the student trains on.
_GOLD_SHARE = 0.15
# With this much text a student is short of capacity, not of data.
_MUCH_TEXT = 1_000_000
_WITH_MUCH_TEXT = {
    "training.dropout": 0.08,
    "training.batcher.size": 2000,
    "training.eval_frequency": 1000,
    "*.optimizer.weight_decay": 0.04,
}


@dataclass(frozen=True, kw_only=True)
class Teaching:
    teacher: Job
    text: Path
    # The folder for the teacher's parses, if it is not in the run's.
    labels: Path | None = None
    # More treebanks whose sentences are kept out of the text.
    exclude: Sequence[Path] = ()
    credits: Path | None = None
    most_words: int | None = None
    passes: float = 6
    processes: int = 1


class Distillation(Course):
    def __init__(self, treebank: Path, teaching: Teaching) -> None:
        super().__init__(treebank)
        teaching.teacher.check(teaching.processes)
        self.teaching = teaching
        # Each one's words.
        self.shards: dict[Path, int] = {}

    @property
    def words(self) -> int:
        return sum(self.shards.values())

    @property
    def digest(self) -> str:
        names = [shard.name for shard in self.shards]
        return super().digest + text_digest(f"{self.teaching.passes} {names}")

    def prepare(self, out: Path, lang: str | None, check: Check) -> None:
        teaching, labels = self.teaching, self.teaching.labels or out / "labels"
        refuse_as_output([teaching.text], out, labels)
        sources = list(find_files([teaching.text], out, labels))
        super().prepare(out, lang, check)
        files = [self.corpus / "dev.conllu", self.corpus / "test.conllu"]
        files += [
            f for path in teaching.exclude for f in Treebank.open(path).data_files
        ]
        forget_pipeline()
        self.shards = label(
            pinned(teaching.teacher),
            sources,
            labels,
            chain.from_iterable(map(read_any, files)),
            teaching.most_words,
            teaching.processes,
        )
        forget_pipeline()
        if not self.words:
            raise ValueError("The text has no sentences to learn from.")

    def adjust(self, config: Config) -> None:
        if self.words >= _MUCH_TEXT:
            apply_variant(_WITH_MUCH_TEXT, config)
        # The lexicon, and so the model's size, stays about the same.
        apply_variant({"*.min_count": max(self.words // 500_000, 2)}, config)
        training, gold = config["training"], self.description["words"]["train"]
        # With little text, as long as on the treebank alone.
        usual = max(training["max_epochs"], 0) * gold / training["batcher"]["size"]
        usual = min(usual, training["max_steps"]) * (self.words < _MUCH_TEXT)
        words = self.teaching.passes * self.words / (1 - _GOLD_SHARE)
        training["max_steps"] = math.ceil(
            max(words / training["batcher"]["size"], usual)
        )

    def start(self, nlp: Language) -> Loop:
        pipes = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, StackPipe)]
        counts = Counter[str]()
        with progress_bar("Reading", self.words, "word") as bar:
            for shard, words in self.shards.items():
                examples = read_shard(nlp, shard)
                for pipe in pipes:
                    pipe.observe(examples)
                counts.update(t.text for example in examples for t in example.reference)
                bar.update(words)
        for pipe in pipes:
            if pipe.sources is not None:
                pipe.sources.word_counts.update(counts)
                pipe.learn_tables()
        # Streamed. It is set only now, as spaCy would initialise on 100 sentences.
        nlp.config["training"]["max_epochs"] = -1
        loop = super().start(nlp)
        gold = list(loop.corpus(nlp))
        # With little text, the treebank keeps its natural share.
        size = sum(map(len, gold))
        share = max(_GOLD_SHARE, size / (size + self.words))
        loop.corpus = Mixture(gold, list(self.shards), share)
        return loop

    def _credits(self, train: Path) -> tuple[dict[str, Any], list[Path]]:
        meta, documents = super()._credits(train)
        note = f"Also trained on {self.words:,} model-labelled words."
        meta["notes"] = f"{meta['notes']} {note}".strip()
        return meta, [*documents, *filter(None, [self.teaching.credits])]
