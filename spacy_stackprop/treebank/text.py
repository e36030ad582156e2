"""Plain text as the input of a parse."""

import unicodedata
from collections.abc import Iterable, Iterator

# A paragraph longer than this is cut at a line that seems to end a sentence,
_LONG = 50_000
# and one longer than this at any line.
_TOO_LONG = 500_000
_ENDINGS = tuple(".!?。！？؟।")


def paragraphs(lines: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Each paragraph, or piece of a long one, and whether it begins a paragraph."""
    held: list[str] = []
    size, begins = 0, True
    for line in lines:
        if text := line.strip():
            held.append(unicodedata.normalize("NFC", text))  # as CoNLL-U requires
            size += len(text)
        full = size > _TOO_LONG or (size > _LONG and text.endswith(_ENDINGS))
        if held and (full or not text):
            yield " ".join(held), begins
            held, size, begins = [], 0, False
        begins = begins or not text
    if held:
        yield " ".join(held), begins
