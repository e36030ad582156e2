"""`stackprop parse` on folders, in several processes, and on a Dask cluster."""

import gzip
import os
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from helpers import contents, paragraphs, sentences, validate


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
