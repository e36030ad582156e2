"""A file that `-o` names."""

import json
import os
import shutil
import stat
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from helpers import TEST, TRAIN, sentences


@pytest.fixture(autouse=True)
def in_a_folder_with_a_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("We left.")


def test_it_is_replaced_and_keeps_its_permissions(cli):
    for name in "out.conllu", "out":
        cli("parse", TEST, "-o", name)
        Path(name).chmod(0o600)
        cli("parse", "a.txt", "-o", name)
        assert len(sentences(Path(name).read_text())) == 1
        assert stat.S_IMODE(Path(name).stat().st_mode) == 0o600
    for _ in range(2):
        cli("evaluate", "en", TEST, "-o", "scores", "--report", "report")
        cli("config", "-o", "config")
        cli("parse", "a.txt", "-o", "docs", "--output-format", "spacy")
    assert json.loads(Path("scores").read_text())["LAS"] > 50


@pytest.mark.parametrize(
    "command, name",
    [
        (["evaluate", "en", TEST, "-o"], "train.conllu"),
        (["evaluate", "en", TEST, "-o"], "train.json"),
        (["evaluate", "en", TEST, "--report"], "train"),
        (["config", "-o"], "train.txt"),
        (["parse", "a.txt", "--output-format", "html", "-o"], "train"),
    ],
)
def test_a_treebank_is_not_turned_into_something_else(cli, command, name):
    shutil.copy(TRAIN, name)
    assert "CoNLL-U" in cli(*command, name, fails=True)
    assert Path(name).read_bytes() == TRAIN.read_bytes()


def test_prose_is_not_replaced_by_a_parse(cli):
    assert "it stays" in cli("parse", TEST, "-o", "a.txt", fails=True)
    assert Path("a.txt").read_text() == "We left."


@pytest.mark.parametrize(
    "command, name, text",
    [
        (["config"], "setup.cfg", "[metadata]\nname = mine\n"),
        (["parse", "a.txt"], "notes.conllu", "These are my notes on the format."),
        (["evaluate", "en", TEST], "meta.json", '{\n  "lang": "en"\n}'),
    ],
)
def test_the_right_suffix_is_not_enough(cli, command, name, text):
    Path(name).write_text(text)
    assert "it stays" in cli(*command, "-o", name, fails=True)
    assert Path(name).read_text() == text


def test_a_final_slash_means_a_folder(cli):
    cli("parse", "a.txt", "-o", "parsed/")
    assert Path("parsed/a.conllu").is_file()
    assert "is a folder" in cli("evaluate", "en", TEST, "-o", "scores/", fails=True)
    assert not Path("scores").exists()


@pytest.mark.parametrize("name", ["x.json", "x.csv.gz", "x.docx", "x.html", "x.lzma"])
def test_a_suffix_does_not_lie(cli, name):
    options = "-o", name, "--output-format", "conllu"
    for source in "a.txt", ".":
        assert "The suffix of" in cli("parse", source, *options, fails=True)
    assert not Path(name).exists()


@pytest.mark.parametrize(
    "suffix, module", [("gz", "gzip"), ("bz2", "bz2"), ("xz", "lzma"), ("zst", "zstd")]
)
def test_compressed_in_and_out(cli, suffix, module):
    module, expected = import_module(f"compression.{module}"), cli("parse", "a.txt")
    data = module.compress(b"We left.")
    for name in f"b.txt.{suffix}", "unmarked":
        Path(name).write_bytes(data)
        cli("parse", name, "-o", out := Path(f"out.conllu.{suffix}"))
        assert module.decompress(out.read_bytes()).decode() == expected
        Path(name).write_bytes(data[:-3])
        assert "is not a whole" in cli("parse", name, fails=True)


def parse_onto(path, *arguments):
    with Path(path).open("ab") as file:
        command = [sys.executable, "-m", "spacy_stackprop", "parse", *arguments]
        return subprocess.run(command, stdout=file, stderr=subprocess.PIPE, timeout=120)


@pytest.mark.skipif(os.name != "posix", reason="there is no /dev")
def test_standard_output_by_name_is_added_to():
    Path("all.conllu").write_text("# mine\n")
    parse_onto("all.conllu", "a.txt", "-o", "/dev/stdout")
    assert Path("all.conllu").read_text().startswith("# mine\n# newpar")


def test_a_command_does_not_read_what_it_is_writing():
    Path("b.txt").write_text("We came.\n\n" * 3000)
    assert parse_onto("out.conllu", ".").returncode == 0
    assert len(sentences(before := Path("out.conllu").read_text())) == 3001
    assert b"is the input" in parse_onto("out.conllu", "out.conllu").stderr
    assert Path("out.conllu").read_text() == before


def test_a_folder_does_not_take_the_place_of_the_bundled_model(cli, saved):
    expected = cli("parse", TEST)
    shutil.copytree(saved, "en")
    assert cli("parse", TEST) == cli("parse", TEST, "-m", "en") == expected
    assert (
        cli("parse", TEST, "-m", "./en") == cli("parse", TEST, "-m", saved) != expected
    )
