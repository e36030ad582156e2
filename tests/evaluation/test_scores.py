"""Our scores against the official CoNLL 2018 scorer's."""

import html
import json
import re
from itertools import islice

import pytest
import spacy
from helpers import SAMPLE, SMALL, TEST, example, real_files
from spacy.tokens import Doc
from spacy.training import Example
from udtools import udeval

from spacy_stackprop import read_conllu
from spacy_stackprop.evaluation.breakdown import Breakdown
from spacy_stackprop.evaluation.scores import Pairing, score
from spacy_stackprop.formats.conllu import read_file

NLP = spacy.blank("en")


def official_scores(cli, model, source, gold, folder):
    cli("parse", "--model", model, source, "-o", parse := folder / "parsed.conllu")
    return udeval.evaluate(*(udeval.load_conllu_file(str(p)) for p in (gold, parse)))


def check_against_official(cli, model, gold, folder):
    official = official_scores(cli, model, gold, gold, folder)
    ours = json.loads(cli("evaluate", model, gold, "--json"))
    for name in "UPOS", "UAS", "LAS":
        assert 0 < ours[name] < 100
        assert ours[name] == pytest.approx(100 * official[name].f1, abs=1e-9)


def test_on_the_sample(cli, saved, tmp_path):
    check_against_official(cli, saved, TEST, tmp_path)


def test_on_real_treebanks(cli, saved, tmp_path):
    for path in real_files("test"):
        gold = tmp_path / path.name
        gold.write_text(
            "".join(map(str, islice(read_file(path), 200))), encoding="utf-8"
        )
        check_against_official(cli, saved, gold, tmp_path)


def check_raw_against_official(cli, model, gold, folder):
    marks = (
        "\n\n" * s.opens_paragraph + doc.text
        for s, doc in zip(read_file(gold), read_conllu(gold), strict=True)
    )
    (folder / "in.txt").write_text("".join(marks), encoding="utf-8")
    official = official_scores(cli, model, folder / "in.txt", gold, folder)
    ours = json.loads(cli("evaluate", model, gold, "--raw", "--json"))
    names = {name for name in ours.keys() & official.keys() if ours[name] is not None}
    assert names >= {"Tokens", "Sentences", "Words", "UPOS", "UFeats", "LAS"}
    for name in names:
        assert ours[name] == pytest.approx(100 * official[name].f1, abs=1e-9), name


def test_raw_text_on_the_sample(cli, saved, tmp_path):
    check_raw_against_official(cli, saved, TEST, tmp_path)


def test_raw_text_on_real_treebanks(cli, contracted, tmp_path):
    """A model that finds multiword tokens, often wrongly, tries the alignment hard."""
    contracted.to_disk(tmp_path / "model")
    for path in real_files("dev"):
        gold = tmp_path / path.name
        gold.write_text(
            "".join(map(str, islice(read_file(path), 150))), encoding="utf-8"
        )
        check_raw_against_official(cli, tmp_path / "model", gold, tmp_path)


def test_the_report_is_self_contained_and_keeps_text_as_text(cli, tmp_path):
    cli(
        "train",
        SAMPLE,
        tmp_path,
        *SMALL,
        "--training.max_steps",
        4,
        "--training.eval_frequency",
        2,
    )
    evil = "<img/src=x>{{7*7}}"
    text = TEST.read_text(encoding="utf-8").replace("\tthe\t", f"\t{evil}\t")
    (gold := tmp_path / "<i>.conllu").write_text(text.replace("\tdet\t", "\t<u>\t"))
    for options in [], ["--raw"]:
        cli("evaluate", tmp_path, gold, *options, "--report", tmp_path / "page.html")
        page = (tmp_path / "page.html").read_text(encoding="utf-8")
        assert not re.search("<img|<i>|<u>|<script|<link|url\\(|href=.[^#]", page)
        assert html.escape(evil) in page and "Step 2:" in page and "Step 4:" in page
        assert page.count("<h3>") == 10 and "#c62828" in page


def test_the_breakdown_counts_what_it_says():
    gold = parsed("It broke the cup", [1, 1, 3, 1], "nsubj ROOT det obj")
    guess = parsed("It broke the cup", [1, 1, 1, 1], "obj ROOT det obj")
    breakdown = Breakdown(Pairing.of([Example(guess, gold)]), False, True)
    assert {g.name: g[1:4] for g in breakdown.by_label()} == {
        "nsubj": (1, 0, 0),
        "ROOT": (1, 100, 100),
        "det": (1, 0, 0),
        "obj": (1, 50, 100),
    }
    assert [g[:2] for g in breakdown.by_arc_length()] == [
        ("root", 1),
        ("1", 2),
        ("2", 1),
    ]
    assert [(g.name, g.f1) for g in breakdown.by_sentence_length()] == [("1 to 5", 50)]
    assert breakdown.confusions("dep") == [("nsubj", "obj", 1)]
    assert [mistaken.wrong for mistaken in breakdown.worst()] == [2]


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
