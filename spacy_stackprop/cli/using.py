"""The commands that use a model."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..formats.names import InputFormat, OutputFormat
from ..storage.files import UTF8, writing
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
)

app = typer.Typer()


@app.command()
def parse(
    files: Annotated[
        list[Path] | None,
        Argument(help="Files, .gz files and folders. Default: standard input."),
    ] = None,
    model: Annotated[str, Option("--model", "-m", help=MODEL_HELP)] = "en",
    output: Annotated[
        Path | None,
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
    from ..bulk import paths, routing
    from ..bulk.jobs import Job

    inputs = [] if files == [Path("-")] else files or []
    output = None if output == Path("-") else output
    kind = output_format or paths.format_of(output) or OutputFormat.conllu
    job = Job(model, input_format, kind, encoding, text_key, lemmas, confidence, gpu_id)
    routing.parse(
        job,
        inputs,
        output,
        processes=n_process,
        scheduler=scheduler,
        overwrite=overwrite,
    )


@app.command()
def evaluate(
    model: Annotated[str, Argument(help=MODEL_HELP)],
    gold: Annotated[Path, Argument(help="A CoNLL-U file.")],
    raw: Annotated[
        bool, Option("--raw", help="Start from the file's text, not from its words.")
    ] = False,
    report: Annotated[
        Path | None, Option(help="Also write a page on the mistakes to this HTML file.")
    ] = None,
    as_json: Json = False,
    whole_labels: WholeLabels = False,
    punctuation: Punctuation = True,
    gold_tags: Annotated[
        bool, Option("--gold-tags", help="Give the model the file's tags.")
    ] = False,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Also write the JSON to this file.")
    ] = None,
    encoding: Encoding = UTF8,
    gpu_id: GpuId = -1,
) -> None:
    """Score a pipeline as CoNLL 2018 does, on gold words or from raw text."""
    from ..bulk import paths
    from ..evaluation import gold_words, raw_text
    from ..pipeline import models

    if raw and gold_tags:
        raise ValueError("--gold-tags needs gold words, so leave out --raw.")
    paths.protect([gold], output, report)
    nlp = models.load(model, gpu_id)
    if raw:
        examples = raw_text.predict(nlp, gold, encoding=encoding)
    else:
        examples = gold_words.predict(nlp, gold, gold_tags=gold_tags, encoding=encoding)
    assess = raw_text.assess if raw else gold_words.assess
    scores = assess(examples, whole_labels=whole_labels, punctuation=punctuation)
    text = json.dumps(scores, indent=2)
    if output is not None:
        with writing(output) as file:
            file.write(f"{text}\n".encode())
    if report is not None:
        from ..evaluation.breakdown import Breakdown
        from ..evaluation.report import render
        from ..evaluation.scores import Pairing

        breakdown = Breakdown(Pairing.of(examples), whole_labels, punctuation)
        with writing(report) as file:
            file.write(render(breakdown, scores, nlp.meta, gold.name, raw).encode())
    print(text if as_json else gold_words.summarise(scores))
