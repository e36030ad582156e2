"""What is learned of full stops from edited text."""

import pytest
from helpers import cut, prose, untrained_tokenizer
from spacy.tokens import Doc
from spacy.training import Example

from spacy_stackprop.data.arrays import MISSING
from spacy_stackprop.tokenizer.full_stops import FullStops
from spacy_stackprop.tokenizer.sentence_ends import label_starts

STOPS = FullStops(prose().split("\n\n"))


def test_abbreviations_and_the_words_that_open_sentences():
    assert STOPS.abbreviations == ["Wdm.", "usw.", "vgl."]
    assert STOPS.openers == {"The", "We"}
    assert STOPS.starts_after("usw.", "The") and not STOPS.starts_after("Wdm.", "The")


@pytest.mark.parametrize(
    "marked",
    [
        "^We saw it . ^The dog left .",
        "^We met Wdm. Olsen today .",
        "^We saw dogs usw. ^The end",
        '^" Why ? " she asked .',
        '^We left . " ^The end',
        "^We left ( it rained . The end ) early",
        "^We saw it . ?so what",
    ],
)
def test_only_plain_boundaries_are_labelled(marked):
    words = [word.lstrip("^?") or word for word in marked.split()]
    wanted = [
        {"^": 1, "?": MISSING}.get(word[0], 0) if len(word) > 1 else 0
        for word in marked.split()
    ]
    gaps = [after not in '.?"' for after in words[1:]] + [True]
    assert label_starts(words, gaps, STOPS).tolist() == wanted


@pytest.mark.parametrize("keeps", [True, False])
def test_the_tokenizer_learns_them_if_the_treebank_keeps_its_own(tmp_path, keeps):
    (path := tmp_path / "a.txt").write_text(prose())
    nlp, docs = untrained_tokenizer(), []
    for short in ["ab", "cd", "ef", "gh", "ij"] * 4:
        own = [f"{short}."] if keeps else [short, "."]
        spaces = [True, *[False] * (not keeps), True, False, True]
        docs.append(Doc(nlp.vocab, ["See", *own, "this", "."], spaces))
    nlp.tokenizer.initialize(lambda: [Example(doc, doc) for doc in docs], text=path)
    assert ("Wdm." in cut(nlp, "We met Wdm. Olsen")) == keeps
    assert cut(nlp, "We saw a xvgl.")[-1] == "."
