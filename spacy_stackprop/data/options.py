"""What a caller may ask of a model."""

from typing import NamedTuple


class Options(NamedTuple):
    lemmas: bool = True
    confidence: bool = False
    # Whether predictions replace the tags and lemmas that were given.
    overwrite: bool = False
