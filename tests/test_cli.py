"""`stackprop train`, `evaluate`, `shrink` and `package`."""

import json
import zipfile

import pytest
import spacy
from helpers import SAMPLE, SMALL, TEST, analysis, paragraphs, run
from spacy.tokenizer import Tokenizer
from thinc.compat import has_gpu

from spacy_stackprop.training import checkpoint

BRIEFLY = [*SMALL, "--training.max_steps", 12, "--training.eval_frequency", 4]


def test_a_resumed_run_ends_with_the_same_weights(cli, tmp_path, monkeypatch):
    whole, stopped = tmp_path / "whole", tmp_path / "stopped"
    cli("train", SAMPLE, whole, *BRIEFLY)
    save = checkpoint.save

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(checkpoint, "save", save_and_stop)
        cli("train", SAMPLE, stopped, *BRIEFLY, fails=True)
    assert "--resume" in cli("train", SAMPLE, stopped, *BRIEFLY, fails=True)
    other = cli(
        "train", SAMPLE, stopped, "--resume", "--training.dropout", 0.1, fails=True
    )
    assert "other settings" in other
    assert "Resuming from step 4" in cli("train", SAMPLE, stopped, "--resume")
    models = (out / "model-best/stackprop_parser/model" for out in (whole, stopped))
    assert len({model.read_bytes() for model in models}) == 1
    assert "has finished" in cli("train", SAMPLE, stopped, "--resume")
    assert "--overwrite" in cli("train", SAMPLE, stopped, fails=True)


def test_the_schedule_ends_with_the_last_epoch(cli, tmp_path):
    cli("train", SAMPLE, tmp_path, *SMALL, "--training.max_epochs", 2)
    nlp = spacy.load(tmp_path / "model-best")
    assert nlp.config["training"]["optimizer"]["learn_rate"]["total_steps"] < 20
    assert (
        "dep_las" in nlp.meta["performance"]
        and "sents_f" not in nlp.meta["performance"]
    )
    # Whoever trains it further still gets a rate.
    optimizer = nlp.resume_training()
    for _ in range(100):
        optimizer.step_schedules()
    assert optimizer.learn_rate > 1e-4


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["--config", "nonesuch"], "one of: default"),
        (["--resum"], "no option --resum"),
        (["--training.nonesuch", "1"], "nonesuch"),
        (["--training.max_steps", "many"], "max_steps"),
    ],
)
def test_bad_settings(cli, tmp_path, arguments, message):
    assert message in cli("train", SAMPLE, tmp_path, *arguments, fails=True)


def test_the_wheel_carries_its_requirement_licence_and_scores(cli, tmp_path):
    cli("train", SAMPLE, tmp_path, *BRIEFLY)
    best, scores = tmp_path / "model-best", tmp_path / "scores.json"
    cli("evaluate", best, TEST, "-o", scores)
    assert "UD_English-EWT" in cli("package", best, tmp_path, "--scores", scores)
    with zipfile.ZipFile(
        tmp_path / "en_stackprop_sample-0.1.0-py3-none-any.whl"
    ) as wheel:
        files = {name.rpartition("/")[2]: wheel.read(name) for name in wheel.namelist()}
    assert b"Requires-Dist: spacy-stackprop>=" in files["METADATA"]
    assert b"License: MIT" in files["METADATA"]
    assert files["LICENSE"] == (SAMPLE / "LICENSE.txt").read_bytes()
    las = json.loads(files["meta.json"])["performance"]["dep_las"]
    assert 100 * las == pytest.approx(json.loads(scores.read_text())["LAS"])
    assert not any(str(tmp_path).encode() in data for data in files.values())


def test_a_model_can_keep_spacys_tokenizer(cli, tmp_path):
    options = "--nlp.tokenizer.@tokenizers", "spacy.Tokenizer.v1"
    cli("train", SAMPLE, tmp_path, *BRIEFLY, *options)
    assert isinstance(spacy.load(tmp_path / "model-best").tokenizer, Tokenizer)


def test_missing_files_and_models(cli, saved, tmp_path):
    assert "nowhere.txt" in cli("parse", "--model", saved, "nowhere.txt", fails=True)
    assert "Can't find model" in cli("evaluate", "nowhere", TEST, fails=True)
    (tmp_path / "empty.conllu").touch()
    assert "no sentences" in cli(
        "evaluate", saved, tmp_path / "empty.conllu", fails=True
    )


@pytest.mark.parametrize("config", ["default", "zhang_weiss"])
def test_word2vec_vectors_reach_the_encoder(cli, tmp_path, config):
    (tmp_path / "words.txt").write_text("2 3\nthe 1 0 0\nzorp 0 1 0\n")
    run("spacy", "init", "vectors", "en", "words.txt", "v", cwd=tmp_path, check=True)
    options = "--config", config, "--training.max_steps", 2
    cli("train", SAMPLE, tmp_path, *options, "--paths.vectors", tmp_path / "v")
    nlp = spacy.load(tmp_path / "model-best")
    encoder = nlp.config["components"]["stackprop_parser"]["model"]["tok2vec"]
    assert encoder["pretrained_width"] == 3 and nlp("zorp")[0].vector[1] == 1
    tok2vec = nlp.get_pipe("stackprop_parser").model.get_ref("tok2vec")
    zorp, zarp = tok2vec.predict([nlp.make_doc("zorp"), nlp.make_doc("zarp")])
    assert abs(zorp - zarp).max() > 1e-3


def test_a_shrunk_model_is_smaller_and_parses_much_the_same(cli, saved, tmp_path):
    cli("shrink", saved, small := tmp_path / "small")
    sizes = [(m / "stackprop_parser/model").stat().st_size for m in (saved, small)]
    assert sizes[1] < 0.55 * sizes[0]
    assert "council" not in (small / "vocab/strings.json").read_text()
    before, after = (
        [word for doc in spacy.load(m).pipe(paragraphs(20)) for word in analysis(doc)]
        for m in (saved, small)
    )
    assert sum(a == b for a, b in zip(before, after, strict=True)) > 0.98 * len(before)
    assert "another for the copy" in cli("shrink", saved, saved, fails=True)


def test_a_treebank_in_another_encoding(cli, saved, tmp_path):
    text = TEST.read_text(encoding="utf-8").replace("dog", "dög")
    (path := tmp_path / "a.conllu").write_text(text, encoding="utf-16")
    for command in ("convert", path, tmp_path / "out"), ("evaluate", saved, path):
        assert "--encoding" in cli(*command, fails=True)
        assert cli(*command, "--encoding", "utf-16")


def test_a_gpu_that_is_not_there_is_an_error(cli, saved):
    if has_gpu:
        pytest.skip("there is one")
    assert "GPU" in cli("evaluate", saved, TEST, "--gpu-id", 0, fails=True)
