"""The head for lemmas, which works out each word with its tags once."""

from collections.abc import Container
from typing import NamedTuple

import numpy as np
from spacy.strings import get_string_id

from ..data.analysis import Analysis
from ..data.arrays import Bools, Hashes
from ..data.options import Options
from ..kernels.compilation import flat_kernel
from ..kernels.hashing import Memo, mix
from ..kernels.matmul import Matrix
from ..lemmas.candidates import Tags
from ..lemmas.lemmatizer import Doubt, Lemmatizer
from .head import Head, Slice

TAG_COLUMNS = "pos", "tag", "morph"
_CAPACITY = 2**17


class _Memory(NamedTuple):
    # By a word's case, which is a hash of it and its tags: its lemma's key, or a Doubt.
    lemmas: Memo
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
        self._memory = _Memory(Memo(), {}, {}, {})

    def begin(self, analysis: Analysis, options: Options) -> None:
        if options.lemmas and self.output.outputs:
            analysis.columns["lemma"] = np.empty(len(analysis.heads), np.uint64)

    def predict(self, analysis: Analysis, part: Slice, options: Options) -> None:
        if (column := analysis.columns.get("lemma")) is None:
            return
        if len(self._memory.texts) + len(self._memory.doubts) > _CAPACITY:
            self._memory = _Memory(Memo(), {}, {}, {})
        memory, keys, lemmas = self._memory, part.words.keys, column[part.place]
        pos, tag, morph = [
            analysis.columns[name][part.place] if name in self.columns else keys * 0
            for name in TAG_COLUMNS
        ]
        table = np.empty((4, len(keys)), np.uint64)
        _tabulate(keys, analysis.first[part.place], pos, tag, morph, table)
        if new := memory.lemmas.recall(table[0], lemmas):
            self._work_out(analysis, part, memory, new, table.take(new, axis=1))
        if changed := set(lemmas[lemmas != keys].tolist()):
            part.words.strings.add([memory.texts[key] for key in changed])

    def _work_out(
        self,
        analysis: Analysis,
        part: Slice,
        memory: _Memory,
        new: list[int],
        table: Hashes,
    ) -> None:
        """The lemmas of the words in these places, whose columns the `table` has."""
        lemmas, doubts = analysis.columns["lemma"][part.place].data, {}
        rows = zip(new, part.words.strings.many(table[1]), *table.tolist(), strict=True)
        for place, text, case, key, is_first, tagging in rows:
            if not (tags := memory.tags.get(tagging)):
                tags = memory.tags[tagging] = self._tags(
                    analysis, part.place.start + place
                )
            found = memory.doubts.get(case) or self.lemmatizer(text, tags, is_first > 0)
            if isinstance(found, str):
                lemmas[place] = key = key if found == text else memory.key_of(found)
                memory.lemmas.remember(case, key)
            else:
                doubts[place] = memory.doubts[case] = found
        for place, lemma in self._settle(doubts, part) if doubts else ():
            lemmas[place] = memory.key_of(lemma)

    def _tags(self, analysis: Analysis, word: int) -> Tags:
        pos, tag, morph = (
            analysis.label(analysis.columns[name].item(word))
            if name in self.columns
            else ""
            for name in TAG_COLUMNS
        )
        return pos, tag, morph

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
    for word in range(len(keys)):
        table[1, word], table[2, word] = keys[word], first[word]
        table[3, word] = mix(mix(pos[word], tag[word]), morph[word])
        case = mix(mix(keys[word], table[3, word]), table[2, word])
        table[0, word] = mix(case, case)
