"""Running a pipeline on a batch of records."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..data.analysis import Analysis
from ..formats.conllu import Sentence
from ..formats.export import annotate, to_sentences
from ..formats.inputs import Record
from ..pipeline.docs.annotation import read_parse
from ..pipeline.docs.extensions import OWN_WORDS
from ..pipeline.docs.gold_words import plain_doc
from ..pipeline.parser import StackpropParser

_SENT_START: list[Any] = ["SENT_START"]


def to_doc(record: Record, nlp: Language) -> Doc:
    if isinstance(record.content, Sentence):
        return plain_doc(nlp.vocab, record.content)
    if isinstance(record.content, list):
        doc = Doc(nlp.vocab, record.content, user_data={OWN_WORDS: True})
    else:
        # Not through make_doc, whose limit on length is for spaCy's own parser.
        doc = nlp.tokenizer(record.content)
    if record.is_sentence:
        marks = np.full(len(doc), -1)
        marks[0] = 1
        doc.from_array(_SENT_START, marks.view(np.uint64))
    return doc


def parsed_docs(nlp: Language, records: Sequence[Record]) -> list[Doc]:
    return list(nlp.pipe(to_doc(record, nlp) for record in records))


def _analyse(nlp: Language, records: Sequence[Record]) -> Analysis:
    match nlp.pipeline:
        case [(_, StackpropParser() as parser)]:  # nothing else needs the Docs
            return parser.predict(to_doc(record, nlp) for record in records)
    return read_parse(parsed_docs(nlp, records))


def parsed_sentences(nlp: Language, records: Sequence[Record]) -> Iterator[Sentence]:
    """A batch is all of one format."""
    analysis = _analyse(nlp, records)
    running = {number for number, record in enumerate(records) if record.runs_on}
    given = [r.content for r in records if isinstance(r.content, Sentence)]
    by_record = (
        ([s] for s in annotate(given, analysis))
        if given
        else to_sentences(analysis, running)
    )
    for record, sentences in zip(records, by_record, strict=True):
        if sentences and record.comments:
            own = sentences[0].comments
            says_new = any(comment.startswith("# newdoc") for comment in own)
            own[:0] = () if says_new else record.comments
        yield from sentences
