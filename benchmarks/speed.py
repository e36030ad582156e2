"""Words a second on one core, beside spaCy's tok2vec, tagger and parser, and UDPipe."""

import argparse
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.language import Language

from spacy_stackprop.data.options import Options
from spacy_stackprop.evaluation.cost import Contender, on_pipeline, take_turns
from spacy_stackprop.formats.conllu import read_file
from spacy_stackprop.formats.tables import markdown
from spacy_stackprop.pipeline import models

from .process import require_one_thread

_PARAGRAPH = 10  # sentences
RAW, TOKENISED, SINGLY = (
    "`nlp.pipe`, raw text",
    "`nlp.pipe`, tokenised Docs",
    "`nlp(text)`, a sentence a call",
)


def read_sentences(paths: Iterable[Path], words: int) -> dict[str, list[str]]:
    """Each distinct text and its words, until there are this many."""
    found: dict[str, list[str]] = {}
    for sentence in (sentence for path in paths for sentence in read_file(path)):
        if sentence.text not in found and words > 0:
            found[sentence.text] = [word.form for word in sentence.words]
            words -= len(sentence.lines)
    if words > 0:
        raise ValueError(f"The files are {words:,} words short.")
    return found


def joined(lines: list[str], gap: str = " ") -> list[str]:
    starts = range(0, len(lines), _PARAGRAPH)
    return [gap.join(lines[start : start + _PARAGRAPH]) for start in starts]


def tasks(texts: list[str]) -> dict[str, Callable[[Language], Iterable[Any]]]:
    paragraphs = joined(texts)
    return {
        RAW: lambda nlp: nlp.pipe(paragraphs),
        TOKENISED: lambda nlp: nlp.pipe(list(map(nlp.make_doc, paragraphs))),
        SINGLY: lambda nlp: map(nlp, texts),
    }


def on_udpipe(path: Path, task: str, sentences: dict[str, list[str]]) -> Contender:
    from . import udpipe

    inputs = {
        RAW: joined(list(sentences)),
        TOKENISED: joined(list(map(" ".join, sentences.values())), "\n"),
        SINGLY: list(sentences),
    }
    return lambda: map(udpipe.load(path, task == TOKENISED), inputs[task])


def load_stock(model: str) -> Language:
    return spacy.load(model, enable=["tok2vec", "tagger", "parser"])


def load_ours(model: str, lemmas: bool) -> Language:
    models.set_options(nlp := models.open_model(model), Options(lemmas=lemmas))
    return nlp


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="CoNLL-U, for its texts")
    parser.add_argument("--models", nargs="+", required=True, metavar="NAME=MODEL")
    parser.add_argument(
        "--lemmas", nargs="*", default=[], help="names to time with them too"
    )
    parser.add_argument("--spacy", default="en_core_web_sm", help="its name or folder")
    parser.add_argument("--udpipe", type=Path, help="a model from benchmarks.udpipe")
    parser.add_argument("--words", type=int, default=200_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--json", type=Path, help="where to keep the rates")
    arguments = parser.parse_args()
    require_one_thread()
    sentences = read_sentences(arguments.files, arguments.words)
    words = sum(map(len, sentences.values()))
    loaders = {"spaCy": partial(load_stock, arguments.spacy)}
    for entry in arguments.models:
        name, model = entry.split("=", 1) if "=" in entry else (entry, entry)
        loaders[name] = partial(load_ours, model, False)
        if name in arguments.lemmas:
            loaders[f"{name}, with lemmas"] = partial(load_ours, model, True)
    rates = {}
    for title, task in tasks(list(sentences)).items():
        contenders = {name: on_pipeline(load, task) for name, load in loaders.items()}
        if arguments.udpipe:
            contenders["UDPipe 1"] = on_udpipe(arguments.udpipe, title, sentences)
        seconds = take_turns(contenders, arguments.rounds)
        rates[title] = {name: words / value for name, value in seconds.items()}
    rows = (
        [
            name,
            *(f"{r[name]:,.0f} ({r[name] / r['spaCy']:.1f}x)" for r in rates.values()),
        ]
        for name in rates[RAW]
    )
    print(markdown([f"Words/s on {words:,} words", *rates], rows))
    if arguments.json:
        srsly.write_json(arguments.json, rates)


if __name__ == "__main__":
    main()
