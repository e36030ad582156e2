"""The transformer config, on a tiny encoder with random weights."""

import json
import re
import zipfile

import numpy as np
import pytest
import spacy
import srsly
import torch
from helpers import ROOT, SAMPLE, TRAIN, sample_texts

transformers = pytest.importorskip("transformers")
pytest.importorskip("spacy_transformers")


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    words = set(re.findall(r"\w+|\S", " ".join(sample_texts(TRAIN)).lower()))
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(words)]
    vocab = {piece: number for number, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocab=vocab, model_max_length=512).save_pretrained(
        folder
    )
    sizes = {"hidden_size": 192, "intermediate_size": 32, "num_attention_heads": 2}
    config = transformers.BertConfig(
        vocab_size=len(pieces), num_hidden_layers=1, **sizes
    )
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture
def train(cli, encoder, tmp_path):
    def run(steps):
        options = "--components.stackprop_parser.model.tok2vec.name", encoder
        options += "--config", "transformer", "--training.max_steps", steps
        options += "--training.optimizer.learn_rate.warmup_steps", 5
        cli("train", SAMPLE, tmp_path, *options)
        return spacy.load(tmp_path / "model-best")

    return run


def transformer_of(nlp):
    model = nlp.get_pipe("stackprop_parser").model
    return next(node for node in model.walk() if node.name == "transformer")


def test_it_learns_and_parses_any_doc(cli, train, encoder, tmp_path):
    nlp = train(60)
    assert json.loads(cli("evaluate", tmp_path, TRAIN, "--json"))["UPOS"] > 60
    before = transformers.AutoModel.from_pretrained(encoder).state_dict()
    after = transformer_of(nlp).transformer.state_dict()
    change = {name: float((after[name] - before[name]).abs().max()) for name in before}
    assert change["embeddings.word_embeddings.weight"] == 0
    # At its share of the rate, 60 steps cannot move a weight far.
    assert 0 < change["encoder.layer.0.output.dense.weight"] < 0.01
    for text in "", " \n", "\u200b \xad", "the dog " * 700, "a-" * 900, "x" * 3000:
        doc = nlp(text)
        assert doc.text == text and all(token.dep_ for token in doc)


def test_a_pickle_in_a_saved_model_is_refused(train):
    shim = transformer_of(train(1)).layers[0].shims[0]
    message = srsly.msgpack_loads(shim.to_bytes())
    for change in (
        {"state": b"PK\3\4 and so on"},
        {"state": b"\x80\2"},
        {"tokenizer": {"../file": b""}},
        {"tokenizer": {"kwargs": {"trust_remote_code": True}}},
    ):
        with pytest.raises(ValueError, match="more than plain data"):
            shim.from_bytes(srsly.msgpack_dumps(message | change))


def test_groups_hold_each_sentence_once_and_little_padding():
    from spacy_stackprop.layers.transformer import _groups

    lengths = np.random.default_rng(0).integers(3, 90, 400)
    groups = list(_groups(lengths, 20))
    assert sorted(np.concatenate(groups)) == list(range(400))
    assert sum(len(g) * lengths[g].max() for g in groups) < 1.1 * lengths.sum()


def test_its_wheel_requires_the_extra(cli, tmp_path):
    cli("package", ROOT / "tests/formats/2/transformer", tmp_path)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        metadata = next(
            wheel.read(n) for n in wheel.namelist() if n.endswith("METADATA")
        )
    assert b"Requires-Dist: spacy-stackprop[transformers]>=" in metadata
