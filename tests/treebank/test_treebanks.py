"""Fetching and converting treebanks."""

import io
import re
import shutil
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import srsly
from helpers import DEV, SAMPLE, TEST, TRAIN, rows, run

from spacy_stackprop.formats.conllu import read_file

NAME = "UD_English-Remote"


@pytest.fixture
def archive(tmp_path, monkeypatch):
    """The path of an archive that a local server offers as release 2.10."""
    path = tmp_path / "served" / NAME / "archive/refs/tags/r2.10.tar.gz"
    path.parent.mkdir(parents=True)
    with tarfile.open(path, "w:gz") as tar:
        tar.add(SAMPLE, f"{NAME}-r2.10")
        for name in "../escaped.conllu", f"{NAME}-r2.10/not-to-release/extra.conllu":
            tar.addfile(tarfile.TarInfo(name), io.BytesIO())
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("STACKPROP_UD_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.chdir(tmp_path)
        yield path
        server.shutdown()


def test_a_download_holds_the_treebank_and_is_kept(cli, archive, tmp_path):
    folder = tmp_path / cli("fetch", NAME, "--release", "2.10").strip()
    assert {f.name for f in folder.iterdir()} == {f.name for f in SAMPLE.iterdir()}
    assert not list(tmp_path.rglob("escaped.conllu"))
    archive.unlink()
    assert "2,471 train" in cli("convert", NAME, "corpus", "--release", "r2.10")


def test_a_failed_download_leaves_nothing(cli, archive, tmp_path):
    assert "name and the release" in cli("fetch", NAME, "--release", "2.9", fails=True)
    archive.write_bytes(archive.read_bytes()[:-6])
    assert "Cannot download" in cli("fetch", NAME, "--release", "2.10", fails=True)
    assert not list((tmp_path / "treebanks").glob("*/*"))


def test_a_name_that_is_neither_a_folder_nor_a_treebank(cli):
    assert "neither a folder nor a UD name" in cli("fetch", "../nowhere", fails=True)


@pytest.fixture
def convert(cli, tmp_path):
    def convert_files(files, fails=False):
        (tmp_path / "in").mkdir()
        for name, source in files.items():
            (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, tmp_path / "in" / name)
        output = cli("convert", tmp_path / "in", tmp_path / "out", fails=fails)
        return output if fails else srsly.read_json(tmp_path / "out" / "corpus.json")

    return convert_files


def test_train_in_several_files_and_an_unknown_language(convert):
    names = {"qqq_x-ud-train-a.conllu": TRAIN, "qqq_x-ud-train-b.conllu": TEST}
    corpus = convert(names | {"qqq_x-ud-dev.conllu": DEV})
    assert corpus["words"] == {"train": 2471 + 306, "dev": 303, "test": 0}
    assert corpus["lang"] == "qqq" and corpus["license"] == "Unknown"


def test_without_dev_some_of_train_is_held_out(convert, tmp_path):
    corpus = convert({"en-ud-train.conllu": TRAIN, "en-ud-test.conllu": TEST})
    train, dev = (
        {str(sentence) for sentence in read_file(tmp_path / "out" / f"{split}.conllu")}
        for split in ("train", "dev")
    )
    assert dev and not train & dev and train | dev == set(map(str, read_file(TRAIN)))
    assert corpus["lang"] == "en"


@pytest.mark.parametrize(
    "files, message",
    [
        ({}, "no .conllu files"),
        ({"en-ud-test.conllu": TEST}, "no train file"),
        ({"train.conllu": TRAIN, "latest.conllu": TEST}, "Cannot tell what"),
    ],
)
def test_unusable_folders(convert, files, message):
    assert message in convert(files, fails=True)


def test_convert_does_not_replace_a_folder_of_other_files(cli, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    assert "holds other files" in cli("convert", SAMPLE, tmp_path, fails=True)
    assert (tmp_path / "thesis.txt").read_text() == "mine"


def test_the_sample_is_valid():
    result = run("udtools.cli", "--lang", "en", "--level", 2, TRAIN, DEV, TEST)
    assert "PASSED" in result.stdout + result.stderr


def test_conll_x(cli, saved, tmp_path):
    sentence = rows("""
        1 We _ PRP PRP a|b 2 nsubj 2 nsubj
        2 left _ VERB VBD _ 0 ROOT
        3 . _ . . _ 2 punct
    """)
    (tmp_path / "in").mkdir()
    (tmp_path / "in/train.conll").write_text(sentence * 3)
    (tmp_path / "in/dev.conllx").write_text(sentence.replace("PRP\tPRP", "PRON\tPRP"))
    assert "no UPOS" in cli("convert", tmp_path / "in", tmp_path / "out")
    train, dev = (
        next(read_file(tmp_path / f"out/{s}.conllu")) for s in ("train", "dev")
    )
    assert [row[3:6] for row in train.rows] == [
        ("_", t, "_") for t in ("PRP", "VBD", ".")
    ]
    assert [row.upos for row in dev.rows] == ["PRON", "VERB", "PUNCT"]
    (tmp_path / "odd.conll").write_text(sentence.replace("2\tpunct", "1\tpunct"))
    options = saved, tmp_path / "odd.conll"
    assert "UAS 66.67" in cli("evaluate", *options)
    assert "UAS 100.00" in cli("evaluate", *options, "--no-punctuation")
    files = (tmp_path / n for n in ("in/dev.conllx", "odd.conll", "in/dev.conllx"))
    assert "66.7" in cli("compare", *files)


def test_later_roots_are_joined_on_request(cli, tmp_path):
    (path := tmp_path / "a.conllu").write_text(
        rows("1 a _ _ _ _ 0 root\n2 b _ _ _ _ 0 root") * 3
    )
    assert "--join-roots" in cli("convert", path, tmp_path / "out", fails=True)
    cli("convert", path, tmp_path / "out", "--join-roots")
    sentence = next(read_file(tmp_path / "out/train.conllu"))
    assert [row[6:8] for row in sentence.rows] == [("0", "root"), ("1", "dep")]


def test_folders_that_are_named_for_a_split(convert):
    files = {
        "train/a.conllu": TRAIN,
        "train/2019/test-tubes.conllu": TEST,
        "dev.conllu": DEV,
    }
    corpus = convert(files | {"not-to-release/train.conllu": TRAIN})
    assert corpus["words"] == {"train": 2471 + 306, "dev": 303, "test": 0}


@pytest.mark.parametrize(
    "name, source, message",
    [
        ("more/train.conllu", DEV, "is a part of the treebank"),
        ("test.parsed.conllu", DEV, "says 'parsed'"),
        ("test.out.conllu", DEV, "says 'out'"),
        ("test (1).conllu", TEST, "sentences of another test file"),
    ],
)
def test_files_that_may_not_belong_are_not_guessed_at(convert, name, source, message):
    files = {"train.conllu": TRAIN, "test.conllu": TEST, name: source}
    assert message in convert(files, fails=True)


def test_our_own_output_is_no_part_of_a_treebank(cli, tmp_path):
    treebank = shutil.copytree(SAMPLE, tmp_path / "treebank")
    cli("convert", treebank, treebank / "corpus")
    cli("parse", TEST, "-o", f"{treebank}/parsed/")
    assert "2,471 train" in cli("convert", treebank, tmp_path / "again")


def test_a_treebank_without_its_text(cli, tmp_path):
    text = re.sub(r"(?m)^(\d+)\t[^\t]+", r"\1\t_", TRAIN.read_text(encoding="utf-8"))
    (path := tmp_path / "a.conllu").write_text(text, encoding="utf-8")
    for command in ("convert", path, tmp_path / "out"), ("evaluate", "en", path):
        assert "_ in place of its words" in cli(*command, fails=True)
    assert not (tmp_path / "out").exists()
