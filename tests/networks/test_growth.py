"""Layers that grow with the data, and dropout."""

import pytest
import torch
from helpers import scrambled, words_of

from spacy_stackprop.data import spelling
from spacy_stackprop.networks.base import Network
from spacy_stackprop.networks.labels import LabelLayer
from spacy_stackprop.networks.lexicon import Lexicon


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


def test_dropout_keeps_the_mean():
    torch.manual_seed(0)
    network = Network()
    network.dropout_rate = 0.25
    dropped = network.drop(torch.ones(999, 101))
    assert (dropped == 0).float().mean() == pytest.approx(0.25, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.01)
