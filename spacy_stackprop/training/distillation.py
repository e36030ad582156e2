"""`stackprop distill`: a student learns from a teacher's parses and from a treebank."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from spacy.language import Language
from thinc.api import Config

from ..bulk import paths
from ..bulk.jobs import Job, forget_pipeline, pinned
from ..bulk.progress import progress_bar
from ..formats.conllx import read_any
from ..pipeline.base import StackPipe
from ..treebank.folder import Treebank
from .config import apply_variant
from .labelling import label
from .loop import Run
from .runs import Course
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


@dataclass
class Distillation(Course):
    teacher: Job
    text: Path
    out: Path
    labels: Path
    exclude: Sequence[Path]
    credits: Path | None
    most_words: int | None
    passes: float
    processes: int

    def prepare(self, corpus: Path) -> str:
        sources = list(paths.find_files([self.text], self.out, self.labels))
        files = [corpus / "dev.conllu", corpus / "test.conllu"]
        files += [
            file for path in self.exclude for file in Treebank.open(path).data_files
        ]
        forget_pipeline()
        self.shards = label(
            pinned(self.teacher),
            sources,
            self.labels,
            chain.from_iterable(map(read_any, files)),
            self.most_words,
            self.processes,
        )
        forget_pipeline()
        self.words = sum(self.shards.values())
        if not self.words:
            raise ValueError("The text has no sentences to learn from.")
        return paths.digest_of(f"{self.passes} {[shard.name for shard in self.shards]}")

    def adjust(self, config: Config, description: dict[str, Any]) -> None:
        if self.words >= _MUCH_TEXT:
            apply_variant(_WITH_MUCH_TEXT, config)
        # The lexicon, and so the model's size, stays about the same.
        apply_variant({"*.min_count": max(self.words // 500_000, 2)}, config)
        training, gold = config["training"], description["words"]["train"]
        # With little text, as long as on the treebank alone.
        usual = max(training["max_epochs"], 0) * gold / training["batcher"]["size"]
        usual = min(usual, training["max_steps"]) * (self.words < _MUCH_TEXT)
        words = self.passes * self.words / (1 - _GOLD_SHARE)
        training["max_steps"] = math.ceil(
            max(words / training["batcher"]["size"], usual)
        )

    def start(self, nlp: Language, out: Path, documents: list[Path]) -> Run:
        pipes = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, StackPipe)]
        with progress_bar("Reading", self.words, "word") as bar:
            for shard, words in self.shards.items():
                examples = read_shard(nlp, shard)
                for pipe in pipes:
                    pipe.observe(examples)
                bar.update(words)
        note = f"Also trained on {self.words:,} model-labelled words."
        nlp.meta["notes"] = f"{nlp.meta['notes']} {note}".strip()
        # Streamed. It is set only now, as spaCy would initialise on 100 sentences.
        nlp.config["training"]["max_epochs"] = -1
        run = Run(nlp, out, [*documents, *filter(None, [self.credits])])
        gold = list(run.corpus(nlp))
        # With little text, the treebank keeps its natural share.
        size = sum(map(len, gold))
        share = max(_GOLD_SHARE, size / (size + self.words))
        run.corpus = Mixture(gold, list(self.shards), share)
        return run
