"""Lemmas, and the rules that make them."""

import random

import numpy as np
import pytest
import spacy
from helpers import TRAIN, build, fit, rows, trained_pipeline, words_of

import spacy_stackprop
from spacy_stackprop.lemmas.edit_trees import apply_rule, find_rule
from spacy_stackprop.lemmas.lemmatizer import Lemmatizer
from spacy_stackprop.treebank.examples import read_examples


def test_a_rule_makes_the_result_that_it_was_found_from():
    rng = random.Random(0)
    for _ in range(1000):
        word, result = (
            "".join(rng.choices("abAİıß'’é 1", k=rng.randint(1, 6))) for _ in range(2)
        )
        assert apply_rule(find_rule(word, result), word) == result


@pytest.mark.parametrize(
    "example, word, lemma",
    [
        (("walked", "walk"), "JUMPED", "jump"),
        (("Rivers", "River"), "LAKES", "Lake"),
        (("CDs", "CD"), "DVDs", "DVD"),
        (("n't", "not"), "n’t", "not"),
        (("The", "the"), "1ª½", "1ª½"),
        (("walked", "walk"), "jumps", None),
        (("dogs", "dog"), "s", None),
    ],
)
def test_rules_carry_over(example, word, lemma):
    assert apply_rule(find_rule(*example), word) == lemma


def test_lemmas_are_learned():
    nlp = trained_pipeline("embedded")
    assert nlp.evaluate(read_examples(nlp.vocab, TRAIN))["lemma_acc"] > 0.99


def test_new_words_and_whitespace(trained):
    doc = trained("The zorbles  were sleeping.")
    assert [token.lemma_ for token in doc[:4]] == ["the", "zorble", " ", "be"]


def test_they_can_be_turned_off(saved, trained):
    nlp = spacy.load(saved, config={"components.stackprop_parser.lemmas": False})
    doc, full = nlp("The dogs slept."), trained("The dogs slept.")
    assert not doc.has_annotation("LEMMA")
    assert (
        doc.to_array(["TAG", "HEAD"]).tolist()
        == full.to_array(["TAG", "HEAD"]).tolist()
    )
    untaught = build()
    untaught.get_pipe("stackprop_parser").cfg["lemmas"] = False
    assert not fit(untaught, epochs=1).get_pipe("stackprop_parser").label_data["lemma"]


def test_a_lemma_that_is_there_stays(trained):
    doc = trained.make_doc("The dogs slept.")
    doc[1].lemma_ = "hound"
    assert [token.lemma_ for token in trained(doc)[:2]] == ["the", "hound"]


def test_the_lemmas_of_typos_and_addresses_are_not_learned(tmp_path):
    (path := tmp_path / "a.conllu").write_text(
        rows("""
            1 Zoe ZoeQuill@EXAMPLE PROPN _ _ 3 nsubj
            2 Quill@EXAMPLE _ X _ _ 1 goeswith
            3 herd hear VERB _ Typo=Yes 0 root
            4 any anywhere ADV _ _ 3 advmod
            5 where _ X _ _ 4 goeswith
            6 ann ann.li@example.org PROPN _ _ 3 vocative
            7 dogs dog NOUN _ _ 3 obj
        """)
    )
    nlp = build()
    fit(nlp, read_examples(nlp.vocab, path), epochs=1)
    parser = nlp.get_pipe("stackprop_parser")
    assert parser.label_data["lemma"] == [find_rule("dogs", "dog")]
    assert not any(text in parser.to_bytes() for text in (b"Quill@", b"ann.li"))


def test_a_saved_model_makes_no_word_into_another():
    nlp = spacy_stackprop.load("en")
    names = [
        "Amanda",
        "Daniel",
        "John",
        "Ken",
        "Lara",
        "Lora",
        "Mike",
        "Sara",
        "Vince",
        "Zelda",
    ]
    for frame in (
        "{}",
        "Thanks, {}",
        "{} sent it.",
        "From: {} Li",
        "{} Li@EXAMPLE on 01/02/2001",
    ):
        for name in names:
            lemmas = {token.text: token.lemma_ for token in nlp(frame.format(name))}
            assert lemmas[name].lower() == name.lower()
    assert nlp("It is any where.")[2].lemma_ == "any"
    assert [t.lemma_ for t in nlp("We met on Wed in Feb")][3::2] == [
        "Wednesday",
        "February",
    ]


def test_a_rule_that_one_word_had_stays_with_that_word():
    odd, same = find_rule("sus", "suspect"), find_rule("a", "a")
    lemmatizer = Lemmatizer([odd, same], {odd: ["sus ADJ"], same: ["a DET"]})
    scores, pos = np.float32([[1, 0]] * 2), np.zeros(2, np.uint64)
    assert lemmatizer(words_of("sus bus"), scores, pos, lambda _: "ADJ") == [
        "suspect",
        "bus",
    ]
