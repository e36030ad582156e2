"""Tiny models, each saved once by the version that had its format."""

import pytest
import spacy
import srsly
from helpers import ROOT, TRAIN, analysis, fit

from spacy_stackprop import to_conllu
from spacy_stackprop.layers.shim import shims_in
from spacy_stackprop.pipeline.base import whole_models
from spacy_stackprop.treebank.examples import read_examples

FOLDERS = sorted((ROOT / "tests/formats").glob("[0-9]*/*"))


@pytest.fixture(params=FOLDERS, ids=lambda path: f"{path.parent.name}-{path.name}")
def folder(request):
    if request.param.name == "transformer":
        pytest.importorskip("spacy_transformers")
    return request.param


def load(folder):
    if (folder / "meta.json").exists():
        return spacy.load(folder)
    config = spacy.util.load_config(folder / "config.cfg")
    nlp = spacy.util.load_model_from_config(config)
    nlp.get_pipe("stackprop_parser").from_disk(folder)
    if (folder / "tokenizer").exists():
        nlp.tokenizer.from_disk(folder / "tokenizer")
    return nlp


def test_they_parse_as_they_did_and_when_saved_again(folder, tmp_path):
    expected = srsly.read_json(folder / "parse.json")
    load(folder).to_disk(tmp_path)
    for nlp in load(folder), spacy.load(tmp_path):
        doc = nlp(expected["text"])
        assert list(map(list, analysis(doc))) == expected["analysis"]
        assert "conllu" not in expected or to_conllu(doc) == expected["conllu"]


def test_their_torch_modules_hold_the_same_weights(folder):
    for _, _, model in whole_models(load(folder)):
        for shim in shims_in(model):
            saved = shim.weights
            restored = shim.network.export_weights().arrays
            assert all(
                (saved.floats(n) == array).all() for n, array in restored.items()
            )


def test_they_can_be_trained_on(folder):
    nlp = load(folder)
    examples, losses = read_examples(nlp.vocab, TRAIN)[40:50], []
    for _ in range(2):
        losses.append(nlp.update(examples, sgd=False)["stackprop_parser"])
        fit(nlp, examples, 10, initialize=False)
    assert losses[1] < losses[0]


def test_the_factories_defaults_are_still_those_that_old_configs_were_filled_from():
    defaults = spacy.blank("en").get_factory_meta("stackprop_parser").default_config
    released = spacy.util.load_config(ROOT / "tests/formats/defaults.cfg")
    parser = released["components"]["stackprop_parser"]
    assert defaults | {"factory": "stackprop_parser"} == parser
