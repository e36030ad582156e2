"""Input is read as what it is, or refused with the cause."""

import io
import json
import zipfile

import pytest
from helpers import rows, run, sentences, validate
from spacy.tokens import DocBin

RECORDS = [{"id": "a", "text": "We left."}, {"id": "b", "text": "Go"}]
JSONL = "".join(f"{json.dumps(record)}\n" for record in RECORDS)


def docx():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("[Content_Types].xml"), "<Types/>")
    return data.getvalue()


@pytest.mark.parametrize("name", ["a.json", "a.txt", "a"])
def test_json_lines_under_any_name(parse, name):
    assert parse(JSONL, name=name) == parse(JSONL, name="a.jsonl")


def test_json_lines_on_standard_input(parse, saved):
    result = run("spacy_stackprop", "parse", "-m", saved, input=JSONL)
    assert result.stdout == parse(JSONL, name="a.jsonl")


@pytest.mark.parametrize(
    "data, kind",
    [
        (json.dumps(RECORDS), "JSON"),
        (json.dumps(RECORDS, indent=2), "JSON"),
        (json.dumps(RECORDS[0], indent=2), "JSON"),
        (json.dumps(["We left.", "Go"]), "JSON"),
        ("\ufeff<!DOCTYPE html>\n<p>We left.", "HTML"),
        ("<!-- saved -->\n<HTML lang=en>We left.", "HTML"),
        ('<?xml version="1.0"?><text>We left.</text>', "XML"),
        ("<h2>News</h2>\nWe left.", "HTML"),
        ('<doc id="1"><s>We left.</s></doc>', "XML"),
        ("1\tWe\tPRON\t2\n2\tleft\tVERB\t0\n", "tab-separated"),
        (r"{\rtf1\ansi We left.}", "RTF"),
        ("%PDF-1.4\n1 0 obj\n", "PDF"),
        (b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n", "Portable Document Format"),
        (docx(), "Office"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "Portable Network Graphics"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF\0", "JPEG"),
        (DocBin().to_bytes(), ".spacy"),
        ("# global.columns = ID FORM UPOS\n1\tGo\tVERB\n", "CoNLL-U Plus"),
        (f"```json\n{JSONL}```", "JSON"),
        ('{"text": "Go\\u0000"}', "NUL"),
        ("# sent_id = 1\n1 Go go VERB _ _ 0 root _ _\n", "tab-separated"),
    ],
    ids=lambda value: value if len(value) < 9 else "",
)
def test_other_kinds_are_named(parse, data, kind):
    error = parse(data, fails=True)
    assert kind in error and "--encoding" not in error


def test_conllu_plus_with_ten_columns_in_another_order(parse):
    names = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC"
    assert parse(rows(f"# global.columns = {names}\n1 Go"))
    swapped = names.replace("FORM LEMMA", "LEMMA FORM")
    assert "Plus" in parse(rows(f"# global.columns = {swapped}\n1 go Go"), fails=True)


def test_a_table_is_refused_unless_it_is_called_text(parse):
    assert "a table" in parse("id,text\n1,Go\n", name="a.csv", fails=True)
    assert parse("id,text\n1,Go\n", "--input-format", "text", name="a.csv")


@pytest.mark.parametrize(
    "text",
    [
        '["Hello," she said.]',
        "[1] See below.",
        "{Sighs} We left.",
        "<3 you all",
        "<p> is the tag for a paragraph.",
        '["Yes", "No"] were the answers.',
        "<pat> hello",
        "# A heading\n\nWe left.",
        "BZh, he said.",
        "[Music]\nWe left.",
    ],
)
def test_prose_that_looks_a_little_like_something_else(parse, text):
    assert parse(text) == parse(text, "--input-format", "text")


def test_text_in_another_encoding_is_not_taken_for_a_picture(parse):
    assert "mark of UTF-8" in parse("\ufeffé", "--encoding", "cp1252", fails=True)
    assert "NUL" in parse("From here\0", fails=True)
    for text in "BMW café", "GIF or café", "MZ café":
        assert "--encoding" in parse(text.encode("cp1252"), fails=True)


def test_each_record_without_text_is_accounted_for(cli, parse, tmp_path):
    items = [{"id": 7, "text": " "}, *RECORDS, {"text": None}, {"other": float("nan")}]
    text = "\n".join(map(json.dumps, items))
    for options in [], ["-o", f"{tmp_path}/out/", "--n-process", 2]:
        parse(text, *options, name="a.jsonl")
        assert "line 1: the record, with the id 7, has no text" in cli.errors
        assert all(f"line {n}: the record has no text" in cli.errors for n in (4, 5))
    assert len(sentences((tmp_path / "out/a.conllu").read_text())) == 2
    parse(text, "-o", tmp_path / "a.spacy", name="a.jsonl")
    assert len(DocBin().from_disk(tmp_path / "a.spacy")) == 5
    assert "only: id, text" in parse(JSONL, "--text-key", "body", fails=True)


def test_joined_files_use_no_sentence_id_twice(cli, tmp_path):
    (tmp_path / "a.txt").write_text("Go\n\nGo\n")
    given = "".join(
        rows(f"# sent_id = {name}\n1 Go") for name in ("1", "x", "x-2", "9")
    )
    for name in "b.conllu", "c.conllu":
        (tmp_path / name).write_text(given)
    output = cli(
        "parse", tmp_path / "a.txt", tmp_path / "b.conllu", tmp_path / "c.conllu"
    )
    ids = [sentence.around_id()[1] for sentence in sentences(output)]
    assert ids[:6] == ["1", "2", "1-2", "x", "x-2", "9"] and len(set(ids)) == 10
    validate(output, tmp_path)
