"""The English model that comes with the package, and the docs' examples on it."""

import re
import shutil

import pytest
import spacy
import srsly
from helpers import ROOT, run, sentences, setting, validate
from spacy.matcher import PhraseMatcher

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


CASES = list(srsly.read_jsonl(ROOT / "tests/pipeline/english_cases.jsonl"))


def passes(nlp, case):
    doc = nlp(case["text"])
    if "lemmas" in case:
        return case["lemmas"].items() <= {t.text: t.lemma_ for t in doc}.items()
    if "tokens" in case:
        return case["tokens"] == [token.text for token in doc]
    return case["sentences"] == [sentence.text for sentence in doc.sents]


def test_ordinary_text(english):
    """The cases are model-labelled."""
    failed = [case["text"] for case in CASES if not passes(english, case)]
    assert len(failed) <= 0.07 * len(CASES), failed


@pytest.mark.parametrize(
    "term",
    [
        *("COVID-19", "Apple Inc.", "Coca-Cola", "MERS-CoV", "e-mail", "U.K.", "R&D"),
        *("Node.js", "HbA1c", "F-16", "C++", "J. K. Rowling", "Web 2.0", "TVs"),
    ],
)
def test_a_term_is_found_in_any_sentence(english, term):
    matcher = PhraseMatcher(english.vocab)
    matcher.add("term", [english.make_doc(term)])
    frames = "{} is new", "See {}.", "({})", "'{}' or", "{}'s role", "{}; so", "a {}?"
    for frame in frames:
        assert matcher(english.make_doc(frame.format(term))), frame


def test_norms_are_spacys(english):
    text = "I can't, we WON'T; they're gonna go, Mr. Li. She’d"
    stock = spacy.blank("en")(text.replace("WON'T", "won't"))
    assert [t.norm_ for t in english(text)] == [t.norm_ for t in stock]


def test_emoji_are_symbols_and_no_noun_chunks(english):
    doc = english("That was awful 😭\n\nWe won the game 🏀🎉\n\nthanks guys <3")
    assert {t.pos_ for t in doc if t.text in "😭🏀🎉<3"} == {"SYM"}
    assert all(chunk.text.isascii() for chunk in doc.noun_chunks)


def test_a_noun_chunk_has_no_stray_punctuation(english):
    doc = english("See Section 4(b)(ii) of it.\n\n- 2 x AA batteries\n- a cable")
    chunks = [chunk.text for chunk in doc.noun_chunks]
    assert "a cable" in chunks
    assert all(c[0].isalnum() and c.count("(") == c.count(")") for c in chunks)


def test_its_trees_are_valid_at_level_3(tmp_path, cli):
    (text := tmp_path / "a.txt").write_text(" ".join(c["text"] for c in CASES), "utf-8")
    validate(cli("parse", text), tmp_path, level=3)


def test_its_accuracy_on_ewt_dev(english):
    paths = setting("STACKPROP_TREEBANKS").rglob("en_ewt-ud-dev.conllu")
    # Not a file of UD 1, which has other labels and no ids.
    dev = next((p for p in paths if next(read_file(p)).comments), None)
    if dev is None:
        pytest.skip("English-EWT is not among the treebanks")
    for way, least in (gold_words, 88.5), (raw_text, 86):
        assert way.assess(way.predict(english, dev))["LAS"] > least


@pytest.mark.parametrize(
    "page", ["README.md", "docs/parsing.md", "docs/components.md", "docs/deployment.md"]
)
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
