"""From an Analysis to CoNLL-U sentences."""

import math
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import repeat

import numpy as np

from ..data.analysis import ROOT, UNSPECIFIED, Analysis
from ..data.arrays import MISSING, Bools, offsets, run_lengths
from ..data.batch import Batch
from ..data.strings import keys_of
from .as_read import CONFIDENCE_NAME, AsRead, restore
from .conllu import BLANK, Row, Sentence
from .spacing import describe_gap, escape
from .trees import as_trees

_NO_RELATION, _NO_POS = keys_of(["", ROOT, "root"]), keys_of(["", "SPACE", "EOL"])


def to_sentences(
    analysis: Analysis,
    running_on: Container[int] = (),
    as_read: Mapping[int, AsRead] = frozendict(),
) -> Iterator[list[Sentence]]:
    """For each text its sentences, whose MISC says where the whitespace was.

    The texts whose numbers are in `running_on` go on in the next. Tokens that came
    from CoNLL-U are `as_read`, by their first words.
    """
    batch = analysis.batch
    written = batch.strings.many(batch.word_keys)
    forms = list(map(_one_line, written))
    gaps, before = _gaps(batch, running_on)
    spacing = list(map(describe_gap, gaps))
    leading = {word: f"SpacesBefore={escape(gap)}" for word, gap in before.items()}
    for word in leading.keys() - batch.multiwords.keys():
        spacing[word] = _misc(spacing[word], leading[word])
    for word in [n for n, form in enumerate(forms) if form != written[n]]:
        spacing[word] = _misc(spacing[word], f"SpacesInToken={escape(written[word])}")
    shown = [form + " " if gap else form for form, gap in zip(forms, gaps, strict=True)]

    # A multiword token's spacing goes on its range line.
    ranges = {}
    for first, multiword in batch.multiwords.items():
        size = len(multiword.forms)
        end = first + size
        misc = _misc(spacing[end - 1], leading.get(first, ""))
        ranges[first] = size, _one_line(multiword.text), misc
        shown[first:end] = spacing[first:end] = [""] * size
        shown[first] = ranges[first][1] + " " * bool(gaps[end - 1])

    partial = [word for word, token in as_read.items() if token.is_partial]
    rows = _rows(analysis, analysis.first, forms, spacing, partial)
    lengths = run_lengths(analysis.first)
    starts = offsets(lengths)
    sentences = [
        Sentence([f"# text = {''.join(shown[a:b]).rstrip()}"], rows[a:b])
        for a, b in zip(starts.tolist(), (starts + lengths).tolist(), strict=True)
    ]
    for first, (size, text, misc) in reversed(ranges.items()):
        number = int(rows[first].id)
        row = Row(f"{number}-{number + size - 1}", text, misc=misc or BLANK)
        sentence = sentences[starts.searchsorted(first, side="right") - 1]
        sentence.rows.insert(number - 1, row)
    if as_read:
        firsts = zip(sentences, starts.tolist(), strict=True)
        sentences = [restore(sentence, as_read, first) for sentence, first in firsts]
    numbers = batch.text_numbers[batch.word_tokens[starts]]
    edges = numbers.searchsorted(np.arange(len(batch.text_lengths) + 1)).tolist()
    return map(sentences.__getitem__, map(slice, edges, edges[1:], strict=False))


def annotate(sentences: Sequence[Sentence], analysis: Analysis) -> list[Sentence]:
    """The sentences' own words, comments, ranges and MISC, with their analysis."""
    for sentence, length in zip(sentences, analysis.batch.text_lengths, strict=True):
        if length != len(sentence.lines):
            raise sentence.error(
                0, "the pipeline merged or split this sentence's words"
            )
    words = [word for sentence in sentences for word in sentence.words]
    kept = [_without_confidence(word.misc) for word in words]
    first = analysis.batch.text_starts()
    rows = iter(_rows(analysis, first, [word.form for word in words], kept))
    return [
        Sentence(
            sentence.comments_with_text(),
            [
                next(rows) if row.is_word else Row(row.id, row.form, misc=row.misc)
                for row in sentence.rows
            ],
        )
        for sentence in sentences
    ]


def _rows(
    analysis: Analysis,
    first: Bools,
    forms: list[str],
    misc: list[str],
    partial: Sequence[int] = (),
) -> list[Row]:
    """A text that has any tags or heads gets them for all its words.

    The exception is the sentences of the `partial` words, which were read so.
    """
    labels, batch = analysis.labels, analysis.batch
    lengths, places = run_lengths(first), np.arange(len(first))
    texts = batch.text_numbers[batch.word_tokens]
    is_whole = ~np.isin(first.cumsum(), first.cumsum()[list(partial)])

    def due(has: Bools) -> Bools:
        return is_whole & (np.bincount(texts, has)[texts] > 0)

    is_parsed = due(analysis.heads != MISSING)
    heads, moved = as_trees(analysis.heads, lengths, is_parsed[first])
    relations, pos = (np.array(labels(name), object) for name in ("dep", "pos"))
    blank = np.zeros(len(heads), np.uint64)
    dep_keys, pos_keys = (analysis.columns.get(name, blank) for name in ("dep", "pos"))
    relations[is_parsed & np.isin(dep_keys, _NO_RELATION)] = relations[moved] = (
        UNSPECIFIED
    )
    relations[heads == places] = "root"
    pos[due(pos_keys != 0) & np.isin(pos_keys, _NO_POS)] = "X"
    before = offsets(lengths).repeat(lengths) - 1
    # The last name, which MISSING picks, is a blank.
    names = np.array([*map(str, range(lengths.max(initial=0) + 1)), BLANK], object)
    numbers = np.where(heads != MISSING, (heads - before) * (heads != places), MISSING)
    if analysis.confidence is not None:
        for word, value in enumerate(analysis.confidence.tolist()):
            if not math.isnan(value):
                misc[word] = _misc(misc[word], f"{CONFIDENCE_NAME}={value:.3f}")
    columns = (
        names[places - before].tolist(),
        forms,
        [_one_line(lemma) or BLANK for lemma in labels("lemma")],
        map(_label, pos.tolist()),
        map(_label, labels("tag")),
        map(_features, labels("morph")),
        names[numbers].tolist(),
        map(_label, relations.tolist()),
        repeat(BLANK),
        [value or BLANK for value in misc],
    )
    return list(map(Row._make, zip(*columns, strict=False)))


def _gaps(batch: Batch, running_on: Container[int]) -> tuple[list[str], dict[int, str]]:
    """The whitespace after each word, and that before the first word of a text."""
    words = batch.word_tokens
    after = np.array(["", " "], object)[batch.space_after.view(np.uint8)]
    gaps, numbers = after[words].tolist(), batch.text_numbers[words]
    before: dict[int, str] = {}
    spaces = (~batch.is_word).nonzero()[0]
    texts = batch.strings.many(batch.keys[spaces])
    for token, word, text in zip(
        spaces, words.searchsorted(spaces), texts, strict=True
    ):
        number, text = batch.text_numbers[token], text + after[token]
        if word and numbers[word - 1] == number:
            gaps[word - 1] += text
        elif word < len(words) and numbers[word] == number:
            before[word] = before.get(word, "") + text
    # UD does not let a text end in SpaceAfter=No if another one follows.
    for word in np.flatnonzero(np.diff(numbers, append=-1)).tolist():
        if not gaps[word] and numbers[word] not in running_on:
            gaps[word] = " "
    return gaps, before


def _one_line(text: str) -> str:
    return text if text.isalnum() else " ".join(text.split())


@lru_cache(maxsize=2**14)
def _label(label: str) -> str:
    return "_".join(label.split()) or BLANK


@lru_cache(maxsize=2**14)
def _features(morph: str) -> str:
    # UD sorts features without regard to case; spaCy does not.
    return "|".join(sorted(morph.split("|"), key=str.lower)) or BLANK


def _misc(*attributes: str) -> str:
    return "|".join(filter(None, attributes))


def _without_confidence(misc: str) -> str:
    if CONFIDENCE_NAME in misc:
        return _misc(
            *(a for a in misc.split("|") if not a.startswith(f"{CONFIDENCE_NAME}="))
        )
    return "" if misc == BLANK else misc
