"""Each output format, in two steps.

`render` parses a batch into a part, in whichever process has it. `join`
makes the file's bytes from all the parts, in order.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import DocBin

from ..formats.inputs import Record
from ..formats.names import OutputFormat
from ..formats.pictures import draw
from ..formats.sentence_ids import SentenceIds
from .parsing import parsed_docs, parsed_sentences

# A DocBin is written and read whole, at about 400 bytes of memory a token.
MAX_DOCBIN_TOKENS = 5_000_000
_PAGE = """<!DOCTYPE html>
<meta charset="utf-8">
<title>Dependency trees</title>
<style>figure { margin: 2em 1em; overflow-x: auto }</style>
"""


type _AroundId = tuple[str, str | None, str]


class Output(NamedTuple):
    render: Callable[[Language, Sequence[Record]], Any]
    join: Callable[[Iterable[Any]], Iterator[bytes]]


def _render_conllu(nlp: Language, records: Sequence[Record]) -> list[_AroundId]:
    return [sentence.around_id() for sentence in parsed_sentences(nlp, records)]


def _join_conllu(parts: Iterable[list[_AroundId]]) -> Iterator[bytes]:
    with closing(SentenceIds()) as ids:
        for part in parts:
            yield "".join(f"{a}{ids.assign(own)}{b}" for a, own, b in part).encode()


def _render_html(nlp: Language, records: Sequence[Record]) -> bytes:
    trees = map(draw, parsed_sentences(nlp, records))
    return "".join(f"<figure>{tree}</figure>\n" for tree in trees).encode()


def _join_html(parts: Iterable[bytes]) -> Iterator[bytes]:
    yield _PAGE.encode()
    yield from parts


def _render_docs(nlp: Language, records: Sequence[Record]) -> bytes:
    docs = parsed_docs(nlp, records)
    for record, doc in zip(records, docs, strict=True):
        comments = getattr(record.content, "comments", record.comments)
        doc.user_data["comments"] = list(comments)
    # As bytes, since a DocBin that is pickled forgets that it has user data.
    return DocBin(docs=docs, store_user_data=True).to_bytes()


def _join_docs(parts: Iterable[bytes]) -> Iterator[bytes]:
    whole, size = DocBin(store_user_data=True), 0
    for data in parts:
        whole.merge(part := DocBin(store_user_data=True).from_bytes(data))
        if (size := size + sum(map(len, part.tokens))) > MAX_DOCBIN_TOKENS:
            raise ValueError(
                f"A .spacy file may have {MAX_DOCBIN_TOKENS:,} tokens. Write CoNLL-U, "
                "or parse a folder of smaller files."
            )
    yield whole.to_bytes()


OUTPUTS = {
    OutputFormat.conllu: Output(_render_conllu, _join_conllu),
    OutputFormat.html: Output(_render_html, _join_html),
    OutputFormat.spacy: Output(_render_docs, _join_docs),
}
