"""`stackprop train`, `parse`, `evaluate` and `package`."""

import json
import zipfile

import pytest
import spacy
from helpers import SAMPLE, SMALL, TEST, rows, run

from spacy_stackprop.cli import checkpoint
from spacy_stackprop.treebank import text as plain_text
from spacy_stackprop.treebank.conllu import read

BRIEFLY = [*SMALL, "--training.max_steps", 12, "--training.eval_frequency", 4]


def sentences(output):
    return list(read(output.split("\n"), "output"))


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
    assert parsed.comments == original.comments and "2.1" not in output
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
    (tmp_path / "out.conllu").write_text(result.stdout, encoding="utf-8")
    result = run("udtools.cli", "--lang", "en", "--level", 2, tmp_path / "out.conllu")
    assert "PASSED" in result.stdout + result.stderr


def test_a_paragraph_without_end_is_cut_after_sentences(monkeypatch):
    monkeypatch.setattr(plain_text, "_LONG", 5)
    lines = ["one two", "three.", "four.", "", "five"]
    found = list(plain_text.paragraphs(lines))
    assert found == [("one two three.", True), ("four.", False), ("five", True)]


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


def test_missing_files_and_models(cli, saved, tmp_path):
    assert "nowhere.txt" in cli("parse", "--model", saved, "nowhere.txt", fails=True)
    assert "Can't find model" in cli("evaluate", "nowhere", TEST, fails=True)
    (tmp_path / "empty.conllu").touch()
    assert "no sentences" in cli(
        "evaluate", saved, tmp_path / "empty.conllu", fails=True
    )


def test_word2vec_vectors_reach_the_encoder(cli, tmp_path):
    (tmp_path / "words.txt").write_text("2 3\nthe 1 0 0\nzorp 0 1 0\n")
    run("spacy", "init", "vectors", "en", "words.txt", "v", cwd=tmp_path, check=True)
    options = "--config", "zhang_weiss", "--training.max_steps", 2
    cli("train", SAMPLE, tmp_path, *options, "--paths.vectors", tmp_path / "v")
    nlp = spacy.load(tmp_path / "model-best")
    encoder = nlp.config["components"]["stackprop_parser"]["model"]["tok2vec"]
    assert encoder["pretrained_width"] == 3 and nlp("zorp")[0].vector[1] == 1
