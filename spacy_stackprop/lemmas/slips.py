"""The entries of a Dictionary that came from typos, where nothing else says which.

A model from before format 3 learned those, and kept no tags or counts for them.
"""

from collections.abc import Iterator

from .dictionary import Dictionary, Patterns
from .edit_trees import NO_EDIT, apply_rule, outline, small

_ODD, _REGULAR = 2, 100  # in lemmas that an edit made
_MORE_LETTERS = 3
# In a language whose stems change in less than this share of its changing words.
_STEADY = 0.1


def guess_slips(dictionary: Dictionary) -> Iterator[tuple[str, str]]:
    """Each rule and key, such as those for "any" as "anywhere" and "inks" as "link"."""
    support = Patterns(dictionary).support
    del support[NO_EDIT]
    inner = sum(n for edit, n in support.items() if not outline(edit).keeps_start)
    is_steady = inner < _STEADY * support.total()
    endings = {outline(e).ending for e, n in support.items() if n >= _REGULAR} - {""}
    for key, rules in dictionary.entries.items():
        for rule in rules:
            if 0 < support[edit := rule[1:]] <= _ODD:
                form, own = key.rpartition(" ")[0], outline(edit)
                lemma = small(apply_rule(rule, form) or form)
                grows = len(lemma) >= len(form) + _MORE_LETTERS
                is_inner = own.keeps_stem and not own.keeps_start and len(form) > 3
                if (grows and lemma.startswith(form)) or (
                    is_steady
                    and is_inner
                    and own.ending in endings
                    and own.drops_ending
                ):
                    yield rule, key
