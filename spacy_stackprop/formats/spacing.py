"""The whitespace in and around a token, as UD records it in MISC."""

import re

from ..data.spelling import ZERO_WIDTH

_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": r"\\"}
_MEANINGS = {code: character for character, code in _ESCAPES.items()}
_SPECIAL = re.compile(rf"[\s|\\{ZERO_WIDTH}]")
_ESCAPED = re.compile(r"\\(?:[strnp\\]|u[0-9a-fA-F]{4})")


def escape(text: str) -> str:
    return _SPECIAL.sub(lambda c: _ESCAPES.get(c[0], rf"\u{ord(c[0]):04X}"), text)


def unescape(value: str) -> str:
    return _ESCAPED.sub(lambda c: _MEANINGS.get(c[0]) or chr(int(c[0][2:], 16)), value)


def describe_gap(gap: str) -> str:
    """The attribute for the whitespace after a token. One space needs none."""
    if gap == " ":
        return ""
    return f"SpacesAfter={escape(gap)}" if gap else "SpaceAfter=No"
