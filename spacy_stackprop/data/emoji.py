"""Emoji and emoticons, of which a treebank has few or none."""

import unicodedata
from collections.abc import Container

from spacy.lang.tokenizer_exceptions import emoticons

# "8)" more often ends a bracket.
EMOTICONS = frozenset(emoticons) - {"8)"}
SMILEY = ":)"
# Before this, pictographs are signs such as © and arrows.
_FIRST_PICTURE = "\u2300"


def is_emoji(grapheme: str) -> bool:
    first = grapheme[0]
    return (
        unicodedata.extended_pictographic(first)
        or unicodedata.grapheme_cluster_break(first) == "Regional_Indicator"
        or grapheme.endswith("\N{COMBINING ENCLOSING KEYCAP}")
    )


def with_smileys(texts: list[str], forms: Container[str], mark: str = "") -> list[str]:
    """A model reads one that it never met as a SMILEY, if it has met that.

    It has met those that are among its `forms`, in small letters and after the `mark`.
    """
    if mark + SMILEY not in forms:
        return texts
    return [
        SMILEY
        if (text in EMOTICONS or (text >= _FIRST_PICTURE and is_emoji(text)))
        and mark + text.lower() not in forms
        else text
        for text in texts
    ]
