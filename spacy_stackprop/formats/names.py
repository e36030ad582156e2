"""The formats' names, apart from their code so that `--help` need not import spaCy."""

from enum import StrEnum


class InputFormat(StrEnum):
    auto = "auto"
    text = "text"
    lines = "lines"
    tokens = "tokens"
    jsonl = "jsonl"
    conllu = "conllu"


class OutputFormat(StrEnum):
    conllu = "conllu"
    spacy = "spacy"
    html = "html"
