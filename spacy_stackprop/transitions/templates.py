"""The words that the parser looks at, as rows of a scorer's table."""

from ..arrays import MISSING, Ints
from ..kernel import kernel
from .arc_hybrid import State, in_buffer, on_stack

# A table's first rows stand for no word and for the root; the words follow.
NULL_ROW, ROOT_ROW, FIRST_WORD_ROW = range(3)
TEMPLATES = 8


@kernel
def find_rows(state: State, offset: int, rows: Ints) -> None:
    """Fill `rows` for a sentence whose first word is the batch's word `offset`."""
    top, front = on_stack(state, 0), in_buffer(state, 0)
    rows[0] = top
    rows[1] = on_stack(state, 1)
    rows[2] = on_stack(state, 2)
    rows[3] = front
    rows[4] = in_buffer(state, 1)
    rows[5] = MISSING if top == MISSING else state.left_child[top]
    rows[6] = MISSING if top == MISSING else state.right_child[top]
    rows[7] = state.left_child[front]
    for template in range(TEMPLATES):
        if rows[template] == MISSING:
            rows[template] = NULL_ROW
        elif rows[template] == state.length:
            rows[template] = ROOT_ROW
        else:
            rows[template] += FIRST_WORD_ROW + offset
