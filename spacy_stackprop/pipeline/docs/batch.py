"""Docs as a Batch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy import attrs
from spacy.tokens import Doc, Token
from spacy.vocab import Vocab
from thinc.api import to_numpy

from ...data.arrays import Floats, Hashes
from ...data.batch import Batch, Multiword
from .extensions import OWN_WORDS, read_multiwords

# spaCy's attribute for each column of annotation. "head" is relative.
COLUMNS = {
    name: attrs.IDS[name.upper()]
    for name in ("pos", "tag", "morph", "lemma", "dep", "head")
}
_ATTRS: list[Any] = [
    attrs.ORTH,
    attrs.IS_SPACE,
    attrs.SPACY,
    attrs.SENT_START,
    attrs.ENT_IOB,
]
_INSIDE_ENTITY = 1
_ATTRS += COLUMNS.values()


class VocabStrings:
    """The strings and vectors of the Docs' vocabulary, or of their several."""

    def __init__(self, vocabs: list[Vocab]) -> None:
        self.vocabs = vocabs

    def __getitem__(self, key: int) -> str:
        for vocab in self.vocabs[:-1]:
            if key in vocab.strings:
                return vocab.strings[key]
        return self.vocabs[-1].strings[key]

    def many(self, keys: Hashes) -> list[str]:
        table = self.vocabs[0].strings if len(self.vocabs) == 1 else self
        return list(map(table.__getitem__, keys.tolist()))

    def add(self, texts: Sequence[str]) -> Hashes:
        keys = np.empty(0, np.uint64)
        for vocab in self.vocabs:
            keys = np.fromiter(map(vocab.strings.add, texts), np.uint64, len(texts))
        return keys

    def vectors(self, texts: Sequence[str], width: int) -> Floats:
        vocab = self.vocabs[0]
        if vocab.vectors_length != width:
            raise ValueError(
                f"The encoder has pretrained_width = {width}, and the pipeline's word "
                f"vectors have width {vocab.vectors_length}. See --paths.vectors."
            )
        rows = np.zeros((len(texts), width), np.float32)
        for row, text in zip(rows, texts, strict=True):
            vector = vocab.get_vector(text if vocab.has_vector(text) else text.lower())
            row[:] = to_numpy(vector)
        return rows


def to_batch(docs: Sequence[Doc], *, is_annotated: bool = False) -> Batch:
    """With the multiword tokens that they are marked with.

    If the Docs are read for their annotation, a Token is several words only if it has
    the annotation of each. One that was merged from its subtokens does not.
    """
    lengths = list(map(len, docs))
    table = np.empty((len(_ATTRS), sum(lengths)), np.uint64)
    marked: list[Multiword] = []
    settled, own_words, start = [], [], 0
    for number, doc in enumerate(docs):
        table[:, start : start + len(doc)] = doc.to_array(_ATTRS).T
        if doc.user_data:
            marked += (found := read_multiwords(doc, start))
            if has_own_words := doc.user_data.get(OWN_WORDS):
                own_words.append(number)
            if found or has_own_words:
                settled.append(number)
        start += len(doc)
    keys, is_space, space_after, starts = table[0], table[1], table[2], table[3]
    # Most Docs have none, and a short one would feel the cost.
    has_annotation = is_annotated or np.count_nonzero(table[4:])
    strings = VocabStrings(vocabs := vocabs_of(docs))
    if any(attrs.IS_SPACE not in vocab.lex_attr_getters for vocab in vocabs):
        # A bare Vocab does not know.
        is_space[:] = list(map(str.isspace, strings.many(keys)))
    elif own_words and np.count_nonzero(is_space):
        # A word that was given as one stays one, though it be a zero-width space.
        spaces = np.flatnonzero(
            np.isin(np.arange(len(docs)), own_words).repeat(lengths) & (is_space != 0)
        )
        is_space[spaces] = list(map(str.isspace, strings.many(keys[spaces])))
    batch = Batch(
        strings=strings,
        text_lengths=np.array(lengths, np.int64),
        keys=keys,
        is_word=is_space == 0,
        space_after=space_after != 0,
        starts=starts.view(np.int64),
        given=dict(zip(COLUMNS, table[5:], strict=True)) if has_annotation else {},
        settled=settled,
        in_entity=table[4] == _INSIDE_ENTITY if has_annotation else None,
    )
    if is_annotated:
        marked = [m for m in marked if not m.is_whole or m.shown is not None]
    return batch.with_multiwords(marked) if marked else batch


def vocabs_of(docs: Sequence[Doc]) -> list[Vocab]:
    if len(docs) == 1:
        return [docs[0].vocab]
    return list({id(doc.vocab): doc.vocab for doc in docs}.values())


def token_at(docs: Sequence[Doc], batch: Batch, token: int) -> Token:
    number = batch.text_numbers[token]
    return docs[number][token - int(batch.text_offsets[number])]
