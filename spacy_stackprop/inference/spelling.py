"""The rows of words' Features in a lexicon, found by hash without making strings."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..data.arrays import Hashes, Ints
from ..data.emoji import with_smileys
from ..data.spelling import _PARTS, FORM_MARK, Features
from ..kernels.compilation import flat_kernel
from ..kernels.numbering import Numbering
from ..tokenizer.hashing import mix
from ..tokenizer.units import code_points
from .lexicon import UNKNOWN

_LINE_BREAK = ord("\n")
# A feature is a mark, one of a word's lines, and how much of that: so many characters
# from its start, or minus so many from its end.
_ALL = 2**31
_AS_WRITTEN = np.array([[0, 0, _ALL]])
_F = Features("=#")


class SpellingRows:
    def __init__(self, features: Features, lexicon: Sequence[str]) -> None:
        self._features, self._lexicon = features, lexicon
        self._forms = {feature for feature in lexicon if feature[0] == FORM_MARK}
        form, shape, *parts = features.marks
        self._parts = np.array(
            [
                (ord(form), 0, _ALL),
                (ord(shape), 1, _ALL),
                *(
                    (ord(mark), 0, _PARTS[mark].start or _PARTS[mark].stop)
                    for mark in parts
                ),
            ]
        )

    # Not at once, so that loading a model runs no compiled code.
    @cached_property
    def _rows(self) -> Numbering:
        rows = Numbering(count := len(self._lexicon), UNKNOWN + 1)
        rows.add(_hashes("\n".join(self._lexicon), count, _AS_WRITTEN))
        return rows

    def __call__(self, texts: list[str]) -> Ints:
        """(words, features)"""
        a, b = _F.bodies(with_smileys(texts, self._forms, FORM_MARK))
        hashes = _hashes("\n".join(a + b), len(texts), self._parts)
        return self._rows.find(hashes).reshape(len(texts), len(self._parts))


def _hashes(lines: str, words: int, parts: Ints) -> Hashes:
    """The lines are all the words' first, and then any second."""
    hashes = np.empty(words * len(parts), np.uint64)
    if words:
        _hash(code_points(lines + "\n"), parts, hashes)
    return hashes


@flat_kernel
def _hash(points: Ints, parts: Ints, hashes: Hashes) -> None:
    words = len(hashes) // len(parts)
    line = start = 0
    for end in range(len(points)):
        if points[end] == _LINE_BREAK:
            for part in range(len(parts)):
                if parts[part, 1] == line // words:
                    size, hashed = parts[part, 2], np.uint64(parts[part, 0])
                    first = max(start, end + size) if size < 0 else start
                    for place in range(first, min(end, first + abs(size))):
                        hashed = mix(hashed, np.uint64(points[place]))
                    hashed = mix(hashed, np.uint64(0))
                    place = line % words * len(parts) + part
                    hashes[place] = hashed ^ (hashed >> np.uint64(32))
            line, start = line + 1, end + 1
