"""Tokens that have a grammar: addresses, tags, dates, emoticons and emoji."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from spacy.lang.tokenizer_exceptions import URL_MATCH

from ..data.emoji import EMOTICONS, is_emoji
from ..data.spelling import ZERO_WIDTH

type Span = tuple[int, int]

# Text without one of these holds no such token, and is not looked at again.
_SIGN = re.compile(
    r"[-.:;@#=^_<>¬ಠ©®\u203c-\u2bff\u3030-\u303d\U0001f000-\U0001faff]"
    r"(?:(?<=\.)\w|(?<=[:;])(?:\S|(?<!\w.))|(?<=\d-)(?:\d\d-|[)D])|(?<![-.:;]))"
)
CHUNK = re.compile(rf"[^\s{ZERO_WIDTH}]+")
_REST = re.compile(rf"[^\s{ZERO_WIDTH}]*")
# How far before its first sign such a token may begin.
_LOOK_BACK = 64
_LONGEST_HOST = 255

# Not of a script without spaces, where the next word would be taken in.
_W = r"[^\W\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]"
_LABEL = rf"{_W}(?:{_W}|-(?=-*{_W})){{0,62}}+"
_PATH = r"""[^<>"“”«»\u3000-\u303f\uff01-\uff1f]"""
_GRAMMARS = {
    "url": rf"(?<![A-Za-z])[A-Za-z]{{2,16}}(?:[+-][a-z]{{2,16}})?://{_PATH}+",
    "mail": rf"(?<!{_W})(?:mailto:)?{_W}(?:{_W}|[.%+'-](?=[.%+'-]?{_W})){{0,63}}+"
    rf"(?:\.\.\.)?@{_LABEL}(?:\.{_LABEL})+",
    "host": rf"(?<!{_W})(?<!{_W}[.-])(?:{_LABEL}\.){{1,9}}{_W}++(?::\d{{2,5}}\b)?"
    rf"(?:[/?#]{_PATH}*)?",
    "hashtag": r"(?<![\w&#])#\d*+[^\W\d]\w*",
    "handle": rf"(?<![\w@])@(?!\d){_W}+(?:[.@-][a-z0-9_]+\b)*",
    "date": r"(?<![\w-])\d{4}-(?:0[1-9]|1[0-2])-[0-3]\d"
    r"(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?(?!\w|-\d)",
}
_PATTERNS = {name: re.compile(pattern) for name, pattern in _GRAMMARS.items()}
# What a chunk must hold to match each.
_NEEDS = {
    "url": "://",
    "mail": "@",
    "host": ".",
    "hashtag": "#",
    "handle": "@",
    "date": "-",
}
_URLS = "url", "host"
_IP_ADDRESS = re.compile(r"\d{1,3}(?:\.\d{1,3}){3}(?![.\w])")
# spaCy would take these for hosts: "p.ex." and "1.go".
_NO_HOST = re.compile(r"(?:\w{1,2}\.)+\w\w|\d+\.\w+")
_OPENERS = {")": "(", "]": "[", "}": "{"}
_GLUED_EMOTICON = re.compile(
    r"(?<=[^\W\d]|[.!?]|[^\0-\x7f])(?::-?|;-|:')(?:\)+|\(+|[DP])$"
)


def find_whole_tokens(text: str, urls: bool = True) -> Iterator[Span]:
    """They may overlap. With no `urls`, those and hosts are left out."""
    end = 0
    while found := _SIGN.search(text, end):
        near = text[max(found.start() - _LOOK_BACK, end) : found.start()]
        start = found.start() - _length(near[::-1], 0)
        end = found.start() + _length(text, found.start())
        for first, last in _in_chunk(text[start:end], urls):
            yield start + first, start + last


def is_url(text: str) -> bool:
    """Whether it is one URL or host."""
    return any((0, len(text)) in _matches(name, text) for name in _URLS)


def _length(text: str, start: int) -> int:
    return _REST.match(text, start).end() - start  # type: ignore[union-attr]


@lru_cache(maxsize=2**12)
def _in_chunk(chunk: str, urls: bool) -> tuple[Span, ...]:
    for core in chunk, chunk.rstrip(".,!?"):
        shorter = core.rstrip(core[-1:]) + core[-1:]
        if not EMOTICONS.isdisjoint((core, shorter)):
            return ((0, len(core)),)
    names = [
        name
        for name, sign in _NEEDS.items()
        if sign in chunk and (urls or name not in _URLS)
    ]
    spans = [span for name in names for span in _matches(name, chunk)]
    if found := _GLUED_EMOTICON.search(chunk, max(len(chunk) - 16, 0)):
        spans.append(found.span())
    if not chunk.isascii():
        graphemes: Iterator[Any] = unicodedata.iter_graphemes(chunk)
        spans += ((g.start, g.end) for g in graphemes if is_emoji(str(g)))
    return tuple(spans)


def _matches(name: str, chunk: str) -> Iterator[Span]:
    for found in _PATTERNS[name].finditer(chunk):
        token = _trimmed(found[0]) if name in _URLS else found[0]
        if name != "host" or _is_host(token):
            yield found.start(), found.start() + len(token)


def _is_host(token: str) -> bool:
    if _IP_ADDRESS.match(token):
        return True
    host = re.split("[/?#]", token, maxsplit=1)[0][:_LONGEST_HOST]
    is_host = URL_MATCH(host) or host.lower().startswith("www.")
    return bool(is_host) and not _NO_HOST.fullmatch(token)


def _trimmed(url: str) -> str:
    """Without the punctuation and emoji that follow it in a sentence."""
    url = url.removesuffix("'s").removesuffix("’s")
    unopened = {c: url.count(c) - url.count(o) for c, o in _OPENERS.items()}
    end = len(url)
    while (last := url[end - 1]) not in "/=_#&%+~$":
        if unopened.get(last, 0) > 0:
            unopened[last] -= 1
        elif last in _OPENERS or (
            unicodedata.category(last)[0] in "LNM" and last != "\ufe0f"
        ):
            break
        end -= 1
    return url[:end]
