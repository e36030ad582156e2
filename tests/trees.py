"""Every small tree. A root's head is the sentence's length."""

from functools import cache
from itertools import product


def is_tree(heads):
    root = len(heads)
    tops = list(heads)
    for _ in heads:
        tops = [top if top == root else heads[top] for top in tops]
    return list(heads).count(root) == 1 and set(tops) == {root}


@cache
def trees(length):
    return [h for h in product(range(length + 1), repeat=length) if is_tree(h)]


def is_projective(heads):
    arcs = [sorted(arc) for arc in enumerate(heads)]
    return not any(a < c < b < d for a, b in arcs for c, d in arcs)
