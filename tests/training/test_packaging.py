"""`stackprop package` and `shrink`"""

import json
import zipfile

import pytest
import spacy
from helpers import BRIEFLY, SAMPLE, TEST, analysis, paragraphs, trained_pipeline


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
    assert b"Requires-Python: >=3.15" in files["METADATA"]
    assert b"License: MIT" in files["METADATA"]
    assert files["LICENSE"] == (SAMPLE / "LICENSE.txt").read_bytes()
    las = json.loads(files["meta.json"])["performance"]["dep_las"]
    assert 100 * las == pytest.approx(json.loads(scores.read_text())["LAS"])
    assert not any(str(tmp_path).encode() in data for data in files.values())


def test_a_shrunk_model_is_smaller_and_parses_much_the_same(cli, tmp_path):
    trained_pipeline("embedded").to_disk(saved := tmp_path / "whole")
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
