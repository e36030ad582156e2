"""What Docs carry in `user_data`: multiword tokens and confidence.

Most are the values of Token extensions, which docs/components.md describes.
"""

from typing import Any, NamedTuple

from spacy.tokens import Doc, Token

MULTIWORD, WORDS, HEAD_WORD = "mwt", "mwt_words", "mwt_head"
CONFIDENCE = "head_confidence"
# On a Doc whose words are settled, so that no multiword tokens are looked for.
OWN_WORDS = "stackprop.own_words"


class Multiword(NamedTuple):
    """Several words that are written as one `text`."""

    token: int  # the first
    size: int  # in Tokens: one for each word, or one for all
    text: str
    forms: tuple[str, ...]

    @property
    def is_whole(self) -> bool:
        return self.size < len(self.forms)


def register_extensions() -> None:
    for name in MULTIWORD, WORDS, HEAD_WORD, CONFIDENCE:
        if not Token.has_extension(name):
            Token.set_extension(name, default=None)


def key(name: str, character: int) -> tuple[Any, ...]:
    """spaCy's key for an extension's value on the Token that begins there."""
    return "._.", name, character, None


def mark_multiword(doc: Doc, token: int, text: str, forms: tuple[str, ...]) -> None:
    doc.user_data[key(MULTIWORD, doc[token].idx)] = {"text": text, "words": forms}


def read_multiwords(doc: Doc, offset: int) -> list[Multiword]:
    """Those that still fit the Doc's tokens, which are numbered from `offset`."""
    marks = sorted(
        (name[2], value)
        for name, value in doc.user_data.items()
        if type(name) is tuple and name[:2] == ("._.", MULTIWORD) and value
    )
    if not marks:
        return []
    found: list[Multiword] = []
    places = doc.to_array("IDX").searchsorted([character for character, _ in marks])
    for token, (character, mark) in zip(places.tolist(), marks, strict=True):
        text, forms = mark["text"], tuple(mark["words"])
        last = min(token + len(forms), len(doc))
        pieces = tuple(doc[place].text for place in range(token, last))
        if not pieces or doc[token].idx != character:
            continue
        if found and offset + token < found[-1].token + found[-1].size:
            continue
        if pieces == forms or (len(pieces) == len(forms) and "".join(pieces) == text):
            found.append(Multiword(offset + token, len(forms), text, forms))
        elif pieces[0] == text:
            found.append(Multiword(offset + token, 1, text, forms))
    return found
