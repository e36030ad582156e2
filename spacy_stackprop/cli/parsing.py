"""`stackprop parse`: from a stream of text or CoNLL-U to a stream of CoNLL-U."""

from collections.abc import Iterable, Iterator
from itertools import chain, count
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from ..files import read_lines, writing
from ..treebank import conllu
from ..treebank.conllu import Sentence
from ..treebank.docs import annotate, plain_doc, sentences_of
from ..treebank.text import paragraphs

_BATCH = 256
_MAX_LINE = 50_000_000  # characters; a line is parsed as one Doc
_MAX_COMMENTS = 1000  # lines to look past for the first line of data


def load(model: str) -> Language:
    """Also takes the folder that `train` wrote."""
    best = Path(model) / "model-best"
    return spacy.load(best if best.is_dir() else model)


def protect(source: Path | None, output: Path | None) -> None:
    if source and output and output.is_file() and output.samefile(source):
        raise ValueError(f"{output} is the input. Name another file for the output.")


def parse_file(
    nlp: Language, source: Path | None, output: Path | None, input_format: str
) -> None:
    protect(source, output)
    lines: Iterator[str] = read_lines(source)
    if input_format == "auto":
        input_format, lines = _find_format(source, lines)
    if input_format == "conllu":
        sentences = _parse_words(nlp, conllu.read(lines, str(source or "The input")))
    else:
        sentences = _parse_text(nlp, lines)
    with writing(output) as file:
        file.writelines(str(sentence).encode() for sentence in sentences)


def read_inputs(nlp: Language, source: Path) -> Iterator[Doc]:
    """A file's sentences if it is CoNLL-U, or else its paragraphs, not yet parsed."""
    input_format, lines = _find_format(source, read_lines(source))
    if input_format == "conllu":
        return (plain_doc(nlp.vocab, s) for s in conllu.read(lines, str(source)))
    return (nlp.make_doc(text) for text, _ in paragraphs(lines))


def _find_format(
    source: Path | None, lines: Iterator[str]
) -> tuple[str, Iterator[str]]:
    if source is not None and source.suffix.lower() == ".conllu":
        return "conllu", lines
    seen = []
    for line in lines:
        seen.append(line)
        if (line.strip() and not line.startswith("#")) or len(seen) > _MAX_COMMENTS:
            break
    return "conllu" if seen and conllu.is_row(seen[-1]) else "text", chain(seen, lines)


def _parse_words(nlp: Language, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    pairs = ((plain_doc(nlp.vocab, sentence), sentence) for sentence in sentences)
    for doc, sentence in nlp.pipe(pairs, as_tuples=True, batch_size=_BATCH):
        yield annotate(sentence, doc)


def _parse_text(nlp: Language, lines: Iterable[str]) -> Iterator[Sentence]:
    nlp.max_length = _MAX_LINE
    numbers = count(1)
    for doc, begins in nlp.pipe(paragraphs(lines), as_tuples=True, batch_size=_BATCH):
        for place, sentence in enumerate(sentences_of(doc)):
            marks = ["# newpar"] if begins and place == 0 else []
            sentence.comments[:0] = [*marks, f"# sent_id = {next(numbers)}"]
            yield sentence
