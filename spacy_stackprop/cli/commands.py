"""The commands that go from a treebank to a wheel, and that use a model."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..files import writing
from ..treebank.download import RELEASE
from ..treebank.download import fetch as fetch_treebank
from ..treebank.folder import Treebank
from .options import (
    CONFIG_HELP,
    DOWNLOADS,
    MODEL_HELP,
    WITH_SETTINGS,
    Downloads,
    Json,
    Lang,
    Output,
    Punctuation,
    Release,
    TreebankName,
    WholeLabels,
    read_settings,
)

app = typer.Typer()


class InputFormat(StrEnum):
    auto = "auto"
    text = "text"
    conllu = "conllu"


@app.command()
def fetch(
    treebank: TreebankName,
    downloads: Annotated[Path, Argument(help="Where to keep it.")] = DOWNLOADS,
    release: Release = RELEASE,
) -> None:
    """Download a UD treebank, unless it is there already, and print its folder."""
    folder = fetch_treebank(treebank, downloads, release)
    Treebank.open(folder)
    print(folder)


@app.command()
def convert(
    treebank: TreebankName,
    out: Annotated[Path, Argument(help="The folder for the corpus.")],
    lang: Lang = None,
    join_roots: Annotated[
        bool,
        Option("--join-roots", help="Hang a sentence's later roots from its first."),
    ] = False,
    release: Release = RELEASE,
    downloads: Downloads = DOWNLOADS,
) -> None:
    """Check a treebank, and write train, dev and test as .spacy and .conllu."""
    from .training import make_corpus

    make_corpus(fetch_treebank(treebank, downloads, release), out, lang, join_roots)


@app.command(context_settings=WITH_SETTINGS)
def config(
    context: typer.Context,
    name: Annotated[str, Argument(help=CONFIG_HELP)] = "default",
    output: Output = None,
) -> None:
    """Write a config, to edit or for `spacy train`. It takes --section.key value."""
    from ..config import load_config

    text = load_config(name, read_settings(context, name)).to_str(interpolate=False)
    with writing(output) as file:
        file.write(f"{text}\n".encode())


@app.command(context_settings=WITH_SETTINGS)
def train(
    context: typer.Context,
    treebank: TreebankName,
    out: Annotated[Path, Argument(help="The folder for model-best.")],
    config: Annotated[str | None, Option(help=CONFIG_HELP)] = None,
    resume: Annotated[
        bool, Option("--resume", help="Go on from a stopped run.")
    ] = False,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace an earlier run that is not resumed.")
    ] = False,
    lang: Lang = None,
    release: Release = RELEASE,
    downloads: Downloads = DOWNLOADS,
) -> None:
    """Train a parser. After OUT, change any setting with --section.key value."""
    from .training import train as run

    overrides = read_settings(context, treebank, out)
    folder = fetch_treebank(treebank, downloads, release)
    run(folder, out, config, overrides, lang=lang, resume=resume, overwrite=overwrite)


@app.command()
def parse(
    model: Annotated[str, Option("--model", "-m", help=MODEL_HELP)],
    file: Annotated[
        Path | None, Argument(help="Plain text or CoNLL-U. Default: standard input.")
    ] = None,
    output: Output = None,
    input_format: Annotated[
        InputFormat, Option(help="auto goes by the suffix and the first line of data.")
    ] = InputFormat.auto,
) -> None:
    """Parse text, or the words of a CoNLL-U file, and write CoNLL-U."""
    from .parsing import load, parse_file

    file, output = (None if path == Path("-") else path for path in (file, output))
    parse_file(load(model), file, output, input_format.value)


@app.command()
def evaluate(
    model: Annotated[str, Argument(help=MODEL_HELP)],
    gold: Annotated[Path, Argument(help="A CoNLL-U file.")],
    as_json: Json = False,
    whole_labels: WholeLabels = False,
    punctuation: Punctuation = True,
    gold_tags: Annotated[
        bool, Option("--gold-tags", help="Give the model the file's tags.")
    ] = False,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Also write the JSON to this file.")
    ] = None,
) -> None:
    """Score a pipeline on gold words and sentences, as CoNLL 2018 does."""
    from ..evaluation import gold_words
    from .parsing import load, protect

    protect(gold, output)
    examples = gold_words.predict(load(model), gold, gold_tags=gold_tags)
    scores = gold_words.assess(
        examples, whole_labels=whole_labels, punctuation=punctuation
    )
    text = json.dumps(scores, indent=2)
    if output is not None:
        with writing(output) as file:
            file.write(f"{text}\n".encode())
    print(text if as_json else gold_words.summarise(scores))


@app.command()
def package(
    model: Annotated[Path, Argument(help="A trained pipeline's folder.")],
    out: Annotated[Path, Argument(help="The folder for the wheel.")],
    scores: Annotated[
        Path | None, Option(help="Test scores from `evaluate -o`, in place of dev's.")
    ] = None,
    name: Annotated[
        str | None, Option(help="The name after the language code.")
    ] = None,
    version: Annotated[str | None, Option(help="The wheel's version.")] = None,
) -> None:
    """Build an installable wheel, with the treebank's licence and the scores."""
    from .packaging import build_wheel

    build_wheel(model, out, scores_path=scores, name=name, version=version)
