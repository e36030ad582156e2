"""The features of a word's spelling.

Ways to type the same character give the same features. Saved lexicons hold these
strings, so a change here is a change of the model format.
"""

import re
import unicodedata
from functools import lru_cache


class _Shapes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        shape = character = chr(code)
        if character.isdigit():
            shape = "d"
        elif unicodedata.category(character)[0] in "LM":
            shape = "X" if character.isupper() else "x"
        self[code] = shape
        return shape


_SHAPES = _Shapes()
_LONG_RUN = re.compile(r"(.)\1{4,}")
_DIGIT = re.compile(r"\d")
_PLAIN_QUOTES = str.maketrans("‘’‚“”„", "'''\"\"\"")
_LONGEST = 64


def characters(text: str) -> str:
    """The word in its plain form, without the middle if it is very long."""
    if len(text) > _LONGEST:
        text = text[: _LONGEST // 2] + text[-_LONGEST // 2 :]
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", text).translate(_PLAIN_QUOTES)


def _lower(text: str) -> str:
    return text.replace("İ", "i").lower()


def features(text: str) -> tuple[str, ...]:
    """The default model's: form, shape, suffixes of 1 to 5, prefixes of 1 to 4."""
    return _features(characters(text))


@lru_cache(maxsize=2**15)
def _features(text: str) -> tuple[str, ...]:
    lower = _lower(text)
    return (
        "=" + lower,
        "#" + _LONG_RUN.sub(lambda run: run[1] * 4, text.translate(_SHAPES)),
        "1" + lower[-1:],
        "2" + lower[-2:],
        "3" + lower[-3:],
        "4" + lower[-4:],
        "5" + lower[-5:],
        "a" + lower[:1],
        "b" + lower[:2],
        "c" + lower[:3],
        "d" + lower[:4],
    )


def forget_features() -> None:
    """Empty the one cache that outlives a pipeline, to time it from cold."""
    _features.cache_clear()


def few_features(text: str) -> tuple[str, ...]:
    """Form, shape and two suffixes."""
    return features(text)[:4]


# The four groups of Table 1 in Zhang and Weiss 2016.


def form(text: str) -> tuple[str]:
    return (_DIGIT.sub("9", _lower(characters(text))),)


def affixes(text: str) -> tuple[str, ...]:
    (word,) = form(text)
    return "<" + word[:2], "[" + word[:3], ">" + word[-2:], "]" + word[-3:]


def capitalization(text: str) -> tuple[str]:
    if text.islower() or text.isupper():
        return ("lower" if text.islower() else "upper",)
    if text.lower() == text:
        return ("none",)
    return ("title" if text[0].isupper() else "mixed",)


def symbols(text: str) -> tuple[str, ...]:
    text = characters(text)
    punctuation = any(unicodedata.category(c)[0] == "P" for c in text)
    return (
        f"hyphen {'-' in text}",
        f"digit {bool(_DIGIT.search(text))}",
        f"punctuation {punctuation}",
    )
