"""The default transition system and its oracle, against enumeration."""

import random
from itertools import product

import numba
import numpy as np
import pytest
from trees import is_projective, is_tree, trees

from spacy_stackprop.data.arrays import MISSING
from spacy_stackprop.transitions.arc_hybrid import oracle as oracles
from spacy_stackprop.transitions.arc_hybrid import system
from spacy_stackprop.transitions.arc_hybrid.decoding import (
    Policy,
    decode,
    new_room,
    roll_out,
)
from spacy_stackprop.transitions.arc_hybrid.system import ACTIONS, TEMPLATES, find_rows
from spacy_stackprop.transitions.state import (
    FIRST_WORD_ROW,
    LEFT,
    MAX_WORDS,
    RIGHT,
    SHIFT,
    SWAP,
)


class Parse:
    def __init__(self, gold):
        self.state, self.oracle = system.new_state(), oracles.new_oracle()
        system.begin(self.state, len(gold))
        oracles.aim(self.oracle, np.array(gold))

    def after(self, action):
        parse = object.__new__(Parse)
        parse.state, parse.oracle = self.state.copy(), self.oracle.copy()
        oracles.follow(parse.oracle, parse.state, action)
        system.apply(parse.state, action)
        return parse

    def legal(self):
        return [a for a in range(ACTIONS) if system.is_legal(self.state, a)]

    def costs(self):
        costs = np.empty(ACTIONS, np.int64)
        oracles.find_costs(self.oracle, self.state, costs)
        return costs.tolist()

    def best(self):
        costs = self.costs()
        return [a for a in range(ACTIONS) if costs[a] == min(costs)]

    def heads(self):
        return tuple(self.state["head"][: self.state["length"]].tolist())

    def outcomes(self, choices):
        if system.is_final(self.state):
            return {self.heads()}
        actions = choices(self)
        assert actions
        return set().union(*(self.after(a).outcomes(choices) for a in actions))


def errors(heads, gold):
    return sum(h != g != MISSING for h, g in zip(heads, gold, strict=True))


@pytest.mark.parametrize("length", range(1, 7))
def test_every_best_path_builds_the_gold_tree(length):
    assert len(trees(length)) == length ** (length - 1)
    for gold in trees(length):
        assert Parse(gold).outcomes(Parse.best) == {gold}


@pytest.mark.parametrize("length", range(1, 5))
def test_legal_paths_build_all_trees_and_nothing_else(length):
    assert Parse(trees(length)[0]).outcomes(Parse.legal) == set(trees(length))


@pytest.mark.parametrize("length", range(1, 6))
def test_without_swaps_the_best_actions_are_those_that_lose_least(length):
    def least_errors(parse, gold):
        if system.is_final(parse.state):
            return errors(parse.heads(), gold)
        reach = {
            action: least_errors(parse.after(action), gold)
            for action in parse.legal()
            if action != SWAP
        }
        least = min(reach.values())
        assert parse.best() == [a for a in reach if reach[a] == least]
        return least

    for gold in filter(is_projective, trees(length)):
        assert least_errors(Parse(gold), gold) == 0


def test_after_mistakes_the_oracle_still_ends_in_a_tree_within_its_bound():
    rng = random.Random(0)
    for gold in rng.sample(trees(6), 1000):
        parse, steps = Parse(gold), 0
        bound = oracles.most_actions(parse.oracle, len(gold))
        while not system.is_final(parse.state):
            allowed = [a for a, c in enumerate(parse.costs()) if c < oracles.NEVER]
            assert allowed and set(allowed) <= set(parse.legal())
            parse, steps = parse.after(rng.choice(allowed)), steps + 1
        assert is_tree(parse.heads()) and steps <= bound


@pytest.mark.parametrize("length", range(2, 6))
def test_a_missing_head_costs_no_other_arc(length):
    for tree, word in product(trees(length), range(length)):
        gold = (*tree[:word], MISSING, *tree[word + 1 :])
        if tree[word] == length:
            continue
        for heads in Parse(gold).outcomes(Parse.best):
            assert errors(heads, gold) == 0, (tree, gold, heads)


def test_a_missing_head_causes_no_swap_in_a_projective_tree():
    def never_swap(parse):
        assert SWAP not in parse.best()
        return parse.best()[:1]

    for tree, word in product(filter(is_projective, trees(6)), range(6)):
        Parse((*tree[:word], MISSING, *tree[word + 1 :])).outcomes(never_swap)


def test_templates():
    parse = Parse([1, 6, 1, 4, 1, 1])
    for action in (SHIFT, LEFT, SHIFT, SHIFT, RIGHT):
        parse = parse.after(action)
    parse = parse.after(SHIFT).after(LEFT)
    found = np.empty(TEMPLATES, np.int64)
    find_rows(parse.state, 10, found)
    words = [row - 10 - FIRST_WORD_ROW if row else None for row in found.tolist()]
    assert words == [1, None, None, 4, 5, 0, 2, 3]


def random_policy(rng, words):
    shapes = (words + FIRST_WORD_ROW, TEMPLATES, 8), (8,), (ACTIONS, 8), (ACTIONS,)
    return Policy(*(rng.standard_normal(shape, np.float32) for shape in shapes))


@numba.njit
def parse(policy, length, log_probs, room):
    decode(policy, length, log_probs, room)
    return room.states[0].head[:length].copy()


@pytest.mark.parametrize("seed", range(5))
def test_any_policy_decodes_trees(seed):
    room, log_probs = new_room(8), np.zeros((0, 2), np.float32)
    for length in 1, 2, 30, MAX_WORDS:
        policy = random_policy(np.random.default_rng(seed), length)
        assert is_tree(parse(policy, length, log_probs, room).tolist())


def test_exploration_meets_other_states_and_unannotated_sentences_teach_nothing():
    policy = random_policy(np.random.default_rng(0), 6)
    lengths, heads = np.array([6]), np.array([1, 1, 1, 4, 1, 1])
    obedient, exploring = (
        roll_out(policy, lengths, heads, explore=explore, seed=0)
        for explore in (0.0, 1.0)
    )
    assert obedient.rows.tolist() != exploring.rows.tolist()
    assert (exploring.best <= exploring.legal).all() and exploring.best.any(
        axis=1
    ).all()
    assert not len(
        roll_out(policy, lengths, np.full(6, MISSING), explore=1.0, seed=0).rows
    )
