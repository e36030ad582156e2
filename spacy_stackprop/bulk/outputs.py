"""Each output format, in two steps.

`render` turns a parsed batch into a part, in whichever process parsed it. `join`
makes the file's bytes from all the parts, in order.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from spacy.tokens import Doc, DocBin

from ..formats.conllu import Sentence
from ..formats.export import annotate, to_sentences
from ..formats.inputs import Record
from ..formats.names import OutputFormat
from ..formats.pictures import draw

# A DocBin is written and read whole, at about 400 bytes of memory a token.
MAX_DOCBIN_TOKENS = 5_000_000
_PAGE = """<!DOCTYPE html>
<meta charset="utf-8">
<title>Dependency trees</title>
<style>figure { margin: 2em 1em; overflow-x: auto }</style>
"""


class Output(NamedTuple):
    render: Callable[[Sequence[Record], Sequence[Doc]], Any]
    join: Callable[[Iterable[Any]], Iterator[bytes]]


def parsed_sentences(
    records: Sequence[Record], docs: Sequence[Doc]
) -> Iterator[Sentence]:
    """A batch is all of one format."""
    running = {number for number, record in enumerate(records) if record.runs_on}
    given = [r.content for r in records if isinstance(r.content, Sentence)]
    by_doc = (
        ([s] for s in annotate(given, docs)) if given else to_sentences(docs, running)
    )
    for record, sentences in zip(records, by_doc, strict=True):
        if sentences and record.comments:
            own = sentences[0].comments
            says_new = any(comment.startswith("# newdoc") for comment in own)
            own[:0] = () if says_new else record.comments
        yield from sentences


def _render_conllu(
    records: Sequence[Record], docs: Sequence[Doc]
) -> list[tuple[bytes, ...]]:
    """Each sentence whole, or in the two halves between which its number goes."""
    return [
        tuple(half.encode() for half in sentence.around_id())
        for sentence in parsed_sentences(records, docs)
    ]


def _join_conllu(parts: Iterable[list[tuple[bytes, ...]]]) -> Iterator[bytes]:
    count = 0
    for part in parts:
        numbered = enumerate(part, count + 1)
        yield b"".join((b"%d" % number).join(halves) for number, halves in numbered)
        count += len(part)


def _render_html(records: Sequence[Record], docs: Sequence[Doc]) -> bytes:
    trees = map(draw, parsed_sentences(records, docs))
    return "".join(f"<figure>{tree}</figure>\n" for tree in trees).encode()


def _join_html(parts: Iterable[bytes]) -> Iterator[bytes]:
    yield _PAGE.encode()
    yield from parts


def _render_docs(records: Sequence[Record], docs: Sequence[Doc]) -> DocBin:
    for record, doc in zip(records, docs, strict=True):
        comments = getattr(record.content, "comments", record.comments)
        doc.user_data["comments"] = list(comments)
    return DocBin(docs=docs, store_user_data=True)


def _join_docs(parts: Iterable[DocBin]) -> Iterator[bytes]:
    whole, size = DocBin(store_user_data=True), 0
    for part in parts:
        whole.merge(part)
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
