"""What every parser network takes and gives."""

from typing import NamedTuple

from ..data.arrays import Floats, Ints
from .base import Network
from .labels import Columns


class Guesses(NamedTuple):
    """Tags that were decided before parsing."""

    labels: list[str]
    scores: Floats  # (words, labels), as they go into a softmax


class Trees(NamedTuple):
    """What to learn from a batch. A root is its own head, and has no "dep" label."""

    lengths: Ints
    heads: Ints
    columns: Columns
    guesses: Guesses | None = None


class Parse(NamedTuple):
    heads: Ints
    # Label numbers for each of the network's `label_layers`, or MISSING.
    columns: dict[str, Ints]
    # For confidence, by word.
    label_scores: Floats | None = None
    doubts: Floats | None = None


class Parser(Network):
    """`forward(vectors, trees)` is the loss, summed over decisions.

    The frozen form takes vectors, sentence lengths and Guesses, and gives a Parse.
    """

    # The column that it needs Guesses for, if any.
    reads: str | None = None
    # Whether the frozen form has a fourth argument, which asks for its doubts.
    has_doubts = False
