"""What the networks learn from raw text."""

import random
from collections import Counter
from collections.abc import Iterator
from itertools import batched, chain
from pathlib import Path

import numpy as np
from spacy.language import Language

from ..data.arrays import offsets
from ..data.gold import Boundaries
from ..data.strings import StringTable
from ..data.words import Words
from ..formats.prose import read_prose
from ..multiwords.tables import MultiwordTables
from ..tokenizer.full_stops import FullStops
from ..tokenizer.sentence_ends import label_paragraph
from .docs.batch import to_batch

_COMMON, _REPEATS = 3000, 4


def read_boundaries(
    nlp: Language, path: Path, multiwords: MultiwordTables, counts: Counter[str]
) -> Iterator[Boundaries]:
    """Its paragraphs, whose words are added to `counts` as they are read."""
    stops, chance = FullStops(read_prose(path)), random.Random(0)
    for paragraphs in batched(read_prose(path), 500, strict=False):
        # So that a saved vocabulary does not list the text's words.
        with nlp.memory_zone():
            batch = multiwords.apply(to_batch(list(map(nlp.tokenizer, paragraphs))))
            words, gaps = batch.words_by_text(), batch.word_gaps().tolist()
            texts = words.texts()
        counts.update(texts)
        places = map(slice, offsets(words.lengths), words.lengths.cumsum(), strict=True)
        labelled = [label_paragraph(texts[p], gaps[p], stops, chance) for p in places]
        if labelled:
            forms, spaced, starts = zip(*chain.from_iterable(labelled), strict=True)
            lengths, strings = np.array(list(map(len, labelled))), StringTable()
            yield Boundaries(
                Words(strings.add(forms), lengths, strings),
                np.array(spaced),
                np.array(starts),
                np.ones(len(lengths), bool),
            )


def telling_words(counts: Counter[str]) -> Words:
    """Those that the segmenter should know: the commonest, and the abbreviations."""
    ranked = [word for word, count in counts.most_common() if count >= _REPEATS]
    texts = ranked[:_COMMON] + [word for word in ranked[_COMMON:] if word[-1] == "."]
    keys = (strings := StringTable()).add(texts).repeat(_REPEATS)
    return Words(keys, np.array([len(keys)]), strings)
