"""Our scores against the official CoNLL 2018 scorer's."""

import json
from itertools import islice

import pytest
import spacy
from helpers import TEST, example, setting
from spacy.tokens import Doc
from spacy.training import Example
from udtools import udeval

from spacy_stackprop.pipeline.scoring import score
from spacy_stackprop.treebank.conllu import read_file

NLP = spacy.blank("en")


def check_against_official(cli, model, gold, folder):
    cli("parse", "--model", model, gold, "-o", folder / "parsed.conllu")
    files = (
        udeval.load_conllu_file(str(path)) for path in (gold, folder / "parsed.conllu")
    )
    official = udeval.evaluate(*files)
    ours = json.loads(cli("evaluate", model, gold, "--json"))
    for name in "UPOS", "UAS", "LAS":
        assert 0 < ours[name] < 100
        assert ours[name] == pytest.approx(100 * official[name].f1, abs=1e-9)


def test_on_the_sample(cli, saved, tmp_path):
    check_against_official(cli, saved, TEST, tmp_path)


def test_on_real_treebanks(cli, saved, tmp_path):
    paths = list(setting("STACKPROP_TREEBANKS").rglob("*-test.conllu"))
    assert paths
    for path in paths:
        gold = tmp_path / path.name
        gold.write_text(
            "".join(map(str, islice(read_file(path), 200))), encoding="utf-8"
        )
        check_against_official(cli, saved, gold, tmp_path)


def parsed(words, heads, deps):
    return Doc(NLP.vocab, words=words.split(), heads=heads, deps=deps.split())


def test_subtypes_are_ignored_and_punctuation_counts():
    gold = parsed("It broke .", [1, 1, 1], "nsubj:pass ROOT punct")
    scores = score([Example(parsed("It broke .", [1, 1, 0], "nsubj ROOT punct"), gold)])
    assert scores["dep_las"] == pytest.approx(2 / 3) and scores["pos_acc"] is None


def test_missing_gold_is_left_out():
    guess = parsed("a b c", [2, 1, 1], "x ROOT y")
    partial = example(NLP, "a b c", heads=[None, 1, 1], deps=[None, "ROOT", "y"])
    empty = example(NLP, "a b c")
    scores = score([Example(guess, partial.reference), Example(guess, empty.reference)])
    assert scores["dep_las"] == scores["sents_f"] == 1


def test_other_tokens_and_sentences_give_an_f1():
    gold = parsed("Go ! I do n't", [0, 0, 3, 3, 3], "ROOT punct nsubj ROOT advmod")
    guess = parsed("Go ! I don't", [0, 0, 2, 3], "ROOT punct ROOT ROOT")
    scores = score([Example(guess, gold)])
    assert scores["dep_uas"] == pytest.approx(2 * 2 / (5 + 4))
    assert (scores["sents_p"], scores["sents_r"]) == (1 / 3, 1 / 2)
