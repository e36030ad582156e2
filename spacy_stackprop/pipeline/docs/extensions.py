"""What Docs carry in `user_data`: multiword tokens, confidence and CoNLL-U's lines.

Most are the values of Token extensions, which docs/components.md describes.
"""

from typing import Any

from spacy.tokens import Doc, Token

from ...data.batch import Multiword

MULTIWORD, WORDS, HEAD_WORD = "mwt", "mwt_words", "mwt_head"
CONFIDENCE = "head_confidence"
# What a file of CoNLL-U said of a token: {"comments": lines, "rows": their fields}.
AS_READ = "conllu"
EXTENSIONS = MULTIWORD, WORDS, HEAD_WORD, CONFIDENCE, AS_READ
# On a Doc whose words are settled, so that no multiword tokens are looked for.
OWN_WORDS = "stackprop.own_words"
# On a gold sentence that begins a paragraph or a document.
OPENS_PARAGRAPH = "stackprop.opens_paragraph"


# The annotation of one of a Token's several words.
type Word = dict[str, Any]


def register_extensions() -> None:
    for name in EXTENSIONS:
        if not Token.has_extension(name):
            Token.set_extension(name, default=None)


def key(name: str, character: int) -> tuple[Any, ...]:
    """spaCy's key for an extension's value on the Token that begins there."""
    return "._.", name, character, None


def mark_multiword(doc: Doc, token: int, text: str, forms: tuple[str, ...]) -> None:
    doc.user_data[key(MULTIWORD, doc[token].idx)] = {"text": text, "words": forms}


def read_multiwords(doc: Doc, offset: int) -> list[Multiword]:
    """Those that still fit the Doc's tokens, which are numbered from `offset`."""
    entries = sorted(
        (name[2], value)
        for name, value in doc.user_data.items()
        if type(name) is tuple and name[:2] == ("._.", MULTIWORD) and value
    )
    if not entries:
        return []
    found: list[Multiword] = []
    places = doc.to_array("IDX").searchsorted([character for character, _ in entries])
    for token, (character, entry) in zip(places.tolist(), entries, strict=True):
        text, forms = entry["text"], tuple(entry["words"])
        last = min(token + len(forms), len(doc))
        subtokens = tuple(doc[place].text for place in range(token, last))
        if not subtokens or doc[token].idx != character:
            continue
        if found and offset + token < found[-1].token + found[-1].size:
            continue
        if subtokens == forms or (
            len(subtokens) == len(forms) and "".join(subtokens) == text
        ):
            found.append(Multiword(offset + token, len(forms), text, forms))
        elif subtokens[0] == text:
            shown = shown_word(stored_words(doc[token], forms))
            found.append(Multiword(offset + token, 1, text, forms, shown))
    return found


def stored_words(token: Token, forms: tuple[str, ...]) -> list[Word]:
    """Those of a Token that is several words, if they have been annotated."""
    words = token.doc.user_data.get(key(WORDS, token.idx))
    return words if words and len(words) == len(forms) else []


def shown_word(words: list[Word]) -> int | None:
    return next((n for n, word in enumerate(words) if word.get("is_head")), None)
