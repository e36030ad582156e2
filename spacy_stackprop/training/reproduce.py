"""`stackprop reproduce`: treebanks by systems, beside the papers' figures."""

import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

import spacy
import srsly

from ..evaluation import gold_words
from ..formats.conllu import read_file
from ..formats.export import annotate
from ..formats.tables import markdown
from ..storage.files import replacing
from ..treebank.download import fetch
from ..treebank.folder import Treebank
from .config import CONFIGS, load_config
from .loop import BEST
from .runs import make_corpus, train

_METRICS = "UPOS", "XPOS", "UAS", "LAS"
_LICENSED = "wsj", "ctb"


@dataclass
class Cell:
    treebank: str  # a folder or a UD name
    system: str
    config: str  # the system, with what its paper adds for this treebank
    published: float | None

    @property
    def name(self) -> str:
        return Path(self.treebank).resolve().name


def plan(treebanks: list[str], systems: list[str], papers: list[str]) -> Iterator[Cell]:
    """What is not named is all that the papers have."""
    known = srsly.read_yaml(CONFIGS / "papers.yml")
    if unknown := set(papers) - known["papers"].keys():
        raise ValueError(
            f"'{min(unknown)}' is not one of: {', '.join(known['papers'])}."
        )
    codes = {name: code for code, name in known["treebanks"].items()}
    chosen = papers or known["papers"]
    for system in systems or [s for p in chosen for s in known["papers"][p]["systems"]]:
        paper = known["papers"].get(system.partition("+")[0], {})
        own = paper.get("treebanks", list(known["treebanks"]))
        figures = dict(zip(own, paper.get("systems", {}).get(system, ()), strict=False))
        figures |= {n: f.get(system) for n, f in paper.get("licensed", {}).items()}
        for treebank in treebanks or own:
            if not Path(treebank).exists():
                treebank = known["treebanks"].get(treebank, treebank)
            name = Path(treebank).resolve().name
            code = codes.get(name, name.lower())
            extra = paper.get("always", {}).get(code)
            config = f"{system}+{extra}" if extra else system
            yield Cell(treebank, system, config, figures.get(code))


def reproduce(
    cells: list[Cell],
    out: Path,
    overrides: dict[str, Any],
    *,
    downloads: Path,
    punctuation: bool,
) -> str:
    """Train and score the cells that are not done yet, and return the table."""
    release = srsly.read_yaml(CONFIGS / "papers.yml")["release"]
    for cell in cells:
        load_config(cell.config, overrides)  # so that a slip shows before hours pass
    rows: dict[str, list[list[Any]]] = {}
    for cell in cells:
        folder = out / cell.name / Path(cell.system).name
        settings = {
            "treebank": str(fetch(cell.treebank, downloads, release).resolve()),
            "overrides": overrides,
            "punctuation": punctuation and cell.name.lower() not in _LICENSED,
        }
        if not (result := folder / "scores.json").exists():
            with redirect_stdout(sys.stderr):
                print(f"{cell.config} on {cell.name}")
                scores = _run(cell.config, folder, **settings)  # type: ignore[arg-type]
            with replacing(result) as new:
                srsly.write_json(new, scores | {"settings": settings})
        scores = srsly.read_json(result)
        if scores["settings"] != settings:
            raise ValueError(f"{folder} had other settings or data. Name another OUT.")
        row = [cell.name, *(scores[name] for name in _METRICS), cell.published]
        rows.setdefault(cell.system, []).append(row)
    table = [[s, *row] for s, own in rows.items() for row in (*own, *_average(own))]
    return markdown(["System", "Treebank", *_METRICS, "Paper's LAS"], table)


def _run(
    config: str,
    folder: Path,
    treebank: str,
    overrides: dict[str, Any],
    punctuation: bool,
) -> dict[str, Any]:
    corpus = folder / "corpus"
    make_corpus(Treebank.open(Path(treebank)), corpus, None, join_roots=True)
    train(corpus, folder, config, overrides, lang=None, resume=True, overwrite=False)
    nlp = spacy.load(folder / BEST)
    gold_tags = nlp.config["corpora"]["dev"].get("gold_tags", False)
    examples = gold_words.predict(nlp, corpus / "test.conllu", gold_tags=gold_tags)
    sentences = list(read_file(corpus / "test.conllu"))
    parses = "".join(map(str, annotate(sentences, [e.predicted for e in examples])))
    (folder / "test.conllu").write_text(parses, encoding="utf-8")
    return gold_words.assess(examples, whole_labels=True, punctuation=punctuation)


def _average(rows: list[list[Any]]) -> list[list[Any]]:
    _, *columns = zip(*rows, strict=True)
    means = [None if None in column else mean(column) for column in columns]
    return [["average", *means]] if len(rows) > 1 else []
