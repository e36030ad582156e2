"""A grid of treebanks by systems, beside the papers' figures."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

import spacy
import srsly

from ..evaluation import gold_words
from ..extras import require_torch
from ..formats.conllu import read_file
from ..formats.export import annotate
from ..formats.tables import markdown
from ..pipeline.docs.annotation import read_annotation
from ..pipeline.models import model_digest
from ..storage.digests import code_digest, file_digest, text_digest
from ..storage.folders import WHOLE, claim
from ..treebank.download import fetch
from .config import CONFIGS, load_config
from .course import Course
from .runs import Request, run

_METRICS = "UPOS", "XPOS", "UAS", "LAS"
_LICENSED = "wsj", "ctb"

_log = logging.getLogger(__name__)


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
    overwrite: bool = False,
) -> str:
    """Train and score the cells that are not done yet, and return the table."""
    require_torch()
    release = srsly.read_yaml(CONFIGS / "papers.yml")["release"]
    for cell in cells:
        load_config(cell.config, overrides)  # so that a slip shows before hours pass
    treebanks = _distinct({cell.treebank: cell.name for cell in cells})
    systems = _distinct({cell.system: Path(cell.system).name for cell in cells})
    rows: dict[str, list[list[Any]]] = {}
    for cell in cells:
        _log.info("%s on %s", cell.config, cell.name)
        name = treebanks[cell.treebank]
        scores = _run(
            fetch(cell.treebank, downloads, release),
            out / name / systems[cell.system],
            Request(cell.config, overrides, resume=True, overwrite=overwrite),
            punctuation and cell.name.lower() not in _LICENSED,
        )
        row = [name, *(scores[metric] for metric in _METRICS), cell.published]
        rows.setdefault(cell.system, []).append(row)
    table = [[s, *row] for s, own in rows.items() for row in (*own, *_average(own))]
    return markdown(["System", "Treebank", *_METRICS, "Paper's LAS"], table)


def _distinct(names: dict[str, str]) -> dict[str, str]:
    """Names for folders, by path. One that several paths have gains a suffix."""
    counts = Counter(names.values())
    return {
        path: name if counts[name] == 1 else f"{name}-{text_digest(path)[:6]}"
        for path, name in names.items()
    }


def _run(
    treebank: Path, out: Path, request: Request, punctuation: bool
) -> dict[str, Any]:
    course = Course(treebank, join_roots=True)
    model = run(course, out, request)
    test = course.corpus / "test.conllu"
    recipe = model_digest(str(model)), file_digest(test), punctuation, code_digest()
    with claim(out, "reproduce") as folder:
        if folder.is_new and (out / "scores.json").exists():
            folder.inherit(WHOLE, [out / "scores.json", out / "test.conllu"])
        if not folder.is_current(WHOLE, recipe):
            nlp = spacy.load(model)
            gold_tags = nlp.config["corpora"]["dev"].get("gold_tags", False)
            examples = gold_words.predict(nlp, test, gold_tags=gold_tags)
            parses = read_annotation([example.predicted for example in examples])
            text = "".join(map(str, annotate(list(read_file(test)), parses)))
            scores = gold_words.assess(
                examples, whole_labels=True, punctuation=punctuation
            )
            with folder.replacing(WHOLE, recipe) as new:
                new.mkdir()
                (new / "test.conllu").write_text(text, encoding="utf-8")
                srsly.write_json(new / "scores.json", scores)
        return srsly.read_json(out / "scores.json")


def _average(rows: list[list[Any]]) -> list[list[Any]]:
    _, *columns = zip(*rows, strict=True)
    means = [None if None in column else mean(column) for column in columns]
    return [["average", *means]] if len(rows) > 1 else []
