"""The papers' transition system and its oracle, against enumeration and Table 2."""

from itertools import product

import numpy as np
import pytest
from trees import is_projective, is_tree, trees

from spacy_stackprop.data.arrays import MISSING
from spacy_stackprop.transitions.arc_standard import system
from spacy_stackprop.transitions.arc_standard.oracle import derive
from spacy_stackprop.transitions.arc_standard.system import LABEL, PLACES, TAG, Place
from spacy_stackprop.transitions.state import (
    FIRST_WORD_ROW,
    LEFT,
    NULL_ROW,
    RIGHT,
    ROOT_ROW,
    SHIFT,
    SWAP,
)


def start(length):
    state = system.new_state()
    system.begin(state, length)
    return state


def unroll(gold, swap=False):
    heads = [word if head == len(gold) else head for word, head in enumerate(gold)]
    return derive(np.array([len(gold)]), np.array(heads), swap=swap)


def legal(state):
    return [action for action in range(LABEL + 1) if system.is_legal(state, action)]


def heads_of(state):
    length = state["length"]
    return tuple(length if h == MISSING else h for h in state["head"][:length].tolist())


def follow(actions, length):
    state = start(length)
    for action in actions:
        assert action in legal(state)
        system.apply(state, action, 0)
    assert system.is_final(state)
    return heads_of(state)


def test_table_2_of_yang_et_al():
    prp, vbd, dt, nn, nsubj, det, dobj = range(7)
    first, second = (2, 1, nsubj), (4, 3, det)
    # Action, its value, and then the stack, buffer, tags and arcs, counted from 1.
    table = [
        (SHIFT, None, [1], [2, 3, 4], [], set()),
        (TAG, prp, [1], [2, 3, 4], [prp], set()),
        (SHIFT, None, [1, 2], [3, 4], [prp], set()),
        (TAG, vbd, [1, 2], [3, 4], [prp, vbd], set()),
        (LEFT, None, [2], [3, 4], [prp, vbd], {(2, 1, None)}),
        (LABEL, nsubj, [2], [3, 4], [prp, vbd], {first}),
        (SHIFT, None, [2, 3], [4], [prp, vbd], {first}),
        (TAG, dt, [2, 3], [4], [prp, vbd, dt], {first}),
        (SHIFT, None, [2, 3, 4], [], [prp, vbd, dt], {first}),
        (TAG, nn, [2, 3, 4], [], [prp, vbd, dt, nn], {first}),
        (LEFT, None, [2, 4], [], [prp, vbd, dt, nn], {first, (4, 3, None)}),
        (LABEL, det, [2, 4], [], [prp, vbd, dt, nn], {first, second}),
        (RIGHT, None, [2], [], [prp, vbd, dt, nn], {first, second, (2, 4, None)}),
        (LABEL, dobj, [2], [], [prp, vbd, dt, nn], {first, second, (2, 4, dobj)}),
    ]
    assert unroll((1, 4, 3, 1)).actions.tolist() == [row[0] for row in table]
    state = start(4)
    for action, value, stack, buffer, tags, arcs in table:
        assert not system.is_final(state)
        assert legal(state) == [action] if action >= TAG else max(legal(state)) < TAG
        system.apply(state, action, value or 0)
        assert (state.stack[: state.stacked] + 1).tolist() == stack
        assert (state.buffer[: state.buffered][::-1] + 1).tolist() == buffer
        assert state.tag[: state.tagged].tolist() == tags
        unlabelled = state.subject if state.due == LABEL else None
        assert arcs == {
            (head + 1, word + 1, None if word == unlabelled else state.label[word])
            for word, head in enumerate(state["head"][:4])
            if head != MISSING
        }
    assert system.is_final(state) and not legal(state)


@pytest.mark.parametrize("length", range(1, 7))
def test_with_swap_the_oracle_builds_every_tree(length):
    for gold in trees(length):
        actions = unroll(gold, swap=True).actions.tolist()
        assert follow(actions, length) == gold
        assert (SWAP in actions) != is_projective(gold)
        assert actions.count(TAG) == length


@pytest.mark.parametrize("length", range(1, 7))
def test_without_swap_crossing_arcs_are_lifted(length):
    for gold in trees(length):
        actions = unroll(gold).actions
        heads = follow(actions, length)
        assert len(actions) == 4 * length - 2 and is_projective(heads)
        assert (heads == gold) == is_projective(gold)
        for word, head in enumerate(heads):
            while (word := gold[word]) != head:
                assert word != length, "a new head is an ancestor"


@pytest.mark.parametrize("length", range(1, 5))
def test_legal_paths_build_all_trees_and_nothing_else(length):
    def outcomes(state):
        if system.is_final(state):
            yield heads_of(state)
        for action in legal(state):
            system.apply(after := state.copy(), action, 0)
            yield from outcomes(after)

    assert set(outcomes(start(length))) == set(trees(length))


@pytest.mark.parametrize("swap", [False, True])
def test_no_arc_is_taught_for_a_missing_head(swap):
    for tree, hidden in product(trees(4), product([False, True], repeat=4)):
        gold = [MISSING if hide else h for h, hide in zip(tree, hidden, strict=True)]
        steps = unroll(gold, swap)
        assert is_tree(follow(steps.actions, 4))
        for step in np.flatnonzero(steps.actions == LABEL):
            word = steps.rows[step, Place.SUBJECT] - FIRST_WORD_ROW
            assert not (hidden[word] and steps.certain[step - 1])


def test_places():
    # 3 has the children 1, 2, 4 and 5; 1 has 0, and 5 has 6. Then 7 is shifted.
    steps = unroll((1, 3, 3, 7, 3, 3, 5, 9, 7))
    assert steps.rows.shape[1] == PLACES
    names = {NULL_ROW: None, ROOT_ROW: "root"}
    words = [[names.get(r, r - FIRST_WORD_ROW) for r in row] for row in steps.rows]
    step = [row[Place.STACK_0] for row in words].index(7) + 1
    assert words[step][:8] == [7, 3, "root", None, 8, None, None, None]
    assert words[step][8:21] == [*[None] * 6, 1, 2, 0, 5, 4, 6, 6]
    # LABEL sees the arc's words as they stood before the reduction.
    assert steps.actions[step + 1] == LABEL and words[step + 1][21:] == [3, 7, 3]
