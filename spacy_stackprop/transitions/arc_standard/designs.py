"""What each system in the two papers looks at, and what it predicts."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from .system import Place


class Inputs(NamedTuple):
    """The places whose word vectors, tag vectors and labels a classifier reads."""

    words: tuple[int, ...]
    tags: tuple[int, ...] = ()
    labels: tuple[int, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Design:
    mover: Inputs
    # Without a classifier of their own, labels and tags come with the moves.
    labeller: Inputs | None = None
    tagger: Inputs | None = None
    column: str  # which tags
    joint: bool  # whether the parser predicts them
    # What it takes from a tagger before it: the best tag, or all their probabilities.
    takes: Literal["best", "distribution"] | None = None
    hidden_width: int
    tag_width: int
    label_width: int = 1
    token_width: int | None = None  # to which the words' vectors are projected
    swap: bool = False
    # Whether the tag classifier's hidden layer is the other two's tag vector.
    hidden_as_tag: bool = False

    def __post_init__(self) -> None:
        if self.column not in ("pos", "tag"):
            raise ValueError(
                f"column is 'pos' (UPOS) or 'tag' (XPOS), not '{self.column}'."
            )


def zhang_weiss(
    *,
    token_width: int,
    label_width: int,
    tag_width: int,
    hidden_width: int,
    column: str,
    pipeline: bool,
    joint: bool,
    swap: bool,
) -> Design:
    """Sections 2.2 and 5, with the 20 places of the authors' SyntaxNet."""
    places = tuple(range(Place.PREVIOUS))
    return Design(
        mover=Inputs(places, labels=places[Place.DESCENDANTS :]),
        column=column,
        joint=joint,
        takes="distribution" if pipeline else None,
        hidden_width=hidden_width,
        tag_width=tag_width,
        label_width=label_width,
        token_width=None if pipeline else token_width,
        swap=swap,
    )


def yang(
    *,
    tag_width: int,
    hidden_width: int,
    column: str,
    pipeline: bool,
    tag_to_parse: bool,
    parse_to_tag: bool,
    hidden_as_tag: bool,
    combined: bool,
) -> Design:
    """Equations 2, 4 and 6, or 10 to 12 where an interaction is off."""
    has_tagger = not (pipeline or combined)
    if not has_tagger and (hidden_as_tag or not parse_to_tag):
        raise ValueError(
            "hidden_as_tag and parse_to_tag are about the tag classifier, which "
            "neither the pipeline nor combined actions have."
        )
    stack = Place.STACK_2, Place.STACK_1, Place.STACK_0
    arc = Place.ARC_1, Place.ARC_0
    context = (Place.STACK_1, Place.PREVIOUS) if parse_to_tag else (Place.PREVIOUS,)
    tagger = Inputs((*context, Place.STACK_0, Place.BUFFER_0), context)
    return Design(
        mover=Inputs((*stack, Place.BUFFER_0), stack if tag_to_parse else ()),
        labeller=None if combined else Inputs(arc, arc if tag_to_parse else ()),
        tagger=tagger if has_tagger else None,
        column=column,
        joint=not pipeline,
        takes="best" if pipeline else None,
        hidden_width=hidden_width,
        tag_width=tag_width,
        hidden_as_tag=hidden_as_tag,
    )
