"""The commands for the papers' experiments and analyses."""

import json
import sys
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..formats.lines import UTF8
from ..formats.tables import markdown
from ..treebank.download import DOWNLOADS
from .options import (
    MODEL_HELP,
    WITH_SETTINGS,
    Downloads,
    Encoding,
    Json,
    Punctuation,
    WholeLabels,
    read_settings,
)
lazy from ..bulk.jobs import read_docs
lazy from ..evaluation import comparison, cost
lazy from ..evaluation.neighbours import find_neighbours, in_context
lazy from ..pipeline.models import open_model
lazy from ..training import reproduce as grid

app = typer.Typer()
Text = Annotated[Path, Argument(help="Plain text or CoNLL-U.")]


@app.command(context_settings=WITH_SETTINGS)
def reproduce(
    context: typer.Context,
    out: Annotated[Path, Argument(help="The folder for the runs.")],
    treebank: Annotated[
        list[str] | None,
        Option(help="A folder, a UD name or a code such as eu. Default: the paper's."),
    ] = None,
    system: Annotated[
        list[str] | None, Option(help="A config such as yang+pipeline. Default: all.")
    ] = None,
    paper: Annotated[
        list[str] | None, Option(help="All the systems of zhang_weiss, or of yang.")
    ] = None,
    punctuation: Punctuation = True,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Train again where settings or data changed.")
    ] = False,
    downloads: Downloads = DOWNLOADS,
) -> None:
    """Train a grid, going on from where it stopped, and print it beside the papers."""
    settings = read_settings(context, out)
    cells = list(grid.plan(treebank or [], system or [], paper or []))
    with redirect_stdout(sys.stderr):
        table = grid.reproduce(
            cells,
            out,
            settings,
            downloads=downloads,
            punctuation=punctuation,
            overwrite=overwrite,
        )
    print(table)


@app.command()
def compare(
    gold: Annotated[Path, Argument(help="A CoNLL-U file.")],
    first: Annotated[
        Path, Argument(help="A parse of its words, such as a pipeline's.")
    ],
    second: Annotated[Path, Argument(help="Another parse of them.")],
    whole_labels: WholeLabels = False,
    punctuation: Punctuation = True,
    as_json: Json = False,
    encoding: Encoding = UTF8,
) -> None:
    """Test two parses' difference in LAS, and split it by the first's tag errors."""
    result = comparison.compare(
        gold,
        first,
        second,
        whole_labels=whole_labels,
        punctuation=punctuation,
        encoding=encoding,
    )
    if as_json:
        print(json.dumps(result, indent=2))
        return
    p = result.pop("p")
    rows = ([name, *row.values()] for name, row in result.items())
    print(markdown(["Words", "Count", "First's LAS", "Second's LAS"], rows))
    print(f"Paired t-test over sentences: p = {p:.2g}")


@app.command()
def neighbours(
    model: Annotated[str, Argument(help=MODEL_HELP)],
    file: Text,
    sentence: Annotated[str, Argument(help="The word's context.")],
    word: Annotated[str, Argument(help="A word of that sentence.")],
    count: Annotated[int, Option("--count", "-n", min=1)] = 3,
    encoding: Encoding = UTF8,
) -> None:
    """Find the words in FILE that are nearest to WORD in the tagger's hidden layer."""
    nlp = open_model(model)
    docs = read_docs(nlp, file, encoding)
    for cosine, token in find_neighbours(nlp, sentence, word, docs, count):
        print(f"{cosine:.3f}  {in_context(token)}")


@app.command()
def measure(
    file: Text,
    models: Annotated[list[str], Argument(help="Pipelines' folders, or packages.")],
    encoding: Encoding = UTF8,
) -> None:
    """Count each model's parameters, and time it on FILE's words, taking turns."""
    rows = cost.measure(models, partial(read_docs, source=file, encoding=encoding))
    print(markdown(["Model", "Parameters", "Words/s"], rows))
