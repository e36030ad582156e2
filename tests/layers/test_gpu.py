"""A tok2vec on the GPU, under networks that stay on the CPU."""

import numpy as np
import pytest
import spacy
from helpers import (
    ROOT,
    SAMPLE,
    TRAIN,
    analysis,
    build,
    fit,
    sample_texts,
    stop_at_checkpoint,
)
from thinc.api import get_current_ops, to_numpy, use_ops
from thinc.compat import has_cupy_gpu, has_torch_cuda_gpu

import spacy_stackprop
from spacy_stackprop.registry import create_soap
from spacy_stackprop.training.optimizers import Adam, AveragedSGD, Pace
from spacy_stackprop.treebank.examples import read_examples

pytestmark = pytest.mark.skipif(
    not (has_cupy_gpu and has_torch_cuda_gpu), reason="needs a GPU and CuPy"
)
SAVED = ROOT / "tests" / "formats" / "2"


@pytest.fixture(autouse=True)
def gpu():
    spacy.require_gpu()
    yield
    spacy.require_cpu()


def parses(nlp):
    return [analysis(doc) for doc in nlp.pipe(["", " ", *sample_texts()])]


def parses_on_cpu(path):
    with use_ops("numpy"):
        return parses(spacy.load(path))


def agreement(first, second):
    """Devices round differently, which may decide a near tie."""
    return np.mean([a == b for a, b in zip(first, second, strict=True)])


def test_the_bundled_model_parses_as_on_the_cpu():
    with use_ops("numpy"):
        expected = parses(spacy_stackprop.load())
    assert parses(spacy_stackprop.load()) == expected


@pytest.mark.parametrize("name", ["listener", "vectors"])
def test_a_saved_model_parses_as_on_the_cpu(name):
    assert parses(spacy.load(SAVED / name)) == parses_on_cpu(SAVED / name)


@pytest.mark.parametrize("kind", ["embedded", "listening", "stock"])
def test_a_model_learns_and_then_loads_on_the_cpu(kind, tmp_path):
    nlp = build(kind)
    examples = read_examples(nlp.vocab, TRAIN)[:60]
    fit(nlp, examples, epochs=10).to_disk(tmp_path)
    assert nlp.evaluate(examples)["pos_acc"] > 0.6
    assert agreement(parses(nlp), parses_on_cpu(tmp_path)) > 0.95


@pytest.mark.parametrize(
    "create",
    [
        lambda: create_soap(0.01),
        lambda: Adam(0.01),
        lambda: AveragedSGD(Pace(0.01, 0.9, 10), Pace(0.01, 0.9, 10)),
    ],
    ids=["soap", "adam", "sgd"],
)
def test_an_optimizer_takes_the_same_steps_as_on_the_cpu(create):
    start, *slopes = np.random.default_rng(0).normal(size=(26, 40, 6)).astype("f")

    def descend(xp):
        optimizer, weights = create(), xp.array(start)
        for slope in slopes:
            weights, _ = optimizer((0, "W"), weights, xp.array(slope))
        return to_numpy(xp.stack([weights, optimizer.averages[0, "W"]]))

    np.testing.assert_allclose(descend(get_current_ops().xp), descend(np), atol=1e-4)


def transformer_of(nlp):
    model = nlp.get_pipe("stackprop_parser").model
    return next(node for node in model.walk() if node.name == "transformer")


def test_a_transformer_resumes_and_then_loads_on_the_cpu(cli, tmp_path, monkeypatch):
    pytest.importorskip("spacy_transformers")
    tiny = transformer_of(spacy.load(SAVED / "transformer"))
    tiny.transformer.save_pretrained(encoder := tmp_path / "encoder")
    tiny.tokenizer.save_pretrained(encoder)
    options = "--config", "transformer", "--gpu-id", 0
    options += "--components.stackprop_parser.model.tok2vec.name", encoder
    options += "--training.max_steps", 16, "--training.eval_frequency", 4
    options += "--training.optimizer.learn_rate.warmup_steps", 2
    whole, stopped = tmp_path / "whole", tmp_path / "stopped"
    cli("train", SAMPLE, whole, *options)
    with monkeypatch.context() as patch:
        stop_at_checkpoint(patch, 8)
        cli("train", SAMPLE, stopped, *options, fails=True)
    assert "from step 4" in cli("train", SAMPLE, stopped, "--resume", "--gpu-id", 0)
    unbroken, resumed = (spacy.load(out / "model-best") for out in (whole, stopped))
    first, second = (transformer_of(nlp).transformer for nlp in (unbroken, resumed))
    assert second.device.type == "cuda"
    for a, b in zip(first.parameters(), second.parameters(), strict=True):
        assert (a - b).abs().max() < 1e-5
    assert agreement(parses(resumed), parses_on_cpu(stopped / "model-best")) > 0.95
