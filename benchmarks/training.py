"""Train on treebanks, one thread a run, and print test scores and costs."""

import argparse
from dataclasses import asdict
from pathlib import Path
from typing import Any

import spacy
import srsly

from spacy_stackprop.evaluation.gold_words import assess, predict
from spacy_stackprop.formats.tables import markdown
from spacy_stackprop.treebank.convert import convert
from spacy_stackprop.treebank.folder import Treebank

from . import baseline
from .process import run_module

COLUMNS = {
    "treebank": "Treebank",
    "system": "System",
    "train_words": "Train words",
    "UPOS": "UPOS",
    "UAS": "UAS",
    "LAS": "LAS",
    "cpu_minutes": "CPU minutes",
    "peak_gigabytes": "Peak GB",
}


def measure(treebank: Path, system: str, out: Path) -> dict[str, Any]:
    """A run's row, which is kept in its folder so that it is trained once."""
    name = "/".join(treebank.resolve().parts[-2:])
    folder = out / name / system
    if not (row := folder / "row.json").exists():
        corpus = folder / "corpus"
        description = convert(Treebank.open(treebank), corpus)
        if system == "spacy":
            cost = baseline.train(corpus, description["lang"], folder)
            nlp = baseline.load(folder / "model-best")
        else:
            options = "--config", system, "--overwrite"
            cost = run_module("spacy_stackprop", "train", corpus, folder, *options)
            nlp = spacy.load(folder / "model-best")
        scores = assess(predict(nlp, corpus / "test.conllu"))
        run = {"treebank": name, "system": system}
        size = {"train_words": description["words"]["train"]}
        srsly.write_json(row, run | size | scores | asdict(cost))
    return srsly.read_json(row)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder for the runs")
    parser.add_argument("treebanks", type=Path, nargs="+")
    parser.add_argument(
        "--systems",
        nargs="+",
        default=["default"],
        help="names of our configs, and 'spacy' for its own tagger and parser",
    )
    arguments = parser.parse_args()
    rows = [
        measure(treebank, system, arguments.out)
        for treebank in arguments.treebanks
        for system in arguments.systems
    ]
    print(markdown(list(COLUMNS.values()), ([r[key] for key in COLUMNS] for r in rows)))


if __name__ == "__main__":
    main()
