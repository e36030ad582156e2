"""Each frozen form against the torch module that it is derived from."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from spacy.strings import StringStore

from spacy_stackprop.networks import segmenter, type_cache
from spacy_stackprop.networks.base import LabelLayer, Network
from spacy_stackprop.networks.bilstm import BiLSTMEncoder
from spacy_stackprop.networks.embedding import Embedding
from spacy_stackprop.networks.matmul import pack
from spacy_stackprop.networks.parser import Parser
from spacy_stackprop.networks.scorer import FrozenTemplateLayer, TemplateLayer
from spacy_stackprop.networks.tagger import Tagger
from spacy_stackprop.networks.words import Words, features


def words_of(*sentences):
    strings = StringStore()
    keys = [strings.add(word) for sentence in sentences for word in sentence.split()]
    lengths = [len(sentence.split()) for sentence in sentences]
    return Words(np.array(keys, np.uint64), np.array(lengths), strings)


WORDS = words_of(
    "the cat sat on the mat .", "Go", "a cat , a mat and the dog sat on 42 ."
)


def scrambled(module):
    torch.manual_seed(0)
    for name, parameter in module.named_parameters():
        # An embedding's first row, for unknown features, is never trained.
        parameter.data[name.endswith("embedding.weight") :].normal_(std=0.3)
    return module.eval()


@pytest.mark.parametrize("shape", [(1, 1, 1), (5, 7, 3), (37, 128, 512), (70, 513, 17)])
def test_integer_product_is_close_and_ignores_the_other_rows(shape):
    rows, inputs, outputs = shape
    rng = np.random.default_rng(0)
    x = rng.standard_normal((rows, inputs), np.float32)
    weight = rng.standard_normal((outputs, inputs), np.float32)
    bias = rng.standard_normal(outputs, np.float32)
    matrix = pack(weight, bias)
    np.testing.assert_allclose(matrix(x), x @ weight.T + bias, atol=0.004 * inputs**0.5)
    assert (matrix(x) == np.concatenate([matrix(row[None]) for row in x])).all()


def test_integer_product_at_the_extremes():
    matrix = pack(np.full((2, 1000), -3, np.float32))
    x = np.array([[1e20] * 1000, [0] * 1000], np.float32)
    np.testing.assert_allclose(matrix(x), [[-3e23] * 2, [0] * 2], rtol=1e-5)


def test_integer_product_without_vector_extensions(tmp_path):
    test = f"{__file__}::test_integer_product_is_close_and_ignores_the_other_rows"
    settings = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", test]
    result = subprocess.run(command, env=os.environ | settings, capture_output=True)
    assert result.returncode == 0, result.stdout.decode()


@pytest.mark.parametrize("depth", [1, 3])
def test_bilstm(depth):
    encoder = BiLSTMEncoder(width=24, embed_width=9, depth=depth)
    encoder.observe(WORDS)
    expected = scrambled(encoder)(WORDS).detach()
    np.testing.assert_allclose(encoder.freeze()(WORDS), expected, atol=2e-3)


def test_bilstm_reads_each_sentence_as_torch_does_alone():
    encoder = BiLSTMEncoder(width=8, embed_width=5, depth=1)
    encoder.observe(WORDS)
    scrambled(encoder)
    sentences = encoder.embedding(WORDS).split(WORDS.lengths.tolist())
    expected = [
        torch.cat(
            [encoder.forwards[0](x)[0], encoder.backwards[0](x.flip(0))[0].flip(0)], 1
        )
        for x in sentences
    ]
    torch.testing.assert_close(encoder(WORDS), torch.cat(expected))


def test_template_layer():
    layer = scrambled(TemplateLayer(width=6, templates=3, units=5, special=2))
    vectors, rows = torch.randn(4, 6), np.array([[0, 1, 5], [3, 3, 2]])
    frozen = FrozenTemplateLayer(layer)
    expected = layer(layer.tabulate(vectors), rows).detach()
    np.testing.assert_allclose(
        frozen(frozen.tabulate(vectors.numpy()), rows), expected, atol=2e-3
    )


def test_segmenter_across_slices(monkeypatch):
    monkeypatch.setattr(segmenter, "_SLICE", 3)
    network = segmenter.Segmenter(width=6, hidden_width=7, window=2)
    gaps = np.arange(len(WORDS.keys)) % 3 > 0
    network.observe(WORDS, gaps, None)
    texts = np.arange(3).repeat(WORDS.lengths)
    expected = scrambled(network).score(WORDS, gaps, texts).detach()
    np.testing.assert_allclose(network.freeze()(WORDS, gaps), expected, atol=2e-3)


def test_frozen_parser_gives_the_tree_that_the_module_was_trained_on():
    torch.manual_seed(0)
    parser = Parser(width=8, token_width=8, hidden_width=32, explore=0.9)
    vectors = torch.randn(5, 8)
    gold = np.array([5]), np.array([2, 3, 2, 2, 0]), ["a", "b", "", "c", "a"]
    parser.observe(*gold)
    optimizer = torch.optim.Adam(parser.parameters(), 0.02)
    for _ in range(80):
        optimizer.zero_grad()
        parser(vectors, *gold).backward()
        optimizer.step()
    heads, labels = parser.freeze()(vectors.numpy(), gold[0])
    assert heads.tolist() == gold[1].tolist()
    assert labels[[0, 1, 3, 4]].tolist() == [0, 1, 2, 0]


def test_tagger_predicts_only_tags_seen_with_the_part_of_speech():
    tagger = Tagger(width=4, hidden_width=4)
    tagger.observe({"pos": ["A", "B", ""], "tag": ["a", "b", "c"], "morph": [""] * 3})
    vectors = torch.randn(500, 4) * 5
    best = scrambled(tagger).freeze()(vectors.numpy())
    pos, hidden = tagger.columns["pos"], tagger.project(vectors)
    expected = (hidden @ pos.weight.T + pos.bias).argmax(1).numpy()
    assert (best["pos"] == expected).mean() > 0.99 and "morph" not in best
    assert ((best["tag"] == best["pos"]) | (best["tag"] == 2)).all()


def test_a_new_label_is_not_predicted_before_it_is_learned():
    layer = LabelLayer(4)
    layer.add(["a", "b"])
    scrambled(layer).add(["c"])
    assert (torch.randn(500, 4) @ layer.weight.T + layer.bias).argmax(1).max() == 1


def test_the_lexicon_counts_a_repeated_sentence_once():
    embedding = Embedding(width=4, slots=1)
    for _ in range(3):
        embedding.observe(words_of("zebra ant rare", "ant zebra"))
    assert list(embedding.rows) == ["=ant", "=zebra"]
    assert embedding.counts.tolist() == [0, 2, 2]


@pytest.mark.parametrize("pair", [("’s", "'s"), ("“", '"'), ("cafe\u0301", "café")])
def test_ways_to_type_a_word_have_the_same_features(pair):
    assert features(pair[0]) == features(pair[1])


def test_the_type_cache_is_bounded_and_stays_right(monkeypatch):
    monkeypatch.setattr(type_cache, "CAPACITY", 10)
    cache = type_cache.TypeCache(lambda texts: np.float32(texts), np.float32([-1]))
    strings = {key: str(key) for key in range(1000)}
    results = []
    for start in range(0, 900, 3):
        keys = np.arange(start, start + 7, dtype=np.uint64)
        results.append((keys, *cache.find(keys, strings)))
        assert len(cache) <= 10
    for keys, table, rows in results:
        assert table[rows].tolist() == keys.tolist() and table[0] == -1


def test_dropout_keeps_the_mean():
    torch.manual_seed(0)
    network = Network()
    network.dropout_rate = 0.25
    dropped = network.drop(torch.ones(999, 101))
    assert (dropped == 0).float().mean() == pytest.approx(0.25, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.01)
