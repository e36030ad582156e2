"""Two systems' parses of the same words, side by side."""

from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from spacy.vocab import Vocab
lazy from scipy.stats import ttest_rel

from ..data.analysis import Annotation
from ..data.arrays import Bools
from ..extras import require
from ..formats.conllu import Sentence
from ..formats.conllx import read_any
from ..pipeline.docs.annotation import read_annotation
from ..pipeline.docs.gold_words import gold_doc
from .scores import Pairing


def compare(
    gold: Path,
    first: Path,
    second: Path,
    *,
    whole_labels: bool,
    punctuation: bool,
    encoding: str,
) -> dict[str, Any]:
    """LAS on all words, and on those that `first` tags wrongly and rightly.

    `p` is from a two-sided paired t-test on each sentence's count of right arcs.
    """
    require("scipy", "The t-test")
    sentences = list(read_any(gold, encoding))
    if not sentences:
        raise ValueError(f"{gold} holds no sentences.")
    truth = _annotation(sentences)
    systems = [
        _annotation(_same_words(path, sentences, encoding)) for path in (first, second)
    ]
    arcs = [Pairing(s, truth).arcs(whole_labels, punctuation) for s in systems]
    counted = arcs[0].has_label

    def scores(words: Bools) -> dict[str, Any]:
        las = [100 * a.labelled[words].mean() if words.any() else None for a in arcs]
        return {"words": int(words.sum()), "first": las[0], "second": las[1]}

    result: dict[str, Any] = {"all": scores(counted)}
    for column in "pos", "tag":
        guess, tags = (np.array(side.labels(column)) for side in (systems[0], truth))
        if (guess != "").any() and (known := counted & (tags != "")).any():
            result["wrong tag"] = scores(known & (guess != tags))
            result["right tag"] = scores(known & (guess == tags))
            break
    numbers = truth.batch.text_numbers[truth.batch.word_tokens]
    counts = [np.bincount(numbers, a.labelled & counted) for a in arcs]
    differs = len(sentences) > 1 and (counts[0] != counts[1]).any()
    return result | {
        "p": float(ttest_rel(counts[0], counts[1]).pvalue) if differs else 1.0
    }


def _annotation(sentences: list[Sentence]) -> Annotation:
    vocab = Vocab()
    return read_annotation([gold_doc(vocab, sentence) for sentence in sentences])


def _same_words(path: Path, gold: list[Sentence], encoding: str) -> list[Sentence]:
    sentences = list(read_any(path, encoding))
    for ours, theirs in zip_longest(sentences, gold):
        if ours is None or theirs is None:
            raise ValueError(
                f"{path} has {len(sentences)} sentences, and the gold file {len(gold)}."
            )
        if [word.form for word in ours.words] != [word.form for word in theirs.words]:
            raise ours.error(0, "this sentence's words are not the gold file's")
    return sentences
