"""`stackprop distill`"""

import json
from itertools import count

import pytest
import spacy
from helpers import SAMPLE, SMALL, TEST, TRAIN, rows, sample_texts, sentences

from spacy_stackprop.training import checkpoint, labelling
from spacy_stackprop.training.shards import fingerprints, read_shard

BRIEFLY = [*SMALL, "--training.max_steps", 8, "--training.eval_frequency", 4]


@pytest.fixture
def text(tmp_path, monkeypatch):
    monkeypatch.setattr(labelling, "_SHARD_WORDS", 500)
    lines = [line.replace("the ", "the zorpish ") for line in sample_texts(TRAIN)]
    lines += [line.upper() for line in sample_texts(TEST)]
    (tmp_path / "text.txt").write_text("\n\n".join(lines), encoding="utf-8")
    return tmp_path / "text.txt"


def test_a_student_learns_from_text_without_test_sentences(cli, saved, text, tmp_path):
    (tmp_path / "CREDITS.md").write_text("Ours.")
    options = "--config", "fast", "--credits", tmp_path / "CREDITS.md", "--passes", 20
    options += "--input-format", "lines", "--n-process", 2, "--training.max_epochs", 1
    cli("distill", saved, text, SAMPLE, out := tmp_path / "out", *options)
    nlp = spacy.load(out / "model-best")
    labelled = [e for s in out.glob("labels/*.spacy") for e in read_shard(nlp, s)]
    assert len(labelled) > 200 and not any(e.text.isupper() for e in labelled)
    assert json.loads(cli("evaluate", out, TEST, "--json"))["LAS"] > 60
    assert b"=zorpish" in nlp.get_pipe("stackprop_parser").to_bytes()
    assert "model-labelled" in nlp.meta["notes"]
    assert (out / "model-best/CREDITS.md").read_text() == "Ours."


def test_it_goes_on_after_a_stop_in_either_stage(
    cli, saved, text, tmp_path, monkeypatch
):
    whole, stopped = tmp_path / "whole", tmp_path / "stopped"
    cli("distill", saved, text, SAMPLE, whole, *BRIEFLY)
    command = "distill", saved, text, SAMPLE, stopped, "--resume", *BRIEFLY

    def stop_after(module, name):
        function = getattr(module, name)

        calls = count()

        def stopping(*arguments):
            if next(calls):
                raise KeyboardInterrupt
            return function(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(module, name, stopping)
            cli(*command, fails=True)

    stop_after(labelling, "_make_shard")
    (first,) = stopped.glob("labels/*.spacy")
    made = first.stat().st_ino
    stop_after(checkpoint, "save")
    assert "Resuming from step 4" in cli(*command) and first.stat().st_ino == made
    models = (out / "model-best/stackprop_parser/model" for out in (whole, stopped))
    assert len({model.read_bytes() for model in models}) == 1


def test_the_text_is_not_the_runs_own_folder(cli, saved, text):
    assert "is the input" in cli(
        "distill", saved, text.parent, SAMPLE, text.parent, fails=True
    )


def test_no_text_is_an_error(cli, saved, tmp_path):
    (tmp_path / "a.txt").write_text(" \n")
    error = cli(
        "distill", saved, tmp_path / "a.txt", SAMPLE, tmp_path / "out", fails=True
    )
    assert "no sentences" in error


def test_a_sentence_is_recognised_inside_another():
    def marks(text):
        lines = (f"{n} {word}" for n, word in enumerate(text.split(), 1))
        return fingerprints(sentences(rows("\n".join(lines)))[0])

    ten = "a b c d e f g h i j"
    assert marks(f"x {ten} y") & marks(f"{ten.upper()} !")
    assert marks("We left .") & marks("we left") and not marks("we left") & marks("we")
