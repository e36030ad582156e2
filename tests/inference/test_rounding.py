"""What 8-bit products cost the bundled model."""

import numpy as np
import pytest
from helpers import sample_texts

import spacy_stackprop
from spacy_stackprop.layers.shim import shim_of
from spacy_stackprop.layers.stack import parts_of
from spacy_stackprop.pipeline.docs.batch import to_batch


@pytest.fixture(scope="module")
def encoded():
    nlp = spacy_stackprop.load("en")
    words = to_batch(list(map(nlp.make_doc, sample_texts()))).words_by_text()
    shim = shim_of(parts_of(nlp.get_pipe("stackprop_parser").stack).tok2vec.layers[0])
    return words, shim.fast, shim.network.eval()(words).detach().numpy()


def test_its_vectors_are_near_those_of_its_torch_module(encoded):
    words, fast, exact = encoded
    assert np.linalg.norm(fast(words) - exact) < 0.05 * np.linalg.norm(exact)


def test_a_sentence_has_the_same_vectors_alone(encoded):
    words, fast, _ = encoded
    alone = [fast(sentence) for _, sentence in words.slices(1)]
    assert len(alone) > 1 and (np.concatenate(alone) == fast(words)).all()
