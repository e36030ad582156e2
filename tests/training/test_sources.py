"""Prose and a lexicon in training, and refitting a model with them."""

import pytest
import spacy
from helpers import BRIEFLY, ROOT, SAMPLE, contents, cut, prose
from spacy.tokens import Doc

from spacy_stackprop.layers.stack import heads_of


@pytest.fixture
def sources(tmp_path):
    (tmp_path / "prose.txt").write_text(prose())
    (tmp_path / "words.tsv").write_text("zook\tzeek\tNOUN\n")
    return (
        "--paths.text",
        tmp_path / "prose.txt",
        "--paths.lexicon",
        tmp_path / "words.tsv",
    )


def assert_learned(model):
    nlp = spacy.load(model)
    known = heads_of(nlp.get_pipe("stackprop_parser").stack)[-1].lemmatizer.known
    assert known.listed_lemmas("zeek", "NOUN") == ["zook"]
    assert known.usage("olsen") == ("often", "capital")
    assert not any(b"Olsen" in data for data in contents(model).values())


def test_train_reads_them_and_notices_a_change(cli, sources, tmp_path):
    command = "train", SAMPLE, tmp_path / "run", *BRIEFLY, *sources
    cli(*command)
    assert_learned(tmp_path / "run/model-best")
    sources[-1].write_text("zook\tzooks\n")
    assert "--overwrite" in cli(*command, "--resume", fails=True)


def test_refit_keeps_the_networks(cli, saved, sources, tmp_path):
    before = contents(saved)
    cli("refit", saved, SAMPLE, out := tmp_path / "new", "--steps", 150, *sources)
    assert_learned(out)
    assert contents(saved) == before
    old, new = spacy.load(saved), spacy.load(out)
    words = cut(old, "The council approved a plan.")
    starts = [True] + [False] * (len(words) - 1)
    tags, same = (
        [(t.tag_, t.head.i) for t in nlp(Doc(nlp.vocab, words, sent_starts=starts))]
        for nlp in (old, new)
    )
    assert tags == same
    doc = new("The council approved a plan. We saw the dog.")
    assert [len(sentence) for sentence in doc.sents] == [6, 5]


def test_what_refit_refuses(cli, saved, tmp_path):
    assert "another for the copy" in cli("refit", saved, SAMPLE, saved, fails=True)
    spacy.blank("en").to_disk(stock := tmp_path / "stock")
    out = tmp_path / "out"
    assert "no stackprop component" in cli("refit", stock, SAMPLE, out, fails=True)
    missing = "--paths.lexicon", tmp_path / "none.tsv"
    assert "none.tsv" in cli("refit", saved, SAMPLE, out, *missing, fails=True)
    portuguese = ROOT / "tests/models/portuguese"
    assert "trained on" in cli("refit", portuguese, SAMPLE, out, fails=True)
    out.mkdir(exist_ok=True)
    (out / "notes.txt").write_text("mine")
    cli("refit", saved, SAMPLE, out, fails=True)
    assert contents(out) == {"notes.txt": b"mine"}
