"""What a caller may ask of a model."""

from enum import StrEnum, auto
from typing import NamedTuple


class LineBreaks(StrEnum):
    space = auto()  # as in hard-wrapped text
    end = auto()  # of a sentence, as in a chat log


class Options(NamedTuple):
    lemmas: bool = True
    confidence: bool = False
    # Whether predictions replace the tags and lemmas that were given.
    overwrite: bool = False
    line_breaks: str = LineBreaks.space.value


def checked_line_breaks(value: str) -> str:
    if value not in LineBreaks:
        raise ValueError(f"line_breaks must be 'space' or 'end', not {value!r}.")
    return str(value)
