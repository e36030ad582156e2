"""`stackprop parse` on one stream: its input and output formats."""

import gzip
import json
import random
import signal
import subprocess
import sys
import time
import unicodedata
from html.parser import HTMLParser

import pytest
import spacy
from helpers import paragraphs, rows, run, sentences, validate
from spacy.tokens import DocBin

from spacy_stackprop import read_conllu, to_conllu
from spacy_stackprop.bulk import jobs, outputs
from spacy_stackprop.formats import lines
from spacy_stackprop.formats import text as plain_text


def forms(output):
    return [[word.form for word in s.words] for s in sentences(output)]


GOLD = rows("""
    # sent_id = a
    # note = kept
    1-2 We've _ _ _ _ _ _ _ Gloss=x
    1 We lemma X TAG Feat=Mine 2 mine 2:mine
    2 've lemma X TAG Feat=Mine 1 mine 1:mine
    2.1 gone
    3 left lemma X TAG _ 99 mine _ SpaceAfter=No|Other=1
    4 . lemma bad TAG _ 0 root
    5 Then
    6 we
    7 ate
""")


def test_conllu_keeps_its_words_and_none_of_its_annotation(cli, saved, tmp_path):
    (gold := tmp_path / "gold.conllu").write_text(GOLD)
    (bare := tmp_path / "bare.txt").write_text(
        "".join(
            "\t".join([*line.split("\t")[:2], *"_" * 7, line.split("\t")[-1]])
            if "\t" in line
            else line
            for line in GOLD.splitlines(keepends=True)
        )
    )
    output = cli("parse", "--model", saved, gold)
    assert output == cli("parse", "--model", saved, bare)
    (parsed,), (original,) = sentences(output), sentences(GOLD)
    assert parsed.comments[:2] == original.comments and "2.1" not in output
    for row, before in zip(parsed.rows, original.rows, strict=True):
        assert (row.id, row.form, row.deps, row.misc) == (*before[:2], "_", before.misc)
    assert [row.deprel for row in parsed.words].count("root") == 1


def test_text_from_standard_input_becomes_valid_conllu(saved, tmp_path):
    text = "\ufeffThe dog slept\r\nin the cafe\u0301.  We\u2028left.\r\n"
    text += " \r\n# not a\tcomment"
    result = run("spacy_stackprop", "parse", "--model", saved, input=text)
    comments = [sentence.comments for sentence in sentences(result.stdout)]
    assert comments[0] == [
        "# newpar",
        "# sent_id = 1",
        "# text = The dog slept in the café.",
    ]
    assert comments[2] == ["# newpar", "# sent_id = 3", "# text = # not a comment"]
    validate(result.stdout, tmp_path)


def test_a_failed_parse_leaves_the_output_and_the_input_alone(cli, saved, tmp_path):
    source, output = tmp_path / "in.conllu", tmp_path / "out.conllu"
    source.write_text(GOLD * 600 + "broken")
    output.write_text("earlier")
    assert "line 7201" in cli(
        "parse", "--model", saved, source, "-o", output, fails=True
    )
    assert "is the input" in cli(
        "parse", "--model", saved, source, "-o", source, fails=True
    )
    assert output.read_text() == "earlier" and len(list(tmp_path.iterdir())) == 2


def odd_text(seed):
    rng = random.Random(seed)
    words = [
        *" ".join(paragraphs(4)).split(),
        *["_", "#", "a|b", "\\s", "😀", "é", "é", "\x07", "<b>", "1-2"],
    ]
    gaps = [
        *" " * 12,
        "",
        "  ",
        "\t",
        "\n",
        "\n\n",
        " \n \n\n",
        "\xa0",
        "\u2028",
        "\x0c",
    ]
    parts = (rng.choice(gaps) + rng.choice(words) for _ in range(600))
    return "".join(parts) + "\n"


def test_the_text_can_be_rebuilt_from_valid_output(parse, tmp_path):
    for seed in range(3):
        output = parse(text := odd_text(seed))
        docs = read_conllu(validate(output, tmp_path))
        assert "".join(doc.text for doc in docs) == unicodedata.normalize("NFC", text)


def test_a_doc_as_conllu_and_back(trained, tmp_path):
    doc = trained(odd_text(3).replace("e\u0301", ""))
    text = to_conllu(doc, prefix="a") + to_conllu(trained("We left"), prefix="b")
    *docs, _ = read_conllu(validate(text, tmp_path))
    assert "".join(part.text for part in docs) == doc.text
    words = [token for token in doc if not token.is_space]
    read = [token for part in docs for token in part if not token.is_space]
    for a, b in zip(words, read, strict=True):
        assert (a.text, a.lemma_, a.pos, a.dep, a.head.text) == (
            (b.text, b.lemma_, b.pos, b.dep, b.head.text)
        )
    assert to_conllu(trained("")) == to_conllu(trained(" \n")) == ""


def test_an_unparsed_doc_has_blanks():
    assert to_conllu(spacy.blank("en")("Hi!")) == rows("""
        # sent_id = 1
        # text = Hi!
        1 Hi _ _ _ _ _ _ _ SpaceAfter=No
        2 !
    """)


def test_a_sentence_a_line(parse, tmp_path):
    text = "We left. They came\nThe dog\n\nslept.\n"
    output = parse(text, "--input-format", "lines")
    assert forms(output) == [
        ["We", "left", ".", "They", "came"],
        ["The", "dog"],
        ["slept", "."],
    ]
    assert [s.opens_paragraph for s in sentences(output)] == [True, False, True]
    validate(output, tmp_path)


def test_tokens_are_kept_as_they_are(parse, tmp_path):
    output = parse("We  don't. Go\nNew York\tis\n", "--input-format", "tokens")
    assert forms(output) == [["We", "don't.", "Go"], ["New York", "is"]]
    validate(output, tmp_path)


def test_json_lines(parse, tmp_path):
    items = [{"id": "a\n# b", "text": "We left."}, {"text": " "}, {"text": "Go"}]
    output = parse("\n\n".join(map(json.dumps, items)), name="in.jsonl")
    assert [s.comments[0] for s in sentences(output)] == [
        "# newdoc id = a # b",
        "# newdoc",
    ]
    validate(output, tmp_path)
    assert forms(parse('{"body": "Go"}', "--text-key", "body", name="a.jsonl")) == [
        ["Go"]
    ]
    for line in "{", "[]", '{"text": 1}', '{"text": "\\ud800"}', "[" * 10**5:
        error = parse('{"text": "Go"}\n' + line, name="in.jsonl", fails=True)
        assert "in.jsonl, line 2: this is not a JSON object with text" in error


def test_gzip_in_and_out(parse, tmp_path):
    text = "\n\n".join(paragraphs(3))
    data = gzip.compress(text.encode())
    parse(data, "-o", tmp_path / "out.conllu.gz", name="in.txt.gz")
    assert gzip.decompress((tmp_path / "out.conllu.gz").read_bytes()).decode() == parse(
        text
    )
    for broken in data[:-9], text.encode():
        assert "not a whole gzip file" in parse(broken, name="in.txt.gz", fails=True)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings(parse, encoding):
    text = "We left.\nThe café closed."
    error = parse(text.encode(encoding), fails=True)
    assert "--encoding" in error and f"line {1 + (encoding == 'cp1252')}" in error
    assert parse(text.encode(encoding), "--encoding", encoding) == parse(text)
    assert "not a known" in parse(text, "--encoding", "rot13", fails=True)


def test_docbin_output(parse, trained, tmp_path, monkeypatch):
    parse("We left.\n\nThe dog slept.", "-o", path := tmp_path / "out.spacy")
    docs = list(DocBin().from_disk(path).get_docs(trained.vocab))
    assert [doc[:].root.text for doc in docs] == ["left", "slept"]
    monkeypatch.setattr(outputs, "MAX_DOCBIN_TOKENS", 2)
    assert "may have 2 tokens" in parse("We left.", "-o", path, fails=True)


def test_text_stays_text_in_html(parse):
    word, found = "<script>alert(1)</script>&amp;", []
    page = parse(
        f"We saw {word}", "--input-format", "tokens", "--output-format", "html"
    )
    reader = HTMLParser()
    reader.handle_data = found.append
    reader.feed(page)
    assert word in found and "nsubj" in found and "<script" not in page


@pytest.mark.parametrize("gap", [" ", "\n"])
def test_a_long_paragraph_is_cut_between_sentences(monkeypatch, gap):
    monkeypatch.setattr(plain_text, "_LONG", 40)
    text = "Mr. Li slept. ".replace(" ", gap) * 100
    passages, begins, _ = zip(
        *plain_text.paragraphs(text.splitlines(True), ""), strict=True
    )
    assert "".join(passages) == text and begins[0] and not any(begins[1:])
    assert all(passage.startswith("Mr.") and len(passage) < 120 for passage in passages)


def test_a_cut_in_a_script_without_spaces_adds_none(parse, monkeypatch, tmp_path):
    monkeypatch.setattr(plain_text, "_LONG", 40)
    text = "我们喜欢猫。" * 50 + "\n"
    assert "".join(d.text for d in read_conllu(validate(parse(text), tmp_path))) == text


def test_limits(parse, monkeypatch):
    assert "has no word break" in parse("x" * 1_300_000, fails=True)
    monkeypatch.setattr(lines, "MAX_LINE", 50)
    line = "We left. " * 20
    assert parse(line).count("\tleft\t") == 20
    for kind in "lines", "tokens", "jsonl", "conllu":
        assert "limit of 50" in parse(line, "--input-format", kind, fails=True)


def test_a_full_vocabulary_is_replaced_without_a_trace(parse, monkeypatch):
    text = "\n\n".join(f"{p} w{n}" for n, p in enumerate(paragraphs(600)))
    before = parse(text)
    monkeypatch.setattr(jobs, "_MOST_LEXEMES", 50)
    assert parse(text) == before
    ((nlp, _),) = jobs._loaded.values()
    assert "w0" not in nlp.vocab.strings


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_nothing(saved, tmp_path, stop):
    command = [sys.executable, "-m", "spacy_stackprop", "parse", "-m", saved]
    with subprocess.Popen(
        [*command, "-o", tmp_path / "out.conllu"],
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        child.stdin.write(b"We left.\n\n" * 20_000)
        while not any(tmp_path.glob(".*/new")) and child.poll() is None:
            time.sleep(0.05)
        child.send_signal(stop)
        assert child.wait(60) != 0
    assert not any(tmp_path.iterdir())


def test_docbin_output_from_several_processes(parse, tmp_path):
    text = "\n\n".join(paragraphs(400))
    for count in 1, 2:
        parse(text, "-o", tmp_path / f"{count}.spacy", "--n-process", count)
    assert (tmp_path / "1.spacy").read_bytes() == (tmp_path / "2.spacy").read_bytes()


def test_a_pipeline_of_several_components_gives_the_same_as_the_parser_alone(
    cli, contracted, tmp_path
):
    """The parser alone is written out with no Doc between."""
    contracted.to_disk(tmp_path / "alone")
    nlp = spacy.load(tmp_path / "alone")
    nlp.add_pipe("attribute_ruler")
    nlp.to_disk(tmp_path / "several")
    (path := tmp_path / "a.txt").write_text(
        f"Fala-se à praia do rio. {odd_text(0)}", encoding="utf-8"
    )
    assert (
        len(
            {
                cli("parse", "-m", tmp_path / n, path, "--confidence")
                for n in ("alone", "several")
            }
        )
        == 1
    )
