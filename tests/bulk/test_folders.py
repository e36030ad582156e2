"""`stackprop parse` on folders, in several processes, and on a Dask cluster."""

import gzip
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from helpers import RELEASED, contents, paragraphs, sentences, validate


@pytest.fixture
def texts(tmp_path):
    (folder := tmp_path / "texts").joinpath("sub").mkdir(parents=True)
    for seed, name in enumerate(["a.txt", "a.md", "sub/b c.txt", ".hidden"]):
        (folder / name).write_text("\n\n".join(paragraphs(3, seed)))
    (folder / "d.txt.gz").write_bytes(gzip.compress(b"We left."))
    return folder


@pytest.fixture
def parse(cli, saved):
    return lambda *arguments, **options: cli(
        "parse", "-m", saved, *arguments, **options
    )


def test_a_folder_gives_one_output_a_file(parse, texts, tmp_path):
    parse(texts, "-o", tmp_path / "out")
    found = contents(tmp_path / "out")
    assert found.keys() == {
        *("a.txt.conllu", "a.md.conllu", "sub/b c.conllu", "d.conllu")
    }
    assert found["sub/b c.conllu"].decode() == parse(texts / "sub/b c.txt")
    parse(texts, "-o", tmp_path / "two", "--n-process", 2)
    assert contents(tmp_path / "two") == found


def test_a_folder_as_one_stream(parse, texts, tmp_path):
    (texts / "e.conllu").write_text("1\tHi" + "\t_" * 8 + "\n")
    (texts / "f.txt").write_text("No end")
    output = parse(texts, texts / "a.txt")
    assert sum(s.comments[0].startswith("# newdoc id") for s in sentences(output)) == 6
    validate(output, tmp_path)


def test_processes_share_one_file(parse, tmp_path):
    (path := tmp_path / "long.txt").write_text("\n\n".join(paragraphs(900)))
    assert parse(path, "--n-process", 2) == parse(path)


def test_a_rerun_does_only_what_is_left(parse, texts):
    out = texts / "out"
    (texts / "bad.txt").write_bytes(b"caf\xe9")
    (texts / "gone.txt").symlink_to("nowhere")
    error = parse(texts, "-o", out, fails=True)
    assert (
        "bad.txt, line 1" in error and "gone.txt" in error and "Parsed 4 of 6" in error
    )
    (texts / "gone.txt").unlink()
    (texts / "bad.txt").write_text("café", encoding="utf-8")
    (texts / "a.md").write_text("Changed")
    os.utime(texts / "a.md", (time.time() + 5,) * 2)
    before = {path: path.stat().st_ino for path in out.rglob("*.conllu")}
    parse(texts, "-o", out)
    redone = {p.name for p in out.rglob("*.conllu") if p.stat().st_ino != before.get(p)}
    assert redone == {"a.md.conllu", "bad.conllu"}


def test_other_output_is_neither_kept_nor_replaced_unasked(parse, texts, tmp_path):
    parse(texts, "-o", out := tmp_path / "out")
    assert "--overwrite" in parse(texts, "-o", out, "--confidence", fails=True)
    parse(texts, "-o", out, "--confidence", "--overwrite")
    assert "HeadConfidence" in (out / "d.conllu").read_text()
    assert "is the input" in parse(out, "-o", out, "--overwrite", fails=True)
    assert "is the input" in parse(out / "d.conllu", "-o", out, fails=True)
    assert "is the input" in parse(out, "-o", out / "d.conllu", fails=True)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def test_a_cluster_loses_nothing_when_a_worker_is_killed(parse, saved, tmp_path):
    distributed = pytest.importorskip("distributed")
    (texts := tmp_path / "texts").mkdir()
    for seed in range(24):
        (texts / f"{seed}.txt").write_text("\n\n".join(paragraphs(500, seed)))
    (texts / "bad.txt").write_bytes(b"caf\xe9")
    parse(texts, "-o", tmp_path / "alone", fails=True)
    out, address_file = tmp_path / "out", tmp_path / "scheduler.json"
    with ExitStack() as stack:

        def start(*arguments, **options):
            command = [sys.executable, "-m", *map(str, arguments)]
            child = stack.enter_context(subprocess.Popen(command, **options))
            stack.callback(child.kill)
            return child

        local = (
            "--host",
            "127.0.0.1",
            "--scheduler-file",
            address_file,
            "--no-dashboard",
        )
        local += "--dashboard-address", "127.0.0.1:0"
        start("dask", "scheduler", "--port", 0, *local)
        own = "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path
        workers = [start("dask", "worker", *local, *own) for _ in range(2)]
        with distributed.Client(scheduler_file=address_file, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        options = "-m", saved, "texts", "-o", out, "--scheduler", address
        run = start(
            "spacy_stackprop", "parse", *options, stderr=subprocess.PIPE, cwd=tmp_path
        )
        wait_for(lambda: len(list(out.glob(".*/.*.unfinished"))) > 1)
        workers[0].kill()
        assert len(list(out.glob("*.conllu"))) < 24
        error = run.communicate(timeout=200)[1].decode()
    assert run.returncode and "bad.txt, line 1" in error and "Parsed 24 of 25" in error
    assert contents(out) == contents(tmp_path / "alone")


def test_an_output_that_the_user_wrote_or_corrected_stays(parse, texts, tmp_path):
    parse(texts / "a.txt", "-o", f"{(out := tmp_path / 'out')}/")
    for name in "a.conllu", "d.conllu":
        (out / name).write_text("mine")
    for options in [], ["--overwrite"]:
        error = parse(
            texts / "a.txt", texts / "d.txt.gz", "-o", out, *options, fails=True
        )
        assert (
            "a.conllu has changed since" in error
            and "d.conllu was not written" in error
        )
    assert set(contents(out).values()) == {b"mine"}


def test_an_output_is_done_only_for_its_own_source_and_encoding(parse, tmp_path):
    for season, text in ("spring", "Blossom"), ("autumn", "Café"):
        (tmp_path / season).mkdir()
        (tmp_path / season / "p.txt").write_text(text, encoding="utf-8")
    out = tmp_path / "out"
    for season, encoding in (
        ("spring", "utf-8"),
        ("autumn", "cp1252"),
        ("autumn", "utf-8"),
    ):
        parse(tmp_path / season, "-o", out, "--encoding", encoding)
        fresh = parse(tmp_path / season / "p.txt", "--encoding", encoding)
        assert (out / "p.conllu").read_text(encoding="utf-8") == fresh


def test_a_retrained_package_of_the_same_version(
    cli, saved, contracted, texts, tmp_path, monkeypatch
):
    site = tmp_path / "site"
    model = shutil.copytree(saved, site / "en_mine/en_pipeline-0.0.0")
    shutil.copy(model / "meta.json", model.parent)
    (model.parent / "__init__.py").write_text(
        "import spacy\n"
        "load = lambda **kw: spacy.util.load_model_from_init_py(__file__, **kw)"
    )
    (site / "en_mine-1.dist-info").mkdir()
    (site / "en_mine-1.dist-info/METADATA").write_text("Name: en_mine\nVersion: 1\n")
    monkeypatch.syspath_prepend(site)
    cli("parse", "-m", "en_mine", texts, "-o", tmp_path / "out")
    contracted.to_disk(model)
    assert "--overwrite" in cli(
        "parse", "-m", "en_mine", texts, "-o", tmp_path / "out", fails=True
    )


def test_each_file_is_read_once_and_no_pipe_is_waited_for(cli, parse, tmp_path):
    for name, other in "ab", "ba":
        (tmp_path / name).mkdir(exist_ok=True)
        (tmp_path / name / f"{name}.txt").write_text("Go")
        (tmp_path / name / "link").symlink_to(tmp_path / other)
    os.mkfifo(tmp_path / "a/pipe")
    for inputs in [tmp_path], [tmp_path / "a"], [tmp_path / "a", tmp_path / "b"]:
        assert len(sentences(parse(*inputs))) == 2 and "pipe" in cli.errors


def test_earlier_output_below_the_input_is_not_input(parse, texts):
    before = parse(texts)
    parse(texts, "-o", texts / "out")
    assert parse(texts) == before
    assert sentences(parse(texts / "out"))


def test_a_path_that_cannot_be_read_is_not_called_missing(parse, texts, monkeypatch):
    stat = os.stat

    def refuse(path, **options):
        if str(path).endswith("a.txt"):
            raise PermissionError(13, "Permission denied", str(path))
        return stat(path, **options)

    monkeypatch.setattr(os, "stat", refuse)
    assert "Permission denied" in parse(texts / "a.txt", fails=True)


def test_a_folder_that_version_0_2_0_wrote(cli, tmp_path):
    out = shutil.copytree(RELEASED / "parsed", tmp_path / "out")
    (out / "dog.conllu").write_text("perhaps corrected")
    (texts := tmp_path / "texts").mkdir()
    for name in "fox", "dog":
        (texts / f"{name}.txt").write_text(f"The {name} ate.\n")
    error = cli("parse", texts, "-o", out, fails=True)
    assert "dog.conllu differs" in error and "Parsed 1 of 2" in error
    cli("parse", texts, "-o", out, "--overwrite")
    assert (out / ".stackprop-kept/dog.conllu").read_text() == "perhaps corrected"
    assert (out / "dog.conllu").read_text() == cli("parse", texts / "dog.txt")
