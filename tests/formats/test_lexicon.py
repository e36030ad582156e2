"""The lexicon and the prose that training may read."""

import gzip

import pytest

from spacy_stackprop.formats.lexicon import read_lexicon
from spacy_stackprop.formats.prose import read_prose

CLEAN = "mouse\tmice\tNOUN\nswim\tswam\tVERB\ncafé\tcafés\n"


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        gzip.compress(CLEAN.encode()),
        f"Lemma\tForm\tPOS\n# a note\n\n{CLEAN}".replace("\t", " \t").encode(),
        CLEAN.replace("NOUN", "N;PL").replace("VERB", "V;PST").encode(),
    ],
)
def test_ways_to_save_a_lexicon(tmp_path, data):
    (path := tmp_path / "a.tsv").write_bytes(data)
    assert list(read_lexicon(path)) == [
        ("mouse", "mice", "NOUN"),
        ("swim", "swam", "VERB"),
        ("café", "cafés", ""),
    ]


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "no entries"),
        ("mouse,mice\n", "a tab"),
        ("form\tlemma\nmice\tmouse\n", "must come before"),
        ("mouse\tmice\tanimal\n", "no part of speech"),
    ],
)
def test_a_wrong_lexicon(tmp_path, text, cause):
    (path := tmp_path / "a.tsv").write_text(text)
    with pytest.raises(ValueError, match=cause):
        list(read_lexicon(path))


def test_prose_is_a_folders_visible_files(tmp_path):
    with pytest.raises(ValueError, match="holds no text"):
        list(read_prose(tmp_path))
    (tmp_path / "a.txt").write_text("One\nline.\n\nTwo.")
    (tmp_path / "b.jsonl").write_text('{"text": "Three."}\n')
    (tmp_path / ".c.txt").write_text("Hidden.")
    assert list(read_prose(tmp_path)) == ["One\nline.", "Two.", "Three."]
