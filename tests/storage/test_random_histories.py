"""Random commands, edits, renames and kills on one folder."""

import os
import random
import sys
from itertools import count
from pathlib import Path

import pytest
from helpers import RELEASED, contents

from spacy_stackprop.cli import main

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="it forks"),
    pytest.mark.filterwarnings("ignore:.*use of fork"),
]
KILLED = 137
SOURCES, OUTPUTS = ["a", "b", "sub/c"], ["a.conllu", "b.conllu", "sub/c.conllu"]
# The folder is also that of `convert` and of `shrink`.
OTHERS = ["train.conllu", "corpus.json", "config.cfg", "vocab/strings.json", "notes"]


def command(*arguments, kill_at=None):
    """Its exit status. It is killed as it is about to make that change to the disk."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    changes = count()

    def watch(event, details):
        is_write = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        is_change = is_write or event in (
            "os.rename",
            "os.remove",
            "os.mkdir",
            "os.rmdir",
        )
        if is_change and next(changes) == kill_at:
            os._exit(KILLED)

    status = 2  # a traceback
    try:
        sys.addaudithook(watch)
        main(list(map(str, arguments)))
    except SystemExit as stop:
        status = int(bool(stop.code))
    finally:
        os._exit(status)


class History:
    def __init__(self, seed, model, fresh):
        self.rng, self.model, self.fresh = random.Random(seed), model, fresh
        self.numbers = count()
        # What the user put in the output folder, by where.
        self.mine = {}
        # An output that is moved back to its place is the command's again.
        self.moved_from = {}
        self.statuses = []
        for season in "spring", "autumn":
            for name in SOURCES:
                self.write(Path(season, f"{name}.txt"))

    def write(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"We saw {next(self.numbers)} cafés.", encoding="utf-8")
        os.utime(path, (0, 0))  # as a file that is copied in may have

    def edit_source(self):
        self.write(
            Path(
                self.rng.choice(["spring", "autumn"]), f"{self.rng.choice(SOURCES)}.txt"
            )
        )

    def swap_sources(self):
        for old, new in ("spring", "x"), ("autumn", "spring"), ("x", "autumn"):
            Path(old).rename(new)

    def edit_output(self):
        self.write(path := Path("out", self.rng.choice(OUTPUTS + OTHERS)))
        self.mine[path] = path.read_bytes()

    def rename_output(self):
        old, new = (Path("out", name) for name in self.rng.sample(OUTPUTS + OTHERS, 2))
        if old.exists() and self.moved_from.get(old) != new:
            new.parent.mkdir(exist_ok=True)
            self.mine.pop(old, None)
            self.moved_from[new] = self.moved_from.pop(old, old)
            self.mine[new] = old.replace(new).read_bytes()

    def clear_up(self):
        for path in self.mine:
            path.unlink()
        self.mine.clear()

    def run(self, *arguments):
        status = command(
            *arguments, kill_at=self.rng.choice([None, self.rng.randrange(45)])
        )
        self.statuses.append(status)
        return status

    def parse(self):
        season = self.rng.choice(["spring", "autumn"])
        options = ["-m", self.model, "--encoding", self.rng.choice(["utf-8", "cp1252"])]
        options += self.rng.choice([[], [], ["--no-lemmas"]])
        overwrite = self.rng.choice([[], ["--overwrite"]])
        if self.run("parse", season, "-o", "out", *options, *overwrite) == 0:
            for source, output in zip(SOURCES, OUTPUTS, strict=True):
                expected = self.fresh("parse", Path(season, f"{source}.txt"), *options)
                assert Path("out", output).read_text(encoding="utf-8") == expected

    def convert(self):
        lang = self.rng.choice(["en", "de"])
        if self.run("convert", RELEASED / "treebank", "out", "--lang", lang) == 0:
            self.fresh("convert", RELEASED / "treebank", lang, "--lang", lang)
            assert contents(Path(lang)).items() <= contents(Path("out")).items()

    def shrink(self):
        self.run("shrink", self.model, "out")


@pytest.mark.parametrize("seed", range(6))
def test_nothing_of_the_users_is_lost_and_nothing_stale_is_done(
    seed, cli, saved, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    history = History(seed, saved, cli)
    cli("parse", "-m", saved, "spring")  # so that the children need compile nothing
    # Each of these takes only a folder that is new or its own.
    first = [history.convert, history.shrink, history.parse][seed % 3]
    steps = [first] * 2 + [history.parse] * 5 + [history.convert, history.shrink]
    steps += [history.edit_source, history.swap_sources, history.clear_up] * 2
    steps += [history.edit_output, history.rename_output] * 2
    for step in [first, *history.rng.choices(steps, k=45)]:
        step()
        assert {path: path.read_bytes() for path in history.mine} == history.mine
    assert {0, KILLED} <= set(history.statuses) <= {0, 1, KILLED}
    # No kill leaves the folder in a state that needs mending by hand.
    history.clear_up()
    assert command("parse", "spring", "-o", "out", "-m", saved, "--overwrite") == 0
    assert not list(Path("out").glob(".stackprop-scratch*"))
