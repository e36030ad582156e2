"""Rules that turn one word into another: a case, and one of spaCy's edit trees.

A rule is a string, so that it can be a label. Its first letter is the case, and the
rest is the edit. Saved models hold these strings, so a change here is a change of the
model format.
"""

import json
import re
import unicodedata
from functools import lru_cache
from typing import Any, NamedTuple

from spacy.pipeline._edit_tree_internals.edit_trees import EditTrees
from spacy.strings import StringStore

from ..data.spelling import lower, plain

# The result is in small letters, or has a capital, or is edited as it was written.
LOWER, TITLE, AS_WRITTEN = "ltw"
# Finding a tree takes cubic time. Longer words stay as they are.
LONGEST = 64
_MATCH = "prefix_len", "suffix_len", "prefix_tree", "suffix_tree"
_NO_TREE = 2**32 - 1
_ADDRESS = re.compile(r"@|//|\.\w\w")


class Outline(NamedTuple):
    """What an edit does to any word that it fits."""

    ending: str  # that the word must have
    drops_ending: bool  # with nothing in its place
    added: tuple[str, ...]
    keeps_stem: bool  # or else it replaces the whole word
    keeps_start: bool  # with all that comes before the ending


@lru_cache(maxsize=2**17)
def find_rule(word: str, result: str) -> str:
    word, result = (unicodedata.normalize("NFC", text) for text in (word, result))
    if max(len(word), len(result)) > LONGEST:
        return UNCHANGED
    if (case := case_of(result)) != AS_WRITTEN:
        word, result = small(word), small(result)
    trees = EditTrees(strings := StringStore())
    trees.add(word, result)
    nodes = [
        [strings[node["orig"]], strings[node["subst"]]]
        if "orig" in node
        else [-1 if node[name] == _NO_TREE else node[name] for name in _MATCH]
        for node in map(trees.__getitem__, range(len(trees)))
    ]
    return case + json.dumps(nodes, ensure_ascii=False, separators=(",", ":"))


def case_of(word: str) -> str:
    folded = small(word)
    return {folded.capitalize(): TITLE, folded: LOWER}.get(word, AS_WRITTEN)


def apply_rule(rule: str, word: str) -> str | None:
    """None if the rule does not fit the word."""
    if rule == _IN_SMALL_LETTERS and is_simple(word):
        return word.lower()
    word = unicodedata.normalize("NFC", word) if rule[0] == AS_WRITTEN else small(word)
    result = apply_edit(rule[1:], word)
    result = result.capitalize() if rule[0] == TITLE else result
    return unicodedata.normalize("NFC", result) or None


def apply_edit(edit: str, word: str) -> str:
    """The empty string if it does not fit."""
    if edit == NO_EDIT:
        return word
    own = outline(edit)
    if not word.endswith(own.ending):
        return ""
    if own.keeps_start:
        return word.removesuffix(own.ending) + "".join(own.added)
    nodes = _load(edit)
    return _apply(nodes, nodes[-1], word) or ""


def _apply(nodes: list[list[Any]], node: list[Any], part: str) -> str | None:
    """As `EditTrees.apply`, which is slow to load a tree and to refuse a word."""
    if len(node) == 2:
        return node[1] if part == node[0] else None
    start, end = node[0], len(part) - node[1]
    if start > end:
        return None
    before = _apply(nodes, nodes[node[2]], part[:start]) if node[2] >= 0 else ""
    after = _apply(nodes, nodes[node[3]], part[end:]) if node[3] >= 0 else ""
    return None if before is None or after is None else before + part[start:end] + after


@lru_cache(maxsize=2**13)
def outline(edit: str) -> Outline:
    nodes = _load(edit)
    last = root = nodes[-1]
    while len(last) > 2 and last[3] >= 0:
        last = nodes[last[3]]
    return Outline(
        ending=last[0] if len(last) == 2 else "",
        drops_ending=len(last) == 2 and not last[1],
        added=tuple(node[1] for node in nodes if len(node) == 2 and node[1]),
        keeps_stem=len(root) > 2,
        keeps_start=len(root) > 2 and len(nodes) <= 2 and root[2] < 0,
    )


def adds_a_name(rule: str) -> bool:
    """Whether it brings in a part of a name or an address, as no inflection does."""
    own = outline(rule[1:])
    return any(
        _ADDRESS.search(text) or (len(text) > 2 and text != text.lower())
        for text in (own.added if own.keeps_stem else ())
    )


def small(word: str) -> str:
    return word.lower() if is_simple(word) else lower(plain(word, "NFC"))


def is_simple(word: str) -> bool:
    return word.isascii() and word.isalnum()


@lru_cache(maxsize=2**13)
def _load(edit: str) -> list[list[Any]]:
    """Its nodes, with the root last."""
    return json.loads(edit)


UNCHANGED = find_rule("aB", "aB")
NO_EDIT = UNCHANGED[1:]
_IN_SMALL_LETTERS = LOWER + NO_EDIT
