"""`convert`, `train`, `shrink` and `package` replace only what they wrote.

They use a result again only if all that made it is the same.
"""

import json
import shutil
from pathlib import Path

import pytest
import spacy
from helpers import (
    BRIEFLY,
    DEV,
    RELEASED,
    SAMPLE,
    TEST,
    TRAIN,
    contents,
    stop_at_checkpoint,
)
from safetensors import SafetensorError

from spacy_stackprop.storage.folders import claim
from spacy_stackprop.training import checkpoint, loop

ONCE = [*BRIEFLY, "--training.max_steps", 2]


@pytest.fixture(autouse=True)
def treebank(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(SAMPLE, tmp_path / "UD_English-Sample")


def edit(path, old="\tthe\t", new="\tzorp\t"):
    text = Path(path).read_text(encoding="utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new), encoding="utf-8")


def test_shrink_leaves_a_project_that_looks_like_a_pipeline(cli, saved):
    (project := Path("project")).mkdir()
    for name in "config.cfg", "meta.json", "thesis.txt":
        (project / name).write_text("mine")
    before = contents(project)
    assert "holds other files" in cli("shrink", saved, project, fails=True)
    assert contents(project) == before and len(list(project.iterdir())) == 3


def test_shrink_replaces_its_own_files_and_no_trained_model(cli, saved, treebank):
    cli("train", treebank, "run", *ONCE)
    cli("shrink", saved, "small")
    Path("small/vocab/notes.txt").write_text("mine")
    cli("shrink", "run", "small")
    assert Path("small/vocab/notes.txt").read_text() == "mine"
    assert spacy.load("small").meta["name"] == "stackprop_sample"
    assert "holds other files" in cli("shrink", saved, "run/model-best", fails=True)


@pytest.mark.parametrize(
    "command, corpus", [("convert", "out"), ("train", "out/corpus")]
)
def test_what_the_user_did_in_a_corpus_stays(cli, treebank, command, corpus):
    arguments = (
        command,
        treebank,
        "out",
        *(("--overwrite", *ONCE) * (command == "train")),
    )
    cli(*arguments)
    Path(corpus, "notes.txt").write_text("mine")
    edit(treebank / TRAIN.name)
    cli(*arguments)
    assert Path(corpus, "notes.txt").read_text() == "mine"
    assert "zorp" in Path(corpus, "train.conllu").read_text(encoding="utf-8")
    edit(Path(corpus, "test.conllu"))
    before = contents(Path("out"))
    assert "test.conllu has changed since" in cli(*arguments, fails=True)
    assert contents(Path("out")) == before


def test_overwrite_replaces_no_file_of_the_users(cli, treebank):
    arguments = "train", treebank, "run", "--overwrite", *ONCE
    cli(*arguments)
    Path("run/model-best/README.md").write_text("mine")
    cli(*arguments, "--system.seed", 1)
    assert Path("run/model-best/README.md").read_text() == "mine"
    Path("run/checkpoint.safetensors").write_text("mine")
    assert "not a checkpoint of ours" in cli(*arguments, fails=True)
    Path("run/checkpoint.safetensors").unlink()
    edit("run/model-best/meta.json", '"author":""', '"author":"Me"')
    assert "meta.json has changed" in cli(*arguments, fails=True)


def test_a_model_that_spacy_trained_is_not_ours(cli, saved, treebank):
    before = contents(best := shutil.copytree(saved, Path("run/model-best")))
    assert "was not written by" in cli(
        "train", treebank, "run", "--overwrite", fails=True
    )
    assert contents(best) == before


def test_one_command_at_a_time_in_a_folder(cli, treebank):
    with claim(Path("out"), "train") as folder:
        (scratch := folder.new_path()).write_text("under way")
        for command in ("train", treebank, "out"), ("parse", TEST, "-o", "out/"):
            assert "Another command is writing" in cli(*command, fails=True)
        assert scratch.read_text() == "under way"


def test_resume_after_the_treebank_has_changed(cli, treebank, monkeypatch):
    cli("train", treebank, "finished", *ONCE)
    with monkeypatch.context() as patch:
        stop_at_checkpoint(patch, 8)
        cli("train", treebank, "stopped", *BRIEFLY, fails=True)
    edit(treebank / DEV.name)
    for out in "finished", "stopped":
        assert "other settings or data" in cli(
            "train", treebank, out, "--resume", fails=True
        )


def test_resume_after_an_interrupted_overwrite(cli, treebank, monkeypatch):
    cli("train", treebank, "run", *ONCE)

    def stop(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(loop.Loop, "_assess", stop)
        cli(
            "train",
            treebank,
            "run",
            "--overwrite",
            *ONCE,
            "--system.seed",
            7,
            fails=True,
        )
    assert "Saved" in cli("train", treebank, "run", "--resume")
    assert spacy.load("run/model-best").config["system"]["seed"] == 7


def test_an_edited_corpus_is_what_is_trained_on(cli, treebank):
    cli("convert", treebank, "corpus")
    cli("train", "corpus", "run", *ONCE)
    edit("corpus/train.conllu", "\tdet\t", "\tzorp\t")
    assert "other settings or data" in cli(
        "train", "corpus", "run", "--resume", fails=True
    )
    cli("train", "corpus", "run", "--overwrite", *ONCE)
    assert "zorp" in spacy.load("run/model-best").get_pipe("stackprop_parser").labels


def test_another_train_file_brings_its_own_name_and_terms(cli, treebank, monkeypatch):
    other = shutil.copy(TEST, "letters.conllu")
    with monkeypatch.context() as patch:
        stop_at_checkpoint(patch, 8)
        cli("train", treebank, "run", *BRIEFLY, "--paths.train", other, fails=True)
    cli("train", treebank, "run", "--resume")
    nlp = spacy.load("run/model-best")
    assert (nlp.meta["name"], nlp.meta["license"]) == ("stackprop_letters", "Unknown")
    assert nlp.config["paths"]["train"] == other
    assert not Path("run/model-best/LICENSE").exists()
    edit(other)
    assert "other settings or data" in cli(
        "train", treebank, "run", "--resume", fails=True
    )


def test_a_full_disk_at_a_checkpoint(cli, treebank, monkeypatch):
    def fail(*arguments):
        raise SafetensorError("I/O error: No space left on device (os error 28)")

    with monkeypatch.context() as patch:
        patch.setattr(checkpoint, "save_file", fail)
        assert "No space left" in cli("train", treebank, "run", *BRIEFLY, fails=True)
    assert "Saved" in cli("train", treebank, "run", "--resume")


def test_package_keeps_an_earlier_wheel_and_takes_only_its_models_scores(cli, treebank):
    cli("train", treebank, "first", *ONCE)
    cli("train", treebank, "second", *ONCE, "--system.seed", 1)
    cli("evaluate", "first", TEST, "-o", "scores.json")
    options = "packages", "--scores", "scores.json"
    assert "not hold this model's" in cli(
        "package", "second/model-best", *options, fails=True
    )
    for _ in range(2):
        cli("package", "first/model-best", *options)
    before = contents(Path("packages"))
    assert "--version" in cli("package", "second/model-best", "packages", fails=True)
    assert contents(Path("packages")) == before
    cli("package", "second/model-best", "packages", "--overwrite")
    assert contents(Path("packages")) != before


def test_reproduce_tells_configs_apart_and_notices_edits(cli, treebank):
    command = ["reproduce", "out", "--treebank", treebank]
    for name, steps in ("a", 1), ("b", 25):
        cli(
            "config",
            "default",
            "-o",
            f"{name}/config.cfg",
            *ONCE,
            "--training.max_steps",
            steps,
        )
        command += "--system", f"{name}/config.cfg"
    first, second = (line.split("|")[3:] for line in cli(*command).splitlines()[2:])
    assert first != second
    edit("b/config.cfg", "max_steps = 25", "max_steps = 1")
    assert "other settings" in cli(*command, fails=True)
    first, second = (
        line.split("|")[3:] for line in cli(*command, "--overwrite").splitlines()[2:]
    )
    assert first == second
    edit(treebank / TEST.name, "\tNOUN\t", "\tSYM\t")
    assert cli(*command).splitlines()[2].split("|")[3:] != first


def test_a_run_that_version_0_2_0_stopped_goes_on(cli):
    run = shutil.copytree(RELEASED / "run", Path("run"))
    (run / "corpus/notes.txt").write_text("mine")
    edit(run / "corpus/test.conllu", "# sent_id", "# note\n# sent_id")
    before = contents(run)
    assert "Resuming from step 2" in cli(
        "train", RELEASED / "treebank", run, "--resume"
    )
    curve = json.loads((run / "model-best/meta.json").read_text())["learning_curve"]
    assert [point["step"] for point in curve] == [2, 4]
    # Nothing proves that the user left these alone, so none is lost.
    del before["checkpoint.safetensors"]
    kept = {path.read_bytes() for path in run.rglob("*") if path.is_file()}
    assert set(before.values()) <= kept


def test_a_run_that_version_0_2_0_finished(cli):
    run = shutil.copytree(RELEASED / "run", Path("run"))
    (run / "checkpoint.safetensors").unlink()
    assert "LAS" in cli("evaluate", run, run / "corpus/test.conllu")
    assert "has finished" in cli("train", RELEASED / "treebank", run, "--resume")
    own = (
        "train",
        RELEASED / "treebank",
        run,
        "--resume",
        "--config",
        run / "model-best/config.cfg",
    )
    assert "has finished" in cli(*own, "--training.optimizer.learn_rate.total_steps", 9)
    assert "other settings" in cli(*own, "--training.dropout", 0.1, fails=True)
    assert "other settings or data" in cli("train", SAMPLE, run, "--resume", fails=True)
    cli("train", RELEASED / "run/corpus", run, "--overwrite", *ONCE)
    assert spacy.load(run / "model-best").meta["learning_curve"][-1]["step"] == 2


def test_a_refused_run_leaves_the_earlier_ones_corpus(cli, treebank):
    cli("train", treebank, "run", *ONCE)
    before = contents(Path("run"))
    cli("train", RELEASED / "treebank", "run", "--resume", fails=True)
    assert contents(Path("run")) == before


def test_a_checkpoint_outlives_its_best_model(cli, treebank, monkeypatch):
    with monkeypatch.context() as patch:
        stop_at_checkpoint(patch, 8)
        cli("train", treebank, "run", *BRIEFLY, fails=True)
    Path("run/model-best").rename("so-far")
    assert "Resuming from step 4" in cli("train", treebank, "run", "--resume")
    curve = spacy.load("run/model-best").meta["learning_curve"]
    assert [point["step"] for point in curve] == [4, 8, 12]
    edit("run/model-best/meta.json", '"author":""', '"author":"Me"')
    assert "has finished" in cli("train", treebank, "run", "--resume")


def test_a_run_is_not_finished_under_other_terms(cli, treebank):
    cli("train", treebank, "run", *ONCE)
    edit(treebank / "README.md", "License: MIT", "License: CC BY-NC 4.0")
    cli("train", treebank, "run", "--resume", "--overwrite")
    assert spacy.load("run/model-best").meta["license"] == "CC BY-NC 4.0"


def test_a_wheel_says_what_its_scores_are_for(cli, saved):
    cli("evaluate", saved, TRAIN, "--gold-tags", "-o", "scores.json")
    output = cli("package", saved, "packages", "--scores", "scores.json")
    assert f"Scores are for {TRAIN.name}, on gold words, --gold-tags." in output


def test_the_projects_config_is_not_written_over_an_edit(cli):
    command = "config", "default", "-o", "corpus/config.cfg", "--spare-edits"
    cli(*command)
    cli(*command, "--training.dropout", 0.5)
    edit("corpus/config.cfg", "dropout = 0.5", "dropout = 0.1")
    assert "has changed since" in cli(*command, fails=True)
