"""Scoring a pipeline on a CoNLL-U file's own words and sentences."""

from pathlib import Path

from spacy.language import Language
from spacy.training import Example

from ..formats.lines import UTF8
from ..treebank.examples import read_examples
from .scores import score

# The CoNLL 2018 scorer's names, and spaCy's.
METRICS = {
    "UPOS": "pos_acc",
    "XPOS": "tag_acc",
    "Feats": "morph_acc",
    "Lemmas": "lemma_acc",
    "UAS": "dep_uas",
    "LAS": "dep_las",
}


def predict(
    nlp: Language, gold: Path, *, gold_tags: bool = False, encoding: str = UTF8
) -> list[Example]:
    examples = read_examples(nlp.vocab, gold, gold_tags, encoding)
    if not examples:
        raise ValueError(f"{gold} holds no sentences.")
    docs = nlp.pipe(example.predicted for example in examples)
    return [Example(doc, e.reference) for doc, e in zip(docs, examples, strict=True)]


def assess(examples: list[Example], **conventions: bool) -> dict[str, float | None]:
    """Percentages, which are None where a side has no such annotation, and counts."""
    return as_percentages(score(examples, **conventions)) | {
        "words": sum(len(example.reference) for example in examples),
        "sentences": len(examples),
    }


def as_percentages(scores: dict[str, float | None]) -> dict[str, float | None]:
    values = {name: scores.get(key) for name, key in METRICS.items()}
    return {
        name: None if value is None else 100 * value for name, value in values.items()
    }


def summarise(percentages: dict[str, float | None]) -> str:
    """Without the counts, whose names are in small letters."""
    values = ((name, value) for name, value in percentages.items() if name[0].isupper())
    return "  ".join(
        f"{name} {value:.2f}" for name, value in values if value is not None
    )
