"""The `stackprop` command. Commands import what they need, so that help is quick."""

import json
import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..files import replacing
from ..treebank.download import RELEASE
from ..treebank.download import fetch as fetch_treebank
from ..treebank.folder import Treebank

app = typer.Typer(
    help="Train, use and package stack-propagation parsers for spaCy.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

_DOWNLOADS = Path("treebanks")
TreebankName = Annotated[
    str,
    Argument(help="A folder of .conllu files, or a UD name such as UD_English-EWT."),
]
Downloads = Annotated[Path, Option(help="Where downloaded treebanks are kept.")]
Release = Annotated[str, Option(help="The UD release to download.")]
Lang = Annotated[str | None, Option(help="The language, if the file names lack it.")]
_MODEL_HELP = "A pipeline's folder, or an installed package."


class InputFormat(StrEnum):
    auto = "auto"
    text = "text"
    conllu = "conllu"


@app.command()
def fetch(
    treebank: TreebankName,
    downloads: Annotated[Path, Argument(help="Where to keep it.")] = _DOWNLOADS,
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
    release: Release = RELEASE,
    downloads: Downloads = _DOWNLOADS,
) -> None:
    """Check a treebank, and write train, dev and test as .spacy and .conllu."""
    from .training import make_corpus

    make_corpus(fetch_treebank(treebank, downloads, release), out, lang)


@app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True}
)
def train(
    context: typer.Context,
    treebank: TreebankName,
    out: Annotated[Path, Argument(help="The folder for model-best.")],
    config: Annotated[
        str | None, Option(help="A shipped config's name, or a file.")
    ] = None,
    resume: Annotated[
        bool, Option("--resume", help="Go on from a stopped run.")
    ] = False,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace an earlier run that is not resumed.")
    ] = False,
    lang: Lang = None,
    release: Release = RELEASE,
    downloads: Downloads = _DOWNLOADS,
) -> None:
    """Train a parser. After OUT, change any setting with --section.key value."""
    from spacy.cli._util import parse_config_overrides

    from .training import train as run

    for argument in treebank, str(out):
        if argument.startswith("--"):
            raise ValueError(f"Put {argument} after TREEBANK and OUT.")
    for argument in context.args:
        if argument.startswith("--") and "." not in argument.partition("=")[0]:
            raise ValueError(f"There is no option {argument}.")
    overrides = parse_config_overrides(list(context.args))
    folder = fetch_treebank(treebank, downloads, release)
    run(folder, out, config, overrides, lang=lang, resume=resume, overwrite=overwrite)


@app.command()
def parse(
    model: Annotated[str, Option("--model", "-m", help=_MODEL_HELP)],
    file: Annotated[
        Path | None, Argument(help="Plain text or CoNLL-U. Default: standard input.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Default: standard output.")
    ] = None,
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
    model: Annotated[str, Argument(help=_MODEL_HELP)],
    gold: Annotated[Path, Argument(help="A CoNLL-U file.")],
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Also write the JSON to this file.")
    ] = None,
) -> None:
    """Score a pipeline on gold words and sentences, as CoNLL 2018 does."""
    from ..evaluation import gold_words
    from .parsing import load, protect

    protect(gold, output)
    scores = gold_words.evaluate(load(model), gold)
    text = json.dumps(scores, indent=2)
    if output is not None:
        with replacing(output) as new:
            new.write_text(text + "\n")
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


def main() -> None:
    try:
        app(prog_name="stackprop")
    except BrokenPipeError:
        os._exit(1)  # nothing more can be flushed
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {error}")
