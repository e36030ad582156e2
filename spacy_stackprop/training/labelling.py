"""A teacher labels text, shard by shard, so that it can go on after a stop."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import srsly
from spacy.vocab import Vocab

from ..bulk.jobs import Job, in_batches, pipeline, records_of
from ..bulk.parsing import parsed_sentences
from ..bulk.processes import batch_map
from ..bulk.progress import progress_bar
from ..formats.conllu import Sentence
from ..formats.inputs import Record
from ..pipeline.docs.gold_words import gold_doc
from ..pipeline.models import locate
from ..storage.digests import file_digest, files_digest, text_digest
from ..storage.files import replacing
from ..treebank.convert import new_docbin
from .shards import fingerprints

_SHARD_WORDS = 20_000
# Longer sentences are mostly lists, or several that were run together.
_LONGEST = 120

_log = logging.getLogger(__name__)


def label(
    job: Job,
    sources: Sequence[Path],
    folder: Path,
    held_out: Iterable[Sentence],
    most_words: int | None,
    processes: int,
) -> dict[Path, int]:
    """Each shard and its words. Sentences that are among `held_out` are dropped."""
    banned = {mark for sentence in held_out for mark in fingerprints(sentence)}
    settings = repr((files_digest([locate(job.model)]), sorted(banned)))
    shards: dict[Path, int] = {}
    with progress_bar("Labelling", most_words, "word") as bar:
        batches = _batches(job, sources)
        pipeline(job)  # for the processes that fork
        work = partial(_make_shard, job, folder, text_digest(settings), banned)
        with batch_map(processes) as spread:
            dropped = 0
            for shard, words, left_out in spread(work, batches):
                shards[shard], dropped = words, dropped + left_out
                bar.update(words)
                if most_words and sum(shards.values()) >= most_words:
                    break
    _log.info(
        f"The teacher labelled {sum(shards.values()):,} words. {dropped:,} sentences "
        "were dropped for being in a dev or test set."
    )
    return shards


def _batches(job: Job, sources: Sequence[Path]) -> Iterator[list[Record]]:
    for source in sources:
        yield from in_batches(records_of(job, source), _SHARD_WORDS)


def _make_shard(
    job: Job, folder: Path, settings: str, banned: set[str], records: list[Record]
) -> tuple[Path, int, int]:
    """It is named after all that it depends on, so one that is whole is right."""
    shard = folder / f"{text_digest(repr((settings, records)))}.spacy"
    counts = shard.with_suffix(".json")
    if not _is_whole(shard, counts):
        nlp, vocab, kept, dropped = pipeline(job), Vocab(), new_docbin(), 0
        for sentence in parsed_sentences(nlp, records):
            sentence.lines = [0] * len(sentence.words)
            if fingerprints(sentence) & banned:
                dropped += 1
            elif len(sentence.rows) <= _LONGEST:
                kept.add(gold_doc(vocab, sentence))
        with replacing(shard) as new:
            kept.to_disk(new)
        with replacing(counts) as new:
            srsly.write_json(
                new, [sum(map(len, kept.tokens)), dropped, file_digest(shard)]
            )
    words, dropped, *_ = srsly.read_json(counts)
    return shard, words, dropped


def _is_whole(shard: Path, counts: Path) -> bool:
    """Version 0.2.0 kept no digest after the counts."""
    try:
        return srsly.read_json(counts)[2:] in ([file_digest(shard)], [])
    except OSError, ValueError:
        return False
