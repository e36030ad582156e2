"""Tokens that have a grammar, and the user's own rules."""

import pickle
import re
from importlib import import_module

import pytest
import spacy
from helpers import ROOT, cut, untrained_tokenizer
from spacy.attrs import LEMMA, NORM, ORTH

from spacy_stackprop import to_conllu


@pytest.fixture
def nlp():
    """One that may be changed."""
    return spacy.load(ROOT / "tests/models/english")


@pytest.mark.parametrize(
    "token",
    [
        *("https://example.org/a-b_c?d=e&f=1#g", "www.example.org/x", "example.co.uk"),
        *("https://en.example.org/wiki/Set_(game)", "10.0.0.1:8080/up"),
        *("j.doe+x@uni-a.example.de", "mailto:a@example.org", "@some_user", "#2Fast"),
        *("2024-02-29", "2024-02-29T12:30:00Z", ":-)", ":)))", "^_^", "<3"),
        *("🇫🇷", "👨\u200d👩\u200d👧", "👍🏽", "❤\ufe0f"),
    ],
)
def test_a_token_with_a_grammar_stays_whole_in_any_model(token):
    nlp = untrained_tokenizer()
    frames = ["{}", "See {} now", "See {}.", "See {}, then"]
    if token[-1].isalnum() and token != "<3":
        frames += ["(at {})", '"{}"', "Is it {}?"]
    for frame in frames:
        assert token in cut(nlp, frame.format(token)), frame


@pytest.mark.filterwarnings("ignore:Unknown pytest.mark")
def test_the_urls_of_spacys_own_tests():
    listed = import_module("spacy.tests.tokenizer.test_urls").URLS_SHOULD_MATCH
    urls = [url if isinstance(url, str) else url.values[0] for url in listed]
    nlp = untrained_tokenizer()
    assert len(urls) > 30
    assert [url for url in urls if url not in cut(nlp, f"Go to {url} now")] == []


@pytest.mark.parametrize(
    "text, tokens",
    [
        ("🇫🇷🇩🇪😂😂", "🇫🇷 🇩🇪 😂 😂"),
        ("good:) 💖:)", "good :) 💖 :)"),
        ("example.org's", "example.org ' s"),
        ("It ended.Then", "It ended . Then"),
        ("(see 8)", "( see 8 )"),
        ("#1 a@b", "# 1 a @ b"),
        ("见https://example.org。好", "见 https://example.org 。 好"),
    ],
)
def test_what_is_beside_them_is_cut_off(text, tokens):
    assert cut(untrained_tokenizer(), text) == tokens.split()


def test_special_cases(nlp):
    nlp.tokenizer.add_special_case("gimme", [{ORTH: "gim", NORM: "give"}, {ORTH: "me"}])
    nlp.tokenizer.add_special_case("a-b!", [{"ORTH": "a-b!"}])
    doc = nlp("(gimme a-b! gimmes")
    assert [token.text for token in doc[:4]] == ["(", "gim", "me", "a-b!"]
    assert doc[1].norm_ == "give" and doc[4].text != "gim"
    assert nlp.tokenizer.rules["a-b!"] == [{ORTH: "a-b!"}]
    nlp.tokenizer.rules = {}
    assert "a-b!" not in cut(nlp, "a-b!")


@pytest.mark.parametrize(
    "case, cause",
    [
        ([{ORTH: "a"}, {ORTH: "c"}], "do not spell"),
        ([{ORTH: "ab"}, {ORTH: ""}], "do not spell"),
        ([{ORTH: "ab", LEMMA: "x"}], "only ORTH and NORM"),
    ],
)
def test_a_wrong_special_case(nlp, case, cause):
    with pytest.raises(ValueError, match=cause):
        nlp.tokenizer.add_special_case("ab", case)


def test_token_match_and_url_match(nlp):
    nlp.tokenizer.token_match = re.compile(r"\w+::\w+").fullmatch
    assert cut(nlp, "(std::map).") == ["(", "std::map", ")", "."]
    assert nlp.tokenizer.url_match("https://example.org/a,b")
    nlp.tokenizer.url_match = None
    assert len(cut(nlp, "https://example.org/a,b")) > 1
    nlp.tokenizer.url_match = re.compile(r"go:\S+\w").fullmatch
    assert cut(nlp, "go:a,b.") == ["go:a,b", "."]


def test_they_are_saved_and_reach_other_processes(nlp, tmp_path, cli):
    nlp.tokenizer.add_special_case("a,b", [{ORTH: "a,", NORM: "one"}, {ORTH: "b"}])
    nlp.tokenizer.token_match = re.compile(r"x;y", re.IGNORECASE).fullmatch
    nlp.tokenizer.url_match = None
    text = "a,b X;Y https://example.org/c,d"
    expected = [(token.text, token.norm_) for token in nlp(text)]
    assert expected[:3] == [("a,", "one"), ("b", "b"), ("X;Y", "x;y")]
    nlp.to_disk(model := tmp_path / "model")
    docs = spacy.load(model)(text), pickle.loads(pickle.dumps(nlp))(text)
    for doc in *docs, *nlp.pipe([text] * 2, n_process=2):
        assert [(token.text, token.norm_) for token in doc] == expected
    (source := tmp_path / "a.txt").write_text(text)
    assert "\tX;Y\t" in cli("parse", "-m", model, source)


def test_what_cannot_work_is_refused(nlp):
    with pytest.raises(AttributeError, match="add_special_case"):
        nlp.tokenizer.infix_finditer = None
    nlp.tokenizer.token_match = str.isupper
    with pytest.raises(ValueError, match="compiled pattern"):
        nlp.tokenizer.to_bytes()


def test_a_zero_width_space_is_no_word(trained):
    doc = trained(text := "The\u200bdog \u200b slept.\ufeff")
    assert doc.text == text
    assert [t.text for t in doc if not t.is_space] == ["The", "dog", "slept", "."]
    forms = re.findall(r"^\d+\t(.*?)\t", to_conllu(doc), re.MULTILINE)
    assert forms == ["The", "dog", "slept", "."]
