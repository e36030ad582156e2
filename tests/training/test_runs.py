"""`stackprop train`, `evaluate`, `shrink` and `package`."""

from itertools import batched

import pytest
import spacy
import srsly
from helpers import BRIEFLY, SAMPLE, SMALL, TEST, run, stop_at_checkpoint
from spacy.tokenizer import Tokenizer
from thinc.compat import has_gpu

import spacy_stackprop
from spacy_stackprop.training.config import load_config


def test_a_resumed_run_ends_with_the_same_weights(cli, tmp_path, monkeypatch):
    whole, stopped = tmp_path / "whole", tmp_path / "stopped"
    cli("train", SAMPLE, whole, *BRIEFLY)
    with monkeypatch.context() as patch:
        stop_at_checkpoint(patch, 8)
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


OVERRIDES = {
    str(key)[2:]: int(value) for key, value in batched(BRIEFLY, 2, strict=True)
}


def test_the_library_reports_through_the_logger_and_returns_the_pipeline(
    tmp_path, capfd
):
    calls = []

    @spacy.registry.loggers("tests.Recorder")
    def recorder():
        return lambda nlp, stdout, stderr: (calls.append, lambda: calls.append("end"))

    overrides = OVERRIDES | {"training.logger.@loggers": "tests.Recorder"}
    nlp = spacy_stackprop.train(str(SAMPLE), tmp_path, overrides=overrides)
    assert nlp.path == tmp_path / "model-best" and nlp("We left.").has_annotation("DEP")
    assert capfd.readouterr() == ("", "") and calls.pop() == "end" and len(calls) == 12
    scored = list(filter(None, calls))
    assert [info["step"] for info in scored] == [4, 8, 12]
    best = max(info["other_scores"]["dep_las"] for info in scored)
    assert best + 1e-10 >= nlp.meta["performance"]["dep_las"]  # saved to ten places
    assert all(info["losses"]["stackprop_parser"] > 0 for info in scored)


def test_spacys_own_logger(cli, tmp_path):
    config = load_config("default", OVERRIDES)
    log = tmp_path / "log.jsonl"
    config["training"]["logger"] = {
        "@loggers": "spacy.ConsoleLogger.v3",
        "output_file": str(log),
    }
    config.to_disk(tmp_path / "c.cfg", interpolate=False)
    assert "DEP_LAS" in cli(
        "train", SAMPLE, tmp_path / "out", "--config", tmp_path / "c.cfg"
    )
    assert [line["step"] for line in srsly.read_jsonl(log)] == [4, 8, 12]


@pytest.mark.parametrize(
    "options",
    [
        {"config": "nonesuch"},
        {"overrides": {"training.max_steps": "many"}},
        {"overrides": {"training.nonesuch": 1}},
        {"overrides": {"nonesuch": 1}},
        {"overrides": {"components.stackprop_parser.model.tok2vec.nonesuch": 1}},
        {"overrides": {"training.eval_frequency": 0}},
        {"overrides": {"training.batcher.size": 0}},
        {"overrides": {"components.stackprop_parser.model.parser.hidden_width": 0}},
    ],
)
def test_the_library_raises_and_does_not_exit(tmp_path, options):
    name = next(iter(options.get("overrides", ["nonesuch"]))).rpartition(".")[2]
    with pytest.raises(ValueError, match=name):
        spacy_stackprop.train(SAMPLE, tmp_path, **options)
