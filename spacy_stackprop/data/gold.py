"""What the networks learn from, as flat arrays."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .arrays import Bools, Ints
from .predicted_tags import TagSource
from .words import Words

# Each word's label by column. A missing one is "", and a lemma's is its edit tree.
type Columns = Mapping[str, Sequence[str]]


class Gold(NamedTuple):
    """For the heads. A root is its own head, and has no "dep" label."""

    words: Words
    heads: Ints
    labels: Columns
    # For the papers' pipeline parsers.
    predicted_tags: TagSource


class Boundaries(NamedTuple):
    """For the segmenter. The runs of `words` are whole texts."""

    words: Words
    gaps: Bools  # whether whitespace follows each word
    starts: Ints  # 1, 0 or MISSING
    opens: Bools  # whether each text opens a paragraph
