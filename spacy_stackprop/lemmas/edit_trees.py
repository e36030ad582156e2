"""Rules that turn one word into another: a case, and one of spaCy's edit trees.

A rule is a string, so that it can be a label. Saved models hold these strings, so a
change here is a change of the model format.
"""

import json
import re
import unicodedata
from functools import lru_cache

from spacy.pipeline._edit_tree_internals.edit_trees import EditTrees
from spacy.strings import StringStore

from ..data.spelling import lower, plain

# The result is in small letters, or has a capital, or is edited as it was written.
_LOWER, _TITLE, _AS_WRITTEN = "ltw"
# Finding a tree takes cubic time. Longer words stay as they are.
_LONGEST = 64
_MATCH = "prefix_len", "suffix_len", "prefix_tree", "suffix_tree"
_NO_TREE = 2**32 - 1
_ADDRESS = re.compile(r"@|//|\.\w\w")


@lru_cache(maxsize=2**17)
def find_rule(word: str, result: str) -> str:
    word, result = (unicodedata.normalize("NFC", text) for text in (word, result))
    if max(len(word), len(result)) > _LONGEST:
        return UNCHANGED
    small = _small(result)
    case = {small.capitalize(): _TITLE, small: _LOWER}.get(result, _AS_WRITTEN)
    if case != _AS_WRITTEN:
        word, result = _small(word), small
    trees = EditTrees(strings := StringStore())
    trees.add(word, result)
    nodes = [
        [strings[node["orig"]], strings[node["subst"]]]
        if "orig" in node
        else [-1 if node[name] == _NO_TREE else node[name] for name in _MATCH]
        for node in map(trees.__getitem__, range(len(trees)))
    ]
    return case + json.dumps(nodes, ensure_ascii=False, separators=(",", ":"))


def apply_rule(rule: str, word: str) -> str | None:
    """None if the rule does not fit the word."""
    if rule[0] == _AS_WRITTEN:
        word = unicodedata.normalize("NFC", word)
    else:
        word = _small(word)
    trees = _load(rule)
    result = trees.apply(len(trees) - 1, word) or ""
    result = result.capitalize() if rule[0] == _TITLE else result
    return unicodedata.normalize("NFC", result) or None


@lru_cache(maxsize=2**13)
def insertions(rule: str) -> tuple[str, ...]:
    """The strings that a rule adds to any word, in the place of nothing."""
    nodes = json.loads(rule[1:])
    return tuple(node[1] for node in nodes if len(node) == 2 and not node[0])


def case_of(rule: str) -> str:
    """The rule with this one's case and no edit."""
    return rule[0] + UNCHANGED[1:]


def adds_a_name(rule: str) -> bool:
    """Whether it brings in a part of a name or an address, as no inflection does."""
    return any(
        _ADDRESS.search(text) or (len(text) > 2 and text != text.lower())
        for text in insertions(rule)
    )


def _small(word: str) -> str:
    return lower(plain(word, "NFC"))


@lru_cache(maxsize=2**13)
def _load(rule: str) -> EditTrees:
    strings = StringStore()
    nodes = [
        {"orig": strings.add(node[0]), "subst": strings.add(node[1])}
        if len(node) == 2
        else {name: n % 2**32 for name, n in zip(_MATCH, node, strict=True)}
        for node in json.loads(rule[1:])
    ]
    trees = EditTrees(strings)
    trees.from_json(nodes)
    return trees


UNCHANGED = find_rule("aB", "aB")
