"""Each frozen form against the torch module that it is derived from."""

import os
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import torch
from spacy.strings import get_string_id

from spacy_stackprop.data import spelling
from spacy_stackprop.data.words import Words
from spacy_stackprop.inference import type_cache
from spacy_stackprop.kernels.matmul import pack
from spacy_stackprop.networks import arc_standard as standard
from spacy_stackprop.networks import segmenter
from spacy_stackprop.networks.arc_hybrid import HybridParser
from spacy_stackprop.networks.base import Network
from spacy_stackprop.networks.bilstm import BiLSTMEncoder
from spacy_stackprop.networks.embedding import (
    CharacterEmbedding,
    SumEmbedding,
    word_embedding,
)
from spacy_stackprop.networks.labels import LabelLayer
from spacy_stackprop.networks.lexicon import Lexicon
from spacy_stackprop.networks.parsing import Trees
from spacy_stackprop.networks.tagger import Tagger
from spacy_stackprop.networks.templates import FrozenTemplateLayer, TemplateLayer
from spacy_stackprop.networks.window import WindowEncoder
from spacy_stackprop.transitions.arc_standard import designs


class Strings(dict):
    def many(self, keys):
        return [self[key] for key in keys.tolist()]


def words_of(*sentences):
    texts = " ".join(sentences).split()
    keys = list(map(get_string_id, texts))
    strings = Strings(zip(keys, texts, strict=True))
    lengths = [len(sentence.split()) for sentence in sentences]
    return Words(np.array(keys, np.uint64), np.array(lengths), strings)


SUMMED = partial(SumEmbedding, spelling.features, 9)
WORDS = words_of(
    "the cat sat on the mat .", "Go", "a cat , a mat and the dog sat on 42 ."
)


def scrambled(module):
    torch.manual_seed(0)
    for name, parameter in module.named_parameters():
        # An embedding's first row, for unknown features, is never trained.
        parameter.data[name.endswith("lexicon.weight") :].normal_(std=0.3)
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


@pytest.mark.parametrize(
    "build",
    [
        partial(BiLSTMEncoder, SUMMED, width=24, depth=1),
        partial(BiLSTMEncoder, SUMMED, width=24, depth=3, residual=True),
        partial(WindowEncoder, width=10, pretrained_width=0),
        partial(word_embedding, 5, 0, CharacterEmbedding(6)),
    ],
)
def test_encoders(build):
    encoder = build()
    encoder.observe(WORDS)
    expected = scrambled(encoder)(WORDS).detach()
    np.testing.assert_allclose(encoder.freeze()(WORDS), expected, atol=4e-3)


def test_bilstm_reads_each_sentence_as_torch_does_alone():
    encoder = BiLSTMEncoder(SUMMED, width=8, depth=1)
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


def test_a_window_sees_three_words_each_way_in_its_own_sentence():
    encoder = WindowEncoder(width=30, pretrained_width=0)
    encoder.observe(WORDS)
    encode = scrambled(encoder).freeze()
    before = encode(words_of("a cat sat on the mat", "on the mat"))
    after = encode(words_of("a cat sat on the cat", "on the mat"))
    assert np.flatnonzero((before != after).any(axis=1)).tolist() == [2, 3, 4, 5]


def test_template_layer():
    layer = scrambled(TemplateLayer(width=6, templates=3, units=5, special=2))
    vectors, rows = torch.randn(4, 6), np.array([[0, 1, 5], [3, 3, 2]])
    frozen = FrozenTemplateLayer(layer)
    expected = layer(layer.tabulate(vectors), rows).detach()
    torch.testing.assert_close(
        (layer.sparsely(vectors, rows) + layer.bias).relu(), expected
    )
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
    parser = HybridParser(
        width=8, token_width=8, hidden_width=32, explore=0.9, hint_weight=0.5
    )
    vectors = torch.randn(5, 8)
    gold = Trees(
        np.array([5]), np.array([2, 3, 2, 2, 0]), {"dep": ["a", "b", "", "c", "a"]}
    )
    parser.observe(gold)
    optimizer = torch.optim.Adam(parser.parameters(), 0.02)
    for _ in range(80):
        optimizer.zero_grad()
        parser(vectors, gold).backward()
        optimizer.step()
    heads, columns, *_ = parser.freeze()(vectors.numpy(), gold.lengths, None)
    assert heads.tolist() == gold.heads.tolist()
    assert columns["dep"][[0, 1, 3, 4]].tolist() == [0, 1, 2, 0]


SIZES = {"tag_width": 6, "hidden_width": 20, "column": "pos", "pipeline": False}
YANG = partial(designs.yang, **SIZES, tag_to_parse=True, parse_to_tag=True)


@pytest.mark.parametrize(
    "design",
    [
        designs.zhang_weiss(
            **SIZES, token_width=5, label_width=3, joint=True, swap=False
        ),
        YANG(hidden_as_tag=False, combined=False),
        YANG(hidden_as_tag=True, combined=False),
        YANG(hidden_as_tag=False, combined=True),
    ],
)
def test_the_kernel_chooses_what_torch_scores_highest(design, monkeypatch):
    """With random weights, on the derivation of the kernel's own parse."""
    parser, lengths = standard.StandardParser(design, width=8), np.array([9, 1, 14])
    parser.observe(
        Trees(lengths, np.zeros(4, int), {"dep": list("abcd"), "pos": list("WXYZ")})
    )
    vectors = torch.randn(24, 8, generator=torch.manual_seed(0)) * 2
    monkeypatch.setattr(standard, "_TABLE_SIZE", 1000)
    heads, columns, *_ = scrambled(parser).freeze()(vectors.numpy(), lengths, None)
    layers = parser.label_layers()
    names = {
        n: [layers[n].labels[i] for i in numbers] for n, numbers in columns.items()
    }
    assert len(set(names["pos"])) > 1 and len(set(names["dep"])) > 1
    gaps = []

    def record(scores, among, best):
        # Which action is legal is not torch's concern, so compare the same action.
        alike = actions[len(gaps)]
        same = alike == alike[best.argmax(1), None]
        chosen = scores.masked_fill(torch.from_numpy(~best), -1e9).amax(1)
        gaps.append(scores.masked_fill(torch.from_numpy(~same), -1e9).amax(1) - chosen)
        return torch.zeros(())

    actions = [classifier.outputs().actions for classifier in parser.classifiers]
    monkeypatch.setattr(standard, "choice_loss", record)
    parser(vectors, Trees(lengths, heads, names))
    assert len(gaps) == len(actions) and torch.cat(gaps).max() < 0.01


def test_tagger_predicts_only_tags_seen_with_the_part_of_speech():
    tagger = Tagger(width=4, hidden_width=4, weights={"pos": 1, "tag": 1, "morph": 1})
    tagger.observe(None, {"pos": ["A", "B", ""], "tag": list("abc"), "morph": [""] * 3})
    vectors = torch.randn(500, 4) * 5
    scores = scrambled(tagger).freeze()(vectors.numpy(), None)
    expected = tagger.columns["pos"](tagger.project(vectors)).detach()
    np.testing.assert_allclose(scores["pos"], expected, atol=5e-3)
    pos, tag = (values.argmax(1) for values in scores.values())
    assert ((tag == pos) | (tag == 2)).all()


def test_a_new_label_is_not_predicted_before_it_is_learned():
    layer = LabelLayer(4)
    layer.add(["a", "b"])
    scrambled(layer).add(["c"])
    assert layer(torch.randn(500, 4)).argmax(1).max() == 1


def test_the_lexicon_counts_a_repeated_sentence_once():
    lexicon = Lexicon(spelling.form, 4)
    for _ in range(3):
        lexicon.observe(words_of("zebra ant rare", "ant zebra"))
    assert list(lexicon.rows) == ["ant", "zebra"]
    assert lexicon.counts.tolist() == [0, 2, 2]


@pytest.mark.parametrize("pair", [("’s", "'s"), ("“", '"'), ("cafe\u0301", "café")])
def test_ways_to_type_a_word_have_the_same_features(pair):
    for name in "features", "form", "affixes", "symbols", "characters":
        assert len(set(map(getattr(spelling, name), pair))) == 1


def test_the_type_cache_is_bounded_and_stays_right(monkeypatch):
    monkeypatch.setattr(type_cache, "CAPACITY", 10)
    cache = type_cache.TypeCache(
        lambda words: np.float32(words.texts()), np.float32([-1])
    )
    strings = Strings({key: str(key) for key in range(1000)})
    results = []
    for start in range(0, 900, 3):
        keys = np.arange(start, start + 7, dtype=np.uint64)
        results.append((keys, *cache.find(Words(keys, None, strings))))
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
