"""From parsed Docs to CoNLL-U sentences."""

import unicodedata
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from itertools import repeat

import numpy as np
from spacy.tokens import Doc

from ..data.arrays import MISSING, offsets, run_lengths
from ..data.batch import Tokens
from ..pipeline.docs.annotation import Annotation
from ..pipeline.docs.multiwords import read_confidence
from .conllu import BLANK, Row, Sentence
from .spacing import describe_gap, escape

_CONFIDENCE = "HeadConfidence"


def to_conllu(doc: Doc, *, prefix: str = "") -> str:
    """The Doc as CoNLL-U. Its sentences' ids are `prefix` and a number from 1."""
    if prefix != "".join(prefix.split()):
        raise ValueError(f"A sentence id cannot hold whitespace, as {prefix!r} does.")
    sentences = enumerate(next(to_sentences([doc])), 1)
    text = "".join(f"{prefix}{number}".join(s.around_id()) for number, s in sentences)
    return unicodedata.normalize("NFC", text)


def to_sentences(
    docs: Sequence[Doc], running_on: Container[int] = ()
) -> Iterator[list[Sentence]]:
    """For each Doc its sentences, whose MISC says where the whitespace was.

    The Docs whose numbers are in `running_on` do not end their texts.
    """
    tokens = Tokens(docs)
    annotation = Annotation(tokens)
    written = tokens.strings.many(tokens.word_keys)
    forms = list(map(_one_line, written))
    gaps, before = _gaps(tokens, running_on)
    spacing = list(map(describe_gap, gaps))
    leading = {word: f"SpacesBefore={escape(gap)}" for word, gap in before.items()}
    for word in leading.keys() - tokens.multiwords.keys():
        spacing[word] = _misc(spacing[word], leading[word])
    for word in [n for n, form in enumerate(forms) if form != written[n]]:
        spacing[word] = _misc(spacing[word], f"SpacesInToken={escape(written[word])}")
    shown = [form + " " if gap else form for form, gap in zip(forms, gaps, strict=True)]

    # A multiword token's spacing goes on its range line.
    ranges = {}
    for first, multiword in tokens.multiwords.items():
        size = len(multiword.forms)
        end = first + size
        misc = _misc(spacing[end - 1], leading.get(first, ""))
        ranges[first] = size, multiword.text, misc
        shown[first:end] = spacing[first:end] = [""] * size
        shown[first] = multiword.text + " " * bool(gaps[end - 1])

    rows = _rows(annotation, forms, spacing)
    lengths = run_lengths(annotation.first)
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
    numbers = tokens.doc_numbers[tokens.word_tokens[starts]]
    edges = numbers.searchsorted(np.arange(len(docs) + 1)).tolist()
    return map(sentences.__getitem__, map(slice, edges, edges[1:], strict=False))


def annotate(sentences: Sequence[Sentence], docs: Sequence[Doc]) -> list[Sentence]:
    """The sentences' own words, comments, ranges and MISC, with the Docs' analyses."""
    for sentence, doc in zip(sentences, docs, strict=True):
        if len(doc) != len(sentence.lines):
            raise sentence.error(
                0, "the pipeline merged or split this sentence's words"
            )
    annotation = Annotation(tokens := Tokens(docs))
    annotation.first = tokens.doc_starts()
    words = [word for sentence in sentences for word in sentence.words]
    kept = [_without_confidence(word.misc) for word in words]
    rows = iter(_rows(annotation, [word.form for word in words], kept))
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


def _rows(annotation: Annotation, forms: list[str], misc: list[str]) -> list[Row]:
    labels, heads = annotation.labels, annotation.heads
    lengths, places = run_lengths(annotation.first), np.arange(len(heads))
    before = offsets(lengths).repeat(lengths) - 1
    known = (heads != MISSING) & (before[heads] == before)
    # The last name, which MISSING picks, is a blank.
    names = np.array([*map(str, range(lengths.max(initial=0) + 1)), BLANK], object)
    numbers = np.where(known, (heads - before) * (heads != places), MISSING)
    relations = np.array(labels["dep"], object)
    relations[heads == places] = "root"
    for word, value in read_confidence(annotation.tokens):
        misc[word] = _misc(misc[word], f"{_CONFIDENCE}={value:.3f}")
    columns = (
        names[places - before].tolist(),
        forms,
        [_one_line(lemma) or BLANK for lemma in labels["lemma"]],
        [value or BLANK for value in labels["pos"]],
        [value or BLANK for value in labels["tag"]],
        map(_features, labels["morph"]),
        names[numbers].tolist(),
        [value or BLANK for value in relations.tolist()],
        repeat(BLANK),
        [value or BLANK for value in misc],
    )
    return list(map(Row._make, zip(*columns, strict=False)))


def _gaps(
    tokens: Tokens, running_on: Container[int]
) -> tuple[list[str], dict[int, str]]:
    """The whitespace after each word, and that before the first word of a Doc."""
    words = tokens.word_tokens
    after = np.array(["", " "], object)[tokens["space_after"]]
    gaps, docs = after[words].tolist(), tokens.doc_numbers[words]
    before: dict[int, str] = {}
    spaces = (~tokens.is_word).nonzero()[0]
    texts = tokens.strings.many(tokens["orth"][spaces])
    for token, word, text in zip(
        spaces, words.searchsorted(spaces), texts, strict=True
    ):
        doc, text = tokens.doc_numbers[token], text + after[token]
        if word and docs[word - 1] == doc:
            gaps[word - 1] += text
        elif word < len(words) and docs[word] == doc:
            before[word] = before.get(word, "") + text
    # UD does not let a text end in SpaceAfter=No if another one follows.
    for word in np.flatnonzero(np.diff(docs, append=-1)).tolist():
        if not gaps[word] and docs[word] not in running_on:
            gaps[word] = " "
    return gaps, before


def _one_line(text: str) -> str:
    return text if text.isalnum() else " ".join(text.split())


@lru_cache(maxsize=2**14)
def _features(morph: str) -> str:
    # UD sorts features without regard to case; spaCy does not.
    return "|".join(sorted(morph.split("|"), key=str.lower)) or BLANK


def _misc(*attributes: str) -> str:
    return "|".join(filter(None, attributes))


def _without_confidence(misc: str) -> str:
    if _CONFIDENCE in misc:
        return _misc(
            *(a for a in misc.split("|") if not a.startswith(f"{_CONFIDENCE}="))
        )
    return "" if misc == BLANK else misc
