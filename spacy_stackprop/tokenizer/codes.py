"""Made-up terms such as "B12" and "xQ-7", of which a treebank has too few."""

import re
from collections.abc import Iterator, Sequence
from random import Random
from string import ascii_lowercase

_CODE = re.compile(r"[A-Za-z]+\d")
_LESSONS = 800


def code_lessons(tokens: Sequence[str], gaps: Sequence[bool]) -> Iterator[list[str]]:
    """Short texts for a tokenizer, as tokens.

    A code stays whole. It loses quotes, and the clitics that names lose.
    """
    pairs = zip(tokens, tokens[1:], gaps, strict=False)
    glued = [(word, after) for word, after, gap in pairs if not gap]
    cut = sum(bool(_CODE.match(w + after[0])) for w, after in glued if w.isalpha())
    if cut >= sum(map(bool, map(_CODE.match, tokens))):
        return
    clitics = [
        after
        for word, after in glued
        if word.istitle() and after[0] in "'’" and after[1:].isalpha()
    ]
    hyphen = ["-"] if "-" in (after for _, after in glued) else []
    quotes = [word for word, after in glued if word in "'‘" and after.isalpha()]
    chance = Random(0)
    for _ in range(_LESSONS):
        letters, number = _letters(chance), _number(chance)
        yield [code := letters + number]
        yield [code + _letters(chance)]
        if quotes:
            # But the '90s are one word.
            starts = [code, letters.upper(), letters.title(), number * 3, number[0]]
            yield [chance.choice(quotes), chance.choice(starts)]
            yield [chance.choice(starts), "'"]
            if hyphen:
                yield [chance.choice(quotes), number, "-", letters]
        if clitics:
            hosts = [[code], [letters.upper()], [f"{letters.upper()}#"]]
            # But the 1990's are one word.
            hosts += [[number]] * (not number.endswith("0"))
            hosts += [[letters, "-", number]] * 2 * len(hyphen)
            yield [*chance.choice(hosts), chance.choice(clitics)]


def _letters(chance: Random) -> str:
    letters = "".join(chance.choices(ascii_lowercase, k=chance.randint(1, 4)))
    capitals = chance.randint(0, len(letters))
    return letters[:capitals].upper() + letters[capitals:]


def _number(chance: Random) -> str:
    return str(chance.randrange(10 ** chance.randint(1, 4)))
