"""`stackprop reproduce`, `compare`, `neighbours`, `measure` and `config`."""

import json
import shutil

import pytest
import spacy
from helpers import SAMPLE, TEST, TRAIN, build, fit, rows
from scipy.stats import t as student

from spacy_stackprop.evaluation.cost import count_parameters
from spacy_stackprop.training import checkpoint
from spacy_stackprop.training.config import load_config
from spacy_stackprop.training.reproduce import plan


def cells(table):
    return [
        [c.strip() for c in line.split("|")[1:-1]] for line in table.splitlines()[2:]
    ]


def test_the_grid_knows_both_papers():
    for system, count, average in ("zhang_weiss", 19, 78.9), ("yang", 7, 82.0):
        figures = [cell.published for cell in plan([], [system], [])]
        assert len(figures) == count and round(sum(figures) / count, 1) == average
    dutch, basque, wsj = plan(["nl", "UD_Basque-BDT", "x/wsj"], ["zhang_weiss"], [])
    assert (dutch.treebank, dutch.config) == ("UD_Dutch-Alpino", "zhang_weiss+swap")
    assert (basque.published, wsj.published) == (70.1, 91.3)


def test_reproduce_goes_on_from_where_it_stopped(cli, tmp_path, monkeypatch):
    treebank = shutil.copytree(SAMPLE, tmp_path / "UD_English-EWT")
    command = ["reproduce", tmp_path / "out", "--treebank", treebank]
    command += ["--system", "zhang_weiss+window", "--system", "yang+gold_tags"]
    command += ["--training.max_steps", 4, "--training.eval_frequency", 2]
    save, saves = checkpoint.save, []

    def save_and_stop_once(path, nlp, optimizer, progress):
        saves.append(progress.step)
        if len(saves) == 4:
            raise KeyboardInterrupt
        save(path, nlp, optimizer, progress)

    monkeypatch.setattr(checkpoint, "save", save_and_stop_once)
    cli(*command, fails=True)
    window, gold_tags = cells(cli(*command))
    assert saves == [2, 4, 2, 4, 4]
    assert (window[2], window[-1], gold_tags[2], gold_tags[-1]) == (
        "",
        "79.2",
        "100.0",
        "",
    )
    parses = tmp_path / "out/UD_English-EWT/zhang_weiss+window/test.conllu"
    result = json.loads(cli("compare", TEST, parses, TEST, "--whole-labels", "--json"))
    assert f"{result['all']['first']:.1f}" == window[-2]
    assert "other settings" in cli(*command, "--training.dropout", 0.5, fails=True)


def test_compare(cli, tmp_path):
    right = "1 a _ DET _ _ 2 det\n2 b _ NOUN _ _ 0 root\n3 . _ PUNCT _ _ 2 punct\n\n"
    mistagged = right.replace("DET _ _ 2 det", "X _ _ 2 amod")
    files = {
        "gold": right * 3,
        "first": mistagged.replace("2 punct", "1 punct") + mistagged + right,
        "second": right * 2 + right.replace("2 det", "2 det:x"),
        "other": right * 2 + right.replace("b", "c"),
    }
    for name, text in files.items():
        (tmp_path / name).write_text(rows(text))
    gold, first, second, other = (tmp_path / name for name in files)
    result = json.loads(cli("compare", gold, first, second, "--json"))
    assert result["all"] == {"words": 9, "first": pytest.approx(200 / 3), "second": 100}
    assert result["wrong tag"] == {"words": 2, "first": 0, "second": 100}
    assert result["right tag"]["first"] == pytest.approx(600 / 7)
    # The differences are 2, 1 and 0.
    assert result["p"] == pytest.approx(2 * student.sf(3**0.5, 2))
    table = cli("compare", gold, first, second, "--whole-labels", "--no-punctuation")
    assert cells(table)[0] == ["all", "6", "66.7", "83.3"]
    assert "p = 1" in cli("compare", gold, first, first)
    assert "other, line 9" in cli("compare", gold, first, other, fails=True)


def test_neighbours(cli, any_trained, tmp_path):
    any_trained.to_disk(tmp_path)
    sentence = "The city council approved a plan for a new bridge on Tuesday."
    lines = cli("neighbours", tmp_path, TRAIN, sentence, "plan").splitlines()
    assert lines[0] == "1.000  city council approved a [plan] for a new bridge"
    assert len(lines) == 3 and lines == sorted(lines, key=lambda x: -float(x[:5]))
    assert "not one of" in cli("neighbours", tmp_path, TRAIN, sentence, "x", fails=True)


def test_measure(cli, saved, trained):
    ((name, parameters, rate),) = cells(cli("measure", TEST, saved))
    assert (name, parameters) == (str(saved), f"{count_parameters(trained):,}")
    assert rate.replace(",", "").isdigit()


def test_the_folds_of_a_pipeline_are_not_counted():
    counts = {
        count_parameters(fit(build("zhang_weiss+pipeline", folds=folds), epochs=0))
        for folds in (2, 5)
    }
    assert len(counts) == 1 and counts.pop() > 10_000


def test_a_printed_config_is_the_named_one(cli, tmp_path):
    name = "zhang_weiss+fine+pipeline"
    (tmp_path / "c.cfg").write_text(cli("config", name, "--training.dropout", 0.5))
    config = spacy.util.load_config(tmp_path / "c.cfg")
    assert config == load_config(name, {"training.dropout": 0.5})
    tagger = config["components"]["stackprop_parser"]["model"]["tagger"]["tagger"]
    assert (tagger["pos_weight"], tagger["tag_weight"]) == (0, 1)
    assert "not a variant of yang" in cli("config", "yang+swap", fails=True)
