"""The commands that use a model."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..data.options import LineBreaks, Options
from ..formats.lines import UTF8
from ..formats.names import InputFormat, OutputFormat
from .options import (
    MODEL_HELP,
    Encoding,
    Format,
    GpuId,
    Json,
    Processes,
    Punctuation,
    TextKey,
    WholeLabels,
    file_option,
    names_a_folder,
)
lazy from ..bulk.jobs import Job
lazy from ..bulk.paths import format_of
lazy from ..bulk.routing import parse_inputs
lazy from ..evaluation.evaluate import evaluate_model
lazy from ..evaluation.gold_words import summarise

app = typer.Typer()


@app.command()
def parse(
    files: Annotated[
        list[Path] | None,
        Argument(
            help="Files, compressed or not, and folders. Default: standard input."
        ),
    ] = None,
    model: Annotated[str, Option("--model", "-m", help=MODEL_HELP)] = "en",
    output: Annotated[
        str | None,
        Option(
            "--output",
            "-o",
            help="A file, or a folder for one output a file. Default: standard output.",
        ),
    ] = None,
    input_format: Format = InputFormat.auto,
    output_format: Annotated[
        OutputFormat | None, Option(help="Default: by the suffix, or else conllu.")
    ] = None,
    encoding: Encoding = UTF8,
    text_key: TextKey = "text",
    lemmas: Annotated[bool, Option(help="Without them it is a little faster.")] = True,
    confidence: Annotated[
        bool, Option("--confidence", help="Write each arc's probability in MISC.")
    ] = False,
    line_breaks: Annotated[
        LineBreaks,
        Option(help="With end, a line break ends a sentence, as in a chat log."),
    ] = LineBreaks.space,
    n_process: Processes = 1,
    scheduler: Annotated[
        str | None, Option(help="A Dask scheduler's address, to parse a folder there.")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Parse a folder's finished files again.")
    ] = False,
    gpu_id: GpuId = -1,
) -> None:
    """Parse text or CoNLL-U, and write CoNLL-U, spaCy Docs or a page of trees."""
    inputs = [] if files == [Path("-")] else files or []
    path = None if output in (None, "-") else Path(str(output))
    kind = output_format or format_of(path) or OutputFormat.conllu
    options = Options(
        lemmas=lemmas, confidence=confidence, line_breaks=line_breaks.value
    )
    job = Job(model, input_format, kind, encoding, text_key, options, gpu_id)
    summary = parse_inputs(
        job,
        inputs,
        path,
        is_folder=names_a_folder(output or ""),
        processes=n_process,
        scheduler=scheduler,
        overwrite=overwrite,
    )
    if summary:
        print(summary, file=sys.stderr)


@app.command()
def evaluate(
    model: Annotated[str, Argument(help=MODEL_HELP)],
    gold: Annotated[Path, Argument(help="A CoNLL-U file.")],
    raw: Annotated[
        bool, Option("--raw", help="Start from the file's text, not from its words.")
    ] = False,
    report: Annotated[
        Path | None,
        file_option(help="Also write a page on the mistakes to this HTML file."),
    ] = None,
    as_json: Json = False,
    whole_labels: WholeLabels = False,
    punctuation: Punctuation = True,
    gold_tags: Annotated[
        bool, Option("--gold-tags", help="Give the model the file's tags.")
    ] = False,
    output: Annotated[
        Path | None,
        file_option("--output", "-o", help="Also write the JSON to this file."),
    ] = None,
    encoding: Encoding = UTF8,
    gpu_id: GpuId = -1,
) -> None:
    """Score a pipeline as CoNLL 2018 does, on gold words or from raw text."""
    scores = evaluate_model(
        model,
        gold,
        raw=raw,
        gold_tags=gold_tags,
        whole_labels=whole_labels,
        punctuation=punctuation,
        encoding=encoding,
        gpu_id=gpu_id,
        output=output,
        report=report,
    )
    print(json.dumps(scores, indent=2) if as_json else summarise(scores))
