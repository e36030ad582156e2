"""The head for lemmas, which works out each word with its tags once."""

from collections.abc import Container
from typing import Any, NamedTuple

import numpy as np
from spacy.strings import get_string_id

from ..data.analysis import Analysis
from ..data.arrays import Bools, Hashes
from ..data.options import Options
from ..kernels.compilation import flat_kernel
from ..kernels.matmul import Matrix
from ..lemmas.candidates import Tags
from ..lemmas.lemmatizer import Doubt, Lemmatizer
from .head import Head, Slice

TAG_COLUMNS = "pos", "tag", "morph"
_CAPACITY = 2**17
_ODD = np.uint64(0x9E3779B97F4A7C15)


class _Memory(NamedTuple):
    # By a word's case, which is a hash of it and its tags: its lemma's key, or a Doubt.
    lemmas: dict[int, int]
    doubts: dict[int, Doubt]
    # By key, the lemmas that a batch's strings may lack.
    texts: dict[int, str]
    # By their hash.
    tags: dict[int, Tags]

    def key_of(self, lemma: str) -> int:
        self.texts[key := get_string_id(lemma)] = lemma
        return key


class LemmaHead(Head):
    """It reads the TagHead's projection, and those of its `columns` that it has."""

    is_last = True

    def __init__(
        self, lemmatizer: Lemmatizer, output: Matrix, columns: Container[str]
    ) -> None:
        super().__init__({"lemma": lemmatizer.rules})
        self.lemmatizer, self.output, self.columns = lemmatizer, output, columns
        self._memory = _Memory({}, {}, {}, {})

    def begin(self, analysis: Analysis, options: Options) -> None:
        if options.lemmas and self.output.outputs:
            analysis.columns["lemma"] = np.empty(len(analysis.heads), np.uint64)

    def predict(self, analysis: Analysis, part: Slice, options: Options) -> None:
        if (column := analysis.columns.get("lemma")) is None:
            return
        if len(self._memory.lemmas) + len(self._memory.doubts) > _CAPACITY:
            self._memory = _Memory({}, {}, {}, {})
        memory, keys, strings = self._memory, part.words.keys, part.words.strings
        pos, tag, morph = tags = [
            analysis.columns[name][part.place] if name in self.columns else keys * 0
            for name in TAG_COLUMNS
        ]
        table = np.empty((4, len(keys)), np.uint64)
        _tabulate(keys, analysis.first[part.place], pos, tag, morph, table)
        lemmas: list[Any] = list(map(memory.lemmas.get, table[0].tolist()))
        if None in lemmas:
            new = [place for place, lemma in enumerate(lemmas) if lemma is None]
            table, doubts = table.take(new, axis=1), {}
            rows = zip(new, strings.many(table[1]), *table.tolist(), strict=True)
            for place, text, case, key, is_first, tagging in rows:
                if not (labels := memory.tags.get(tagging)):
                    names: Any = (analysis.label(own.item(place)) for own in tags)
                    labels = memory.tags[tagging] = tuple(names)
                found = memory.doubts.get(case) or self.lemmatizer(
                    text, labels, bool(is_first)
                )
                if isinstance(found, str):
                    key = key if found == text else memory.key_of(found)
                    lemmas[place] = memory.lemmas[case] = key
                else:
                    doubts[place] = memory.doubts[case] = found
            for place, lemma in self._settle(doubts, part) if doubts else ():
                lemmas[place] = memory.key_of(lemma)
        column[part.place] = lemmas
        changed = column[part.place][column[part.place] != keys]
        strings.add(list(map(memory.texts.__getitem__, set(changed.tolist()))))

    def _settle(self, doubts: dict[int, Doubt], part: Slice) -> list[tuple[int, str]]:
        assert part.hidden is not None
        scores = self.output(part.hidden.take(list(doubts), axis=0))
        rows = zip(doubts.items(), scores, scores.max(axis=1).tolist(), strict=True)
        return [(place, doubt.settle(own, best)) for (place, doubt), own, best in rows]


@flat_kernel
def _tabulate(
    keys: Hashes, first: Bools, pos: Hashes, tag: Hashes, morph: Hashes, table: Hashes
) -> None:
    """Each word's case, its key, whether it is first, and the hash of its tags."""
    for word, key in enumerate(keys):
        table[1, word], table[2, word] = key, first[word]
        table[3, word] = (pos[word] * _ODD + tag[word]) * _ODD + morph[word]
        table[0, word] = (key * _ODD + table[2, word]) * _ODD + table[3, word]
