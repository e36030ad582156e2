"""The rows of words' Features in a lexicon, found by hash without making strings."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from ..data.arrays import Hashes, Ints
from ..data.emoji import with_smileys
from ..data.spelling import FORM_MARK, Features, spelled
from ..kernels.compilation import flat_kernel
from ..kernels.hashing import mix
from ..kernels.numbering import Numbering
from ..tokenizer.units import code_points
from .lexicon import UNKNOWN

_LINE_BREAK = ord("\n")
# A feature is a mark, one of a word's lines, and how much of that: so many characters
# from its start, or minus so many from its end.
_ALL = 2**31
_AS_WRITTEN = np.array([[0, 0, _ALL]])


class SpellingRows:
    def __init__(self, features: Features, lexicon: Sequence[str]) -> None:
        self._lexicon = lexicon
        self._forms = {feature for feature in lexicon if feature[0] == FORM_MARK}
        parts = zip(map(ord, features.marks), features.parts, strict=True)
        self._parts = np.array(
            [(mark, line, own.start or own.stop or _ALL) for mark, (line, own) in parts]
        )

    # Not at once, so that loading a model runs no compiled code.
    @cached_property
    def _rows(self) -> Numbering:
        rows = Numbering(count := len(self._lexicon), UNKNOWN + 1)
        lines = "\n".join([*self._lexicon, ""])
        rows.add(_hashes(code_points(lines), count, _AS_WRITTEN))
        return rows

    def __call__(self, texts: list[str]) -> Ints:
        """(words, features)"""
        points = _points(*with_smileys(texts, self._forms, FORM_MARK))
        hashes = _hashes(points, len(texts), self._parts)
        return self._rows.find(hashes).reshape(len(texts), len(self._parts))


# In a short text, the segmenter and then the encoder meet the same new words.
@lru_cache(maxsize=1)
def _points(*texts: str) -> Ints:
    return code_points(spelled(texts) if texts else "")


def _hashes(points: Ints, words: int, parts: Ints) -> Hashes:
    """The lines are all the words' first, and then any second."""
    _hash(points, parts, hashes := np.empty(words * len(parts), np.uint64))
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
