import sys
from functools import cache

import pytest
import torch
from helpers import build, contracting, fit

from spacy_stackprop.cli import main
from spacy_stackprop.training.corpus import read_examples

torch.set_num_threads(1)


@cache
def trained_pipeline(kind):
    return fit(build(kind, learned=kind == "embedded"), epochs=25, drop=0.1)


@pytest.fixture
def trained():
    """Shared between tests, so not to be changed."""
    return trained_pipeline("embedded")


@pytest.fixture(params=["embedded", "listening", "stock", "zhang_weiss", "yang"])
def any_trained(request):
    return trained_pipeline(request.param)


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("model")
    trained_pipeline("embedded").to_disk(path)
    return path


@pytest.fixture(scope="session")
def contractions(tmp_path_factory):
    path = tmp_path_factory.mktemp("treebank") / "pt.conllu"
    path.write_text(contracting(), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def contracted(contractions):
    """A pipeline that knows multiword tokens."""
    nlp = build(learned=True)
    return fit(nlp, read_examples(nlp.vocab, contractions), epochs=40)


@pytest.fixture
def cli(monkeypatch, capfd):
    """Runs `stackprop` in this process. Returns its output, or else its error."""

    def invoke(*arguments, fails=False):
        capfd.readouterr()
        monkeypatch.setattr(sys, "argv", ["stackprop", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        output = capfd.readouterr()
        assert bool(stopped.value.code) == fails, (stopped.value.code, output)
        return f"{output.out}{output.err}{stopped.value.code}" if fails else output.out

    return invoke
