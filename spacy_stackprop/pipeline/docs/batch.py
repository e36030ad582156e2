"""Docs as a Batch."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from spacy import attrs
from spacy.tokens import Doc, Token
from spacy.vocab import Vocab
from thinc.api import to_numpy

from ...data.arrays import Floats, Hashes, Ints
from ...data.batch import Batch, Multiword
from .extensions import OWN_WORDS, read_multiwords

# spaCy's attribute for each column of annotation. "head" is relative.
COLUMNS = {
    name: attrs.IDS[name.upper()]
    for name in ("pos", "tag", "morph", "lemma", "dep", "head")
}
_FLAGS = attrs.IS_SPACE, attrs.SPACY, attrs.SENT_START, attrs.ENT_IOB
_ATTRS = [attrs.ORTH, *_FLAGS, *COLUMNS.values()]
_INSIDE_ENTITY = 1
# More tokens than this are read and written a column at a time, in less memory.
MANY_TOKENS = 2**15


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
    keys, flags, given = _read(docs, sum(lengths))
    is_word, space_after = np.logical_not(flags[0]), flags[1].view(bool)
    marked: list[Multiword] = []
    settled, own_words, start = [], [], 0
    for number, doc in enumerate(docs):
        if doc.user_data:
            marked += (found := read_multiwords(doc, start))
            if has_own_words := doc.user_data.get(OWN_WORDS):
                own_words.append(number)
            if found or has_own_words:
                settled.append(number)
        start += len(doc)
    strings = VocabStrings(vocabs := vocabs_of(docs))
    if any(attrs.IS_SPACE not in vocab.lex_attr_getters for vocab in vocabs):
        # A bare Vocab does not know.
        is_word[:] = [not text.isspace() for text in strings.many(keys)]
    elif own_words and not is_word.all():
        # A word that was given as one stays one, though it be a zero-width space.
        are_own = np.isin(np.arange(len(docs)), own_words).repeat(lengths)
        spaces = np.flatnonzero(are_own & ~is_word)
        is_word[spaces] = [not text.isspace() for text in strings.many(keys[spaces])]
    if is_annotated:
        given = {n: given[n] if n in given else np.zeros_like(keys) for n in COLUMNS}
    batch = Batch(
        strings=strings,
        text_lengths=np.array(lengths, np.int64),
        keys=keys,
        is_word=is_word,
        space_after=space_after,
        starts=flags[2],
        given=given,
        settled=settled,
        in_entity=flags[3] == _INSIDE_ENTITY if np.count_nonzero(flags[3]) else None,
    )
    if is_annotated:
        marked = [m for m in marked if not m.is_whole or m.shown is not None]
    return batch.with_multiwords(marked) if marked else batch


def _read(docs: Sequence[Doc], size: int) -> tuple[Hashes, Ints, dict[str, Hashes]]:
    """The keys, a row for each of the _FLAGS, and those COLUMNS that have any value."""
    columns: Iterable[Hashes]
    if size <= MANY_TOKENS:
        table = _table(docs, _ATTRS)
        keys, flags = table[0].copy(), table[1:5].astype(np.int8, order="C")
        # Most Docs have none, and a short one would feel the cost.
        if not np.count_nonzero(table[5:]):
            return keys, flags, {}
        columns = table[5:].copy()
    else:
        keys = _table(docs, attrs.ORTH)
        flags = np.array([_table(docs, flag).astype(np.int8) for flag in _FLAGS])
        columns = (_table(docs, column) for column in COLUMNS.values())
    named = zip(COLUMNS, columns, strict=True)
    return keys, flags, {name: own for name, own in named if own.any()}


def _table(docs: Sequence[Doc], ids: Any) -> Hashes:
    """(attributes, tokens), or (tokens,) for one attribute."""
    if len(docs) == 1:
        return docs[0].to_array(ids).T
    blocks = [doc.to_array(ids) for doc in docs]
    return np.concatenate(blocks).T if docs else np.empty((len(ids), 0), np.uint64)


def vocabs_of(docs: Sequence[Doc]) -> list[Vocab]:
    if len(docs) == 1:
        return [docs[0].vocab]
    return list({id(doc.vocab): doc.vocab for doc in docs}.values())


def token_at(docs: Sequence[Doc], batch: Batch, token: int) -> Token:
    number = batch.text_numbers[token]
    return docs[number][token - int(batch.text_offsets[number])]
