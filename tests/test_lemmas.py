"""Lemmas, and the rules that make them."""

import random

import pytest
import spacy
from helpers import TRAIN, build, fit

from spacy_stackprop.lemmas.edit_trees import apply_rule, find_rule
from spacy_stackprop.training.corpus import read_examples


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


def test_lemmas_are_learned(trained):
    examples = read_examples(trained.vocab, TRAIN)
    assert trained.evaluate(examples)["lemma_acc"] > 0.99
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
