"""Base noun phrases from Universal Dependencies trees, in any language."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from spacy.lang.de import German
from spacy.lang.en import English
from spacy.tokens import Doc, Span, Token


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# The relations of UD 2, then those that only UD 1 had.
_UNIVERSAL = _names(
    "acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det "
    "discourse dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod "
    "obj obl orphan parataxis punct reparandum root vocative xcomp "
    "auxpass csubjpass dobj foreign mwe name neg nsubjpass remnant"
)
_NOMINAL = _names("NOUN PROPN PRON")
# Dependents that are part of their head's base phrase.
_INSIDE = _names("amod clf compound det fixed flat foreign goeswith mwe name nummod")
# Those that the labels of spaCy's English and German pipelines lack.
_ONLY_UNIVERSAL = _names(
    "clf cop discourse dislocated fixed flat goeswith iobj list obj obl orphan "
    "reparandum vocative"
)

type Chunker = Callable[[Doc | Span], Iterator[tuple[int, int, int]]]


def is_universal(labels: Iterable[str]) -> bool:
    """Whether these are UD labels, allowing for a few strays."""
    relations = {label.partition(":")[0].lower() for label in labels} - {"root", "dep"}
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
            if word.pos_ in _NOMINAL and not _is_inside(word)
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
    if word.head.pos_ not in _NOMINAL:
        return False
    if word.dep_ == "nmod:poss":
        return word.i < word.head.i or word.pos_ == "PRON"
    return word.dep_.partition(":")[0] in _INSIDE


def _extent(head: Token) -> tuple[int, int]:
    """Leaves out the adposition, the copula, and phrases and clauses that follow."""
    start = end = head.i
    for child in reversed(list(head.lefts)):
        if _is_inside(child):
            start = min(start, child.left_edge.i)
        elif child.dep_.partition(":")[0] in ("case", "cop"):
            break
    for child in head.rights:
        if _is_inside(child):
            end = child.i
        elif not (child.is_space or child.is_punct):
            break
    while head.doc[start].is_space:
        start += 1
    return start, end + 1
