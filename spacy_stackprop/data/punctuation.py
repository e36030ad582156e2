"""The tokens that end, open and close things, in any script."""

from itertools import product

NONE, STOP, OPENING_BRACKET, CLOSING_BRACKET, QUOTE = range(5)

STOPS = frozenset(
    {"".join(run) for size in (1, 2, 3) for run in product(".!?", repeat=size)}
    | set("…。！？؟۔।॥։።")
)
# Saved segmenters depend on these. A quote's spacing says which way it faces, as its
# shape does not in every language.
MARKS = (
    dict.fromkeys(STOPS, STOP)
    | dict.fromkeys("([{（", OPENING_BRACKET)
    | dict.fromkeys(")]}）", CLOSING_BRACKET)
    | dict.fromkeys('"“”„«»「」', QUOTE)
)
