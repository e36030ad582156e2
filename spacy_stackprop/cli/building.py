"""The commands that go from a treebank to a wheel."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..extras import require_torch
from ..formats.lines import UTF8
from ..formats.names import InputFormat
from ..treebank.download import DOWNLOADS, RELEASE
from ..treebank.download import fetch as fetch_treebank
from ..treebank.folder import Treebank
from .options import (
    CONFIG_HELP,
    MODEL_HELP,
    WITH_SETTINGS,
    Downloads,
    Encoding,
    Format,
    GpuId,
    Lang,
    Output,
    Processes,
    Release,
    TextKey,
    TreebankName,
    read_settings,
)
lazy from ..bulk.jobs import Job
lazy from ..pipeline.models import use_gpu
lazy from ..training.config import load_config, write_config
lazy from ..training.course import Course
lazy from ..training.distillation import Distillation, Teaching
lazy from ..training.packaging import build_wheel
lazy from ..training.refitting import refit_model
lazy from ..training.runs import Request, run
lazy from ..training.shrinking import shrink_model
lazy from ..treebank.convert import convert as convert_treebank

app = typer.Typer()
Resume = Annotated[bool, Option("--resume", help="Go on from a stopped run.")]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace an earlier run that is not resumed.")
]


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
    encoding: Encoding = UTF8,
) -> None:
    """Check a treebank, and write train, dev and test as .spacy and .conllu."""
    folder = fetch_treebank(treebank, downloads, release)
    convert_treebank(Treebank.open(folder, encoding), out, lang, join_roots)


@app.command(context_settings=WITH_SETTINGS)
def config(
    context: typer.Context,
    name: Annotated[str, Argument(help=CONFIG_HELP)] = "default",
    output: Output = None,
    spare_edits: Annotated[
        bool, Option("--spare-edits", help="Refuse to replace a file that was edited.")
    ] = False,
) -> None:
    """Write a config, to edit or for `spacy train`. It takes --section.key value."""
    write_config(load_config(name, read_settings(context, name)), output, spare_edits)


@app.command(context_settings=WITH_SETTINGS)
def train(
    context: typer.Context,
    treebank: TreebankName,
    out: Annotated[Path, Argument(help="The folder for model-best.")],
    config: Annotated[str | None, Option(help=CONFIG_HELP)] = None,
    resume: Resume = False,
    overwrite: Overwrite = False,
    lang: Lang = None,
    release: Release = RELEASE,
    downloads: Downloads = DOWNLOADS,
    encoding: Encoding = UTF8,
    gpu_id: GpuId = -1,
) -> None:
    """Train a parser. After OUT, change any setting with --section.key value."""
    request = Request(
        config, read_settings(context, treebank, out), lang, resume, overwrite
    )
    require_torch()
    use_gpu(gpu_id)
    run(Course(fetch_treebank(treebank, downloads, release), encoding), out, request)


@app.command(context_settings=WITH_SETTINGS)
def distill(
    context: typer.Context,
    teacher: Annotated[str, Argument(help=MODEL_HELP)],
    text: Annotated[Path, Argument(help="A file or a folder, as for `parse`.")],
    treebank: TreebankName,
    out: Annotated[Path, Argument(help="The folder for the student's model-best.")],
    config: Annotated[str | None, Option(help=CONFIG_HELP)] = None,
    max_words: Annotated[
        int | None, Option(min=1, help="Label about this many. Default: all.")
    ] = None,
    passes: Annotated[
        float, Option(min=0.1, help="How often the student reads the text.")
    ] = 6,
    exclude: Annotated[
        list[str] | None,
        Option(help="Another treebank whose sentences are kept out of the text."),
    ] = None,
    labels: Annotated[
        Path | None,
        Option(help="The folder for the teacher's parses. Default: OUT/labels."),
    ] = None,
    credits: Annotated[
        Path | None,
        Option(exists=True, dir_okay=False, help="A file to keep with the model."),
    ] = None,
    resume: Resume = False,
    overwrite: Overwrite = False,
    input_format: Format = InputFormat.auto,
    encoding: Encoding = UTF8,
    text_key: TextKey = "text",
    n_process: Processes = 1,
    gpu_id: GpuId = -1,
    lang: Lang = None,
    release: Release = RELEASE,
    downloads: Downloads = DOWNLOADS,
) -> None:
    """Have TEACHER parse TEXT, and train a student on that and on TREEBANK."""
    overrides = read_settings(context, teacher, text, treebank, out)
    require_torch()
    teaching = Teaching(
        teacher=Job(
            teacher, input_format, encoding=encoding, text_key=text_key, gpu_id=gpu_id
        ),
        text=text,
        labels=labels,
        exclude=[fetch_treebank(name, downloads, release) for name in exclude or ()],
        credits=credits,
        most_words=max_words,
        passes=passes,
        processes=n_process,
    )
    use_gpu(gpu_id)
    course = Distillation(fetch_treebank(treebank, downloads, release), teaching)
    run(course, out, Request(config, overrides, lang, resume, overwrite))


@app.command()
def refit(
    model: Annotated[str, Argument(help=MODEL_HELP)],
    treebank: TreebankName,
    out: Annotated[Path, Argument(help="The folder for the copy.")],
    text: Annotated[
        Path | None, Option("--paths.text", help="A file or a folder of edited prose.")
    ] = None,
    lexicon: Annotated[
        Path | None, Option("--paths.lexicon", help="A file of lemmas and their forms.")
    ] = None,
    steps: Annotated[int, Option(min=1, help="How long the segmenter trains.")] = 8000,
    release: Release = RELEASE,
    downloads: Downloads = DOWNLOADS,
    encoding: Encoding = UTF8,
) -> None:
    """Copy a model, and learn its tokens, sentences, lemmas and constraints anew."""
    require_torch()
    course = Course(fetch_treebank(treebank, downloads, release), encoding)
    refit_model(model, course, out, text=text, lexicon=lexicon, steps=steps)


@app.command()
def shrink(
    model: Annotated[str, Argument(help=MODEL_HELP)],
    out: Annotated[Path, Argument(help="The folder for the smaller copy.")],
) -> None:
    """Copy a model at about a third of its size, with rounded weights."""
    shrink_model(model, out)


@app.command()
def package(
    model: Annotated[str, Argument(help="A trained pipeline's folder, or its run's.")],
    out: Annotated[Path, Argument(help="The folder for the wheel.")],
    scores: Annotated[
        Path | None, Option(help="Test scores from `evaluate -o`, in place of dev's.")
    ] = None,
    name: Annotated[
        str | None, Option(help="The name after the language code.")
    ] = None,
    version: Annotated[str | None, Option(help="The wheel's version.")] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace our earlier wheel of that version.")
    ] = False,
) -> None:
    """Build an installable wheel, with the treebank's licence and the scores."""
    build_wheel(
        model, out, scores_path=scores, name=name, version=version, overwrite=overwrite
    )
