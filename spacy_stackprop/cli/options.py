"""The arguments and options that several commands have."""

import os
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Context, Option
lazy from spacy.cli._util import parse_config_overrides

from ..formats.names import InputFormat

MODEL_HELP = "A pipeline's folder, an installed package, or en for the bundled one."
CONFIG_HELP = "A file, or a shipped config with any variants, such as yang+pipeline."
# For a command that takes --section.key value.
WITH_SETTINGS = {"allow_extra_args": True, "ignore_unknown_options": True}


def file_path(text: str) -> Path:
    """A Path forgets a final slash, which says that a folder was meant."""
    if names_a_folder(text):
        raise BadParameter(f"{text} is a folder. Name a file.")
    return Path(text)


def names_a_folder(text: str) -> bool:
    return text.endswith(("/", os.sep))


def file_option(*names: str, help: str) -> Any:
    return Option(*names, help=help, parser=file_path, metavar="FILE")


# Not by `type` statements, whose options Typer silently drops.
TreebankName = Annotated[
    str,
    Argument(help="A folder of .conllu files, or a UD name such as UD_English-EWT."),
]
Downloads = Annotated[Path, Option(help="Where downloaded treebanks are kept.")]
Release = Annotated[str, Option(help="The UD release to download.")]
Lang = Annotated[str | None, Option(help="The language, if the file names lack it.")]
Output = Annotated[
    Path | None, file_option("--output", "-o", help="Default: standard output.")
]
Encoding = Annotated[
    str, Option(help="The input's encoding, such as cp1252 or utf-16.")
]
Format = Annotated[
    InputFormat,
    Option(
        "--input-format",
        help="lines and tokens have a sentence a line. auto is text, unless the suffix "
        "or the first lines say otherwise.",
    ),
]
TextKey = Annotated[str, Option(help="The field with the text, in JSON Lines.")]
Processes = Annotated[int, Option("--n-process", min=1, help="How many cores to use.")]
GpuId = Annotated[int, Option(help="The GPU for a transformer, or -1 for none.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
WholeLabels = Annotated[
    bool, Option("--whole-labels", help="Compare subtypes too, such as nmod:poss.")
]
Punctuation = Annotated[bool, Option(help="Whether punctuation counts in UAS and LAS.")]


def read_settings(context: Context, *arguments: object) -> dict[str, Any]:
    """The --section.key value pairs, which come after `arguments`."""
    for argument in map(str, arguments):
        if argument.startswith("--"):
            raise ValueError(f"Put {argument} after the other arguments.")
    for argument in context.args:
        if argument.startswith("--") and "." not in argument.partition("=")[0]:
            raise ValueError(f"There is no option {argument}.")
    return parse_config_overrides(list(context.args))
