"""Scoring a pipeline from a CoNLL-U file's text, as the CoNLL 2018 scorer does."""

from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.training import Example

from ..formats.conllu import Sentence
from ..formats.conllx import read_gold
from ..formats.lines import UTF8
from ..pipeline.docs.conllu import written_doc
from .gold_words import as_percentages
from .scores import Pairing, compare_sets

# The features that the shared task scores.
_UNIVERSAL = {
    *("Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident"),
    *("Foreign", "Gender", "Mood", "NumType", "Number", "Person", "Polarity"),
    *("Polite", "Poss", "PronType", "Reflex", "Tense", "VerbForm", "Voice"),
}


def predict(nlp: Language, gold: Path, *, encoding: str = UTF8) -> list[Example]:
    """An Example for each paragraph."""
    paragraphs: list[list[Sentence]] = []
    for sentence in read_gold(gold, encoding):
        if sentence.opens_paragraph or not paragraphs:
            paragraphs.append([])
        paragraphs[-1].append(sentence)
    if not paragraphs:
        raise ValueError(f"{gold} holds no sentences.")
    references = [written_doc(nlp.vocab, sentences) for sentences in paragraphs]
    docs = nlp.pipe(nlp.tokenizer(reference.text) for reference in references)
    return list(map(Example, docs, references, strict=True))


def assess(examples: list[Example], **conventions: bool) -> dict[str, float | None]:
    """F1 in percent, which is None where a side has no such annotation, and counts."""
    pairing = Pairing.of(examples)
    scores = pairing.scores(**conventions)
    every = np.ones(len(pairing.gold.heads), bool)
    sides = pairing.alignment.predicted, pairing.alignment.gold
    tokens = (set(zip(side.starts, side.ends, strict=True)) for side in sides)

    def agreement(column: str, view: Any = str, blank_is_right: bool = False) -> Any:
        guess, truth = pairing.labels(column)
        if scores[f"{column}_acc"] is None:
            return None
        pairs = zip(guess[pairing.words], truth[pairing.partners], strict=True)
        right = [view(a) == view(b) or (blank_is_right and b in "_") for a, b in pairs]
        return pairing.f1(np.array(right, bool), every)

    shares = {
        "Tokens": compare_sets(*tokens)[2],
        "Sentences": scores["sents_f"],
        "Words": pairing.f1(every[pairing.partners], every),
        "UPOS": agreement("pos"),
        "XPOS": agreement("tag"),
        "UFeats": agreement("morph", _universal),
        "Lemmas": agreement("lemma", blank_is_right=True),
    }
    official = {name: share and 100 * share for name, share in shares.items()}
    counts = {"words": len(every), "sentences": int(pairing.gold.first.sum())}
    return official | as_percentages(scores) | official | counts


def _universal(features: str) -> set[str]:
    return {
        pair for pair in features.split("|") if pair.partition("=")[0] in _UNIVERSAL
    }
