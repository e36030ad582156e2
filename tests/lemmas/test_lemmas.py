"""Lemmas, and the rules that make them."""

import random
from collections import Counter
from itertools import product

import numpy as np
import pytest
import spacy
import srsly
from helpers import TRAIN, build, fit, paragraphs, rows, trained_pipeline
from spacy.pipeline._edit_tree_internals.edit_trees import EditTrees
from spacy.strings import StringStore

import spacy_stackprop
from spacy_stackprop.data.sources import Entry
from spacy_stackprop.lemmas.candidates import Tagged
from spacy_stackprop.lemmas.dictionary import Dictionary
from spacy_stackprop.lemmas.edit_trees import apply_edit, apply_rule, find_rule
from spacy_stackprop.lemmas.known_words import HashTable, KnownWords
from spacy_stackprop.lemmas.learning import learn_ranking
from spacy_stackprop.lemmas.lemmatizer import Lemmatizer
from spacy_stackprop.treebank.examples import read_examples


def test_a_rule_makes_the_result_that_it_was_found_from():
    rng = random.Random(0)
    for _ in range(1000):
        word, result = (
            "".join(rng.choices("abAİıß'’é 1", k=rng.randint(1, 6))) for _ in range(2)
        )
        assert apply_rule(find_rule(word, result), word) == result


def test_an_edit_does_what_spacys_tree_does():
    rng = random.Random(0)
    words = ["".join(rng.choices("abé", k=rng.randint(1, 5))) for _ in range(40)]
    for word, result in product(words[:20], words[20:]):
        tree = (trees := EditTrees(StringStore())).add(word, result)
        edit = find_rule(word, result)[1:]
        for other in words:
            assert apply_edit(edit, other) == (trees.apply(tree, other) or "")


def test_a_hash_table_finds_all_of_its_values():
    table = HashTable.of((str(n % 30_000), n) for n in range(40_000))
    for n in range(31_000):
        assert table[str(n)] == list(range(n, 40_000 * (n < 30_000), 30_000))
    assert HashTable()["a"] == []


def test_lemmas_are_the_same_when_they_are_forgotten(saved, trained, monkeypatch):
    texts = paragraphs(5) * 2
    expected = [[token.lemma_ for token in trained(text)] for text in texts]
    monkeypatch.setattr("spacy_stackprop.inference.lemmas._CAPACITY", 3)
    assert [
        [t.lemma_ for t in doc] for doc in map(spacy.load(saved), texts)
    ] == expected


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


def test_a_clitic_without_its_apostrophe_keeps_its_lemma():
    doc = spacy_stackprop.load("en")("Im sure Ive seen it, but I dont know")
    assert [doc[n].lemma_ for n in (1, 4, 11)] == ["be", "have", "not"]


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


def lemmatizer(lexicon=()):
    """It has learned from words like "dogs/NNS/dog"."""
    words = [
        f"{stem}{ending}/{tag}/{stem}{end}"
        for letter in "bcdfghklmnprt"
        for stem in (f"{letter}ak", f"{letter}ol", f"{letter}ur")
        for ending, tag, end in [("", "NN", ""), ("s", "NNS", "")]
    ]
    words += [f"{letter}ities/NNS/{letter}ity" for letter in "bcdfg"]
    words += [f"{letter}AKS/NNS/{letter.lower()}ak" for letter in "BCDFG"]
    words += [f"{letter}ols/NNS/{letter.lower()}ol" for letter in "BCDFG"]
    words += ["sus/NN/suspect", "men/NNS/man", "1,000/CD/1000", "Cats/NNPS/Cat"]
    tally, dictionary = Counter(), Dictionary({})
    for form, tag, lemma in (word.split("/") for word in words):
        word, rule = Tagged(form, *tags(tag), False), find_rule(form, lemma)
        tally[word, rule] += 1
        dictionary.add(form, word.pos, rule)
    ranking = learn_ranking(tally, KnownWords.of({}, map(Entry._make, lexicon)))
    return Lemmatizer(
        [], dictionary.export(), srsly.msgpack_loads(srsly.msgpack_dumps(ranking))
    )


def tags(tag):
    return {"NNPS": "PROPN", "CD": "NUM"}.get(tag, "NOUN"), tag, ""


def lemma_of(lemmatizer, text, tag):
    found = lemmatizer(text, tags(tag), False)
    return found if isinstance(found, str) else found.settle(np.zeros(0), 0)


@pytest.mark.parametrize(
    "text, tag, lemma",
    [
        ("zebs", "NNS", "zeb"),
        ("ZEBS", "NNS", "zeb"),
        ("zebs", "NN", "zebs"),
        ("zities", "NNS", "zity"),
        ("men", "NNS", "man"),
        ("bus", "NN", "bus"),
        ("sus", "NN", "sus"),
        ("as", "NNS", "as"),
        ("#zebs", "NNS", "#zebs"),
        ("2,500", "CD", "2500"),
        ("2,5", "CD", "2,5"),
        ("Zebs", "NNPS", "Zeb"),
    ],
)
def test_ranked_lemmas(text, tag, lemma):
    assert lemma_of(lemmatizer(), text, tag) == lemma


def test_a_lexicon_gives_irregular_forms():
    known = lemmatizer([("goose", "geese", "NOUN"), ("leaf", "leaves", "")])
    assert lemma_of(known, "Geese", "NNS") == "goose"
    assert lemma_of(known, "leaves", "NNS") == "leaf"
    assert lemma_of(lemmatizer(), "geese", "NNS") == "geese"


def test_a_model_from_before_the_ranking_drops_its_typos():
    dictionary = Dictionary({})
    stems = ("".join(letters) for letters in product("bcdfg", "aeiou", "klmnp"))
    pairs = [(f"{stem}s", stem) for stem in stems]
    pairs += [("inks", "link"), ("mega", "megapixel"), ("kine", "cow"), ("ink", "ink")]
    for form, lemma in pairs:
        dictionary.add(form, "NOUN", find_rule(form, lemma))
    old = Lemmatizer([], dictionary.export(), {})
    lemmas = [lemma_of(old, word, "NNS") for word in ("inks", "mega", "kine", "vine")]
    assert lemmas == ["ink", "mega", "cow", "vine"]


def test_a_lemma_outlives_a_memory_zone(trained):
    for _ in range(2):
        with trained.memory_zone():
            assert trained("The quuxes were sleeping.")[1].lemma_.startswith("quux")
