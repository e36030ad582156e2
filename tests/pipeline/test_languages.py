"""Any language can be trained, and stays the model's."""

import pickle
import pkgutil
import zipfile

import pytest
import spacy
import spacy.lang
from helpers import BRIEFLY, RELEASED, TRAIN

from spacy_stackprop.pipeline.languages import configure_language, language_code
from spacy_stackprop.training.config import load_config

KNOWN = [
    module.name for module in pkgutil.iter_modules(spacy.lang.__path__) if module.ispkg
]
# Some of UD's that spaCy lacks, or knows by another code.
OTHERS = ["wo", "lzh", "yue", "no", "qaf", "cop", "be", "orv", "gsw", "kmr"]


def test_every_language_can_be_initialised_saved_and_loaded():
    default = load_config("default")
    # The same for all, and most of the time that this takes.
    default["nlp"]["pipeline"], default["components"] = [], {}
    for code in KNOWN + OTHERS:
        configure_language(config := default.copy(), code := language_code(code))
        nlp = spacy.util.load_model_from_config(config, auto_fill=True)
        nlp.tokenizer.model.weights[0] = 1
        nlp.initialize()
        copy = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
        assert copy.lang == copy.meta["lang"] == code and len(copy("a, b")) == 3


@pytest.mark.parametrize("code", ["zh", "ja", "wo"])
def test_from_training_to_the_wheel(cli, code, tmp_path):
    cli("train", RELEASED / "treebank", tmp_path, "--lang", code, *BRIEFLY)
    nlp = pickle.loads(pickle.dumps(spacy.load(tmp_path / "model-best")))
    assert nlp.lang == nlp.meta["lang"] == code and nlp("We left.").has_annotation(
        "DEP"
    )
    cli("package", tmp_path / "model-best", tmp_path)
    with zipfile.ZipFile(next(tmp_path.glob(f"{code}_stackprop_*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    (package,) = (tmp_path / "site").glob("*/__init__.py")
    assert spacy.util.load_model_from_init_py(package).lang == code


def test_a_name_is_not_a_code(cli, tmp_path):
    assert "ISO 639" in cli("convert", TRAIN, tmp_path, "--lang", "Wolof", fails=True)
