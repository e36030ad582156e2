"""Base noun phrases from Universal Dependencies trees, in any language."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from spacy.lang.de import German
from spacy.lang.en import English
from spacy.tokens import Doc, Span, Token

from ..data.universal import NOMINALS, RELATIONS, names, relation_of

# With those that only UD 1 had.
_UNIVERSAL = RELATIONS | names(
    "auxpass csubjpass dobj foreign mwe name neg nsubjpass remnant"
)
# Dependents that are part of their head's base phrase.
_INSIDE = names("amod clf compound det fixed flat foreign goeswith mwe name nummod")
# Those that the labels of spaCy's English and German pipelines lack.
_ONLY_UNIVERSAL = names(
    "clf cop discourse dislocated fixed flat goeswith iobj list obj obl orphan "
    "reparandum vocative"
)

type Chunker = Callable[[Doc | Span], Iterator[tuple[int, int, int]]]


def is_universal(labels: Iterable[str]) -> bool:
    """Whether these are UD labels, allowing for a few strays."""
    relations = {relation_of(label).lower() for label in labels} - {"root", "dep"}
    return len(relations & _UNIVERSAL) > 0.8 * len(relations)


def noun_chunks(doclike: Doc | Span) -> Iterator[tuple[int, int, int]]:
    """Nouns and pronouns with their determiners, possessors and close modifiers."""
    doc = doclike.doc
    if len(doc) and not doc.has_annotation("DEP"):
        raise ValueError("noun_chunks needs a dependency parse.")
    label = doc.vocab.strings.add("NP", allow_transient=False)
    low, high = (
        (doclike.start, doclike.end) if isinstance(doclike, Span) else (0, len(doc))
    )
    spans = sorted(
        (
            _extent(word)
            for word in doclike
            if word.pos_ in NOMINALS and not _is_inside(word)
        ),
        key=lambda span: (span[0], -span[1]),
    )
    for start, end in spans:
        if low <= start and end <= high:
            low = end
            yield start, end, label


def serve_blank_vocabularies() -> None:
    """Let a UD tree keep its chunks in any vocabulary, as when it comes from a DocBin.

    A Doc takes its iterator from its vocabulary, and stores none. Those of English and
    German expect other labels, and quietly miss most of a UD tree's noun phrases.
    """
    for language in English, German:
        iterators = language.Defaults.syntax_iterators
        iterators["noun_chunks"] = _ByLabels(iterators["noun_chunks"])


class _ByLabels:
    """spaCy's own iterator, but for a tree that can only be UD's."""

    def __init__(self, own: Chunker) -> None:
        self.own = own

    def __call__(self, doclike: Doc | Span) -> Iterator[tuple[int, int, int]]:
        # The first label that only one scheme has settles it.
        for word in doclike.doc:
            relation, _, subtype = word.dep_.lower().partition(":")
            if relation and relation not in _UNIVERSAL:
                break
            is_preposition = (
                relation == "case" and word.pos_ == "ADP" and word.i < word.head.i
            )
            if subtype or relation in _ONLY_UNIVERSAL or is_preposition:
                return noun_chunks(doclike)
        return self.own(doclike)

    def __reduce__(self) -> tuple[Any, ...]:
        # So that other people's pipelines unpickle where we are not installed.
        return partial, (self.own,)


def _is_inside(word: Token) -> bool:
    if word.head.pos_ not in NOMINALS:
        return False
    if word.dep_ == "nmod:poss":
        return word.i < word.head.i or word.pos_ == "PRON"
    return relation_of(word.dep_) in _INSIDE


def _extent(head: Token) -> tuple[int, int]:
    """Leaves out the adposition, the copula, and phrases and clauses that follow."""
    start = end = head.i
    for child in reversed(list(head.lefts)):
        if _is_inside(child):
            start = min(start, child.left_edge.i)
        elif relation_of(child.dep_) in ("case", "cop"):
            break
    for child in head.rights:
        if _is_inside(child):
            end = child.i
        elif not (child.is_space or child.is_punct):
            break
    doc = head.doc
    while start < head.i and (doc[start].is_space or _is_stray(doc, start, end)):
        start += 1
    for token in doc[head.i + 1 : end + 1]:
        if token.is_left_punct and _is_stray(doc, token.i, end):
            return start, token.i
    return start, end + 1


def _is_stray(doc: Doc, place: int, end: int) -> bool:
    """Punctuation, unless it opens something that closes by the `end`."""
    return doc[place].pos_ == "PUNCT" and not (
        doc[place].is_left_punct
        and any(token.is_right_punct for token in doc[place + 1 : end + 1])
    )
