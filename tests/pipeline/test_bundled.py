"""The English model that comes with the package, and the docs' examples on it."""

import re
import shutil

import pytest
from helpers import ROOT, run, sentences, setting

import spacy_stackprop
from spacy_stackprop.evaluation import gold_words, raw_text
from spacy_stackprop.formats.conllu import read_file
from spacy_stackprop.pipeline.models import BUNDLED


@pytest.fixture(scope="module")
def english():
    return spacy_stackprop.load("en")


def test_parse_needs_no_model(tmp_path):
    result = run("spacy_stackprop", "parse", input="The fox ate.\n", cwd=tmp_path)
    (sentence,) = sentences(result.stdout)
    assert [(w.lemma, w.upos, w.head, w.deprel) for w in sentence.words] == [
        ("the", "DET", "2", "det"),
        ("fox", "NOUN", "3", "nsubj"),
        ("eat", "VERB", "0", "root"),
        (".", "PUNCT", "3", "punct"),
    ]


def test_it_is_small_and_carries_its_terms(english):
    files = [file for file in (BUNDLED / "en").rglob("*") if file.is_file()]
    assert sum(file.stat().st_size for file in files) <= 10_000_000
    assert english.meta["license"] == "CC BY-SA 4.0"
    assert "FrameNet" in (BUNDLED / "en" / "CREDITS.md").read_text(encoding="utf-8")
    assert len(english.vocab.strings) < 2000


def test_load_takes_spacys_options():
    assert not spacy_stackprop.load("en", disable=["stackprop_parser"]).pipe_names
    with pytest.raises(ValueError, match="only for: en"):
        spacy_stackprop.load("../en")


def test_english_as_it_is_typed(english):
    doc = english("I don’t think so. Dr. Li can't come\n\nthanks")
    assert [[t.text for t in s if not t.is_space] for s in doc.sents] == [
        ["I", "do", "n’t", "think", "so", "."],
        ["Dr.", "Li", "ca", "n't", "come"],
        ["thanks"],
    ]
    assert doc[1]._.mwt["text"] == "don’t" and doc[2].lemma_ == "not"


def test_its_accuracy_on_ewt_dev(english):
    paths = setting("STACKPROP_TREEBANKS").rglob("en_ewt-ud-dev.conllu")
    # Not a file of UD 1, which has other labels and no ids.
    dev = next((p for p in paths if next(read_file(p)).comments), None)
    if dev is None:
        pytest.skip("English-EWT is not among the treebanks")
    for way, least in (gold_words, 88.5), (raw_text, 86):
        assert way.assess(way.predict(english, dev))["LAS"] > least


@pytest.mark.parametrize("page", ["README.md", "docs/parsing.md", "docs/components.md"])
def test_the_python_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    text = (ROOT / page).read_text(encoding="utf-8")
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        if "en_core_web_sm" not in code:
            exec(code, {})
    assert capsys.readouterr().out


def test_the_training_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "assets", "assets")
    text = (ROOT / "docs/training.md").read_text(encoding="utf-8")
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, {})
    assert "dep_las" in capsys.readouterr().out
