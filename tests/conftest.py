import pytest
import torch
from helpers import contracting, saved_pipeline, trained_pipeline

from spacy_stackprop.cli import main
from spacy_stackprop.kernels import matmul

torch.set_num_threads(1)


@pytest.fixture
def trained():
    """Shared between tests, so not to be changed."""
    return saved_pipeline("english")


@pytest.fixture(params=["embedded", "listening", "stock", "zhang_weiss", "yang"])
def any_trained(request):
    return trained_pipeline(request.param)


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("model")
    saved_pipeline("english").to_disk(path)
    return path


@pytest.fixture(scope="session")
def contractions(tmp_path_factory):
    path = tmp_path_factory.mktemp("treebank") / "pt.conllu"
    path.write_text(contracting(), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def contracted():
    """A pipeline that knows multiword tokens."""
    return saved_pipeline("portuguese")


@pytest.fixture
def two_digits(monkeypatch):
    """Products are nearly exact, so that their rounding hides no fault."""
    monkeypatch.setattr(matmul, "_NARROW", 10_000)


@pytest.fixture
def cli(capfd):
    """Runs `stackprop` in this process. Returns its output, or else its error."""

    def invoke(*arguments, fails=False):
        capfd.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main(list(map(str, arguments)))
        output = capfd.readouterr()
        assert bool(stopped.value.code) == fails, (stopped.value.code, output)
        invoke.errors = output.err
        return f"{output.out}{output.err}{stopped.value.code}" if fails else output.out

    return invoke


@pytest.fixture
def parse(cli, saved, tmp_path):
    def parse_file(text, *options, name="in.txt", fails=False):
        data = text if isinstance(text, bytes) else text.encode()
        (tmp_path / name).write_bytes(data)
        return cli("parse", "-m", saved, tmp_path / name, *options, fails=fails)

    return parse_file
