"""The commands for the papers' experiments and analyses."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ..formats.tables import markdown
from ..storage.files import UTF8
from .options import (
    DOWNLOADS,
    MODEL_HELP,
    WITH_SETTINGS,
    Downloads,
    Encoding,
    Json,
    Punctuation,
    WholeLabels,
    read_settings,
)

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
    downloads: Downloads = DOWNLOADS,
) -> None:
    """Train a grid, going on from where it stopped, and print it beside the papers."""
    from ..training import reproduce as grid

    settings = read_settings(context, out)
    cells = list(grid.plan(treebank or [], system or [], paper or []))
    print(
        grid.reproduce(
            cells, out, settings, downloads=downloads, punctuation=punctuation
        )
    )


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
    from ..evaluation import comparison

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
    from ..bulk.jobs import read_docs
    from ..evaluation.neighbours import find_neighbours, in_context
    from ..pipeline.models import load

    nlp = load(model)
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
    from ..bulk.jobs import read_docs
    from ..evaluation.cost import count_parameters, on_pipeline, take_turns
    from ..pipeline.models import load

    def task(nlp: Any) -> Any:
        return nlp.pipe(list(read_docs(nlp, file, encoding)))

    rows = []
    contenders = {model: on_pipeline(partial(load, model), task) for model in models}
    for model, seconds in take_turns(contenders).items():
        words = sum(map(len, read_docs(nlp := load(model), file, encoding)))
        rows.append([model, count_parameters(nlp), round(words / seconds)])
    print(markdown(["Model", "Parameters", "Words/s"], rows))
