"""Trees that the UD validator accepts."""

import numpy as np
import pytest
from helpers import TRAIN, build, rows

from spacy_stackprop.layers.shim import shim_of
from spacy_stackprop.layers.stack import parts_of
from spacy_stackprop.transitions.constraints import CONSTRAINTS, class_of, tabulate
from spacy_stackprop.transitions.repair import Scores, Trees, find_faults, repair
from spacy_stackprop.treebank.examples import read_examples

LABELS = ["nsubj", "nsubj:outer", "obj", "det", "conj", "punct", "case", "dep"]
TAGS = ["NOUN", "VERB", "DET", "PUNCT", "ADP"]
TABLES = tabulate(CONSTRAINTS, LABELS)
CLASSES = np.array(list(map(class_of, TAGS)))


def tree(text):
    """From words like NOUN/1/nsubj."""
    tags, heads, labels = zip(*(word.split("/") for word in text.split()), strict=True)
    return Trees(
        np.array([len(heads)]),
        np.array(heads, np.int64),
        np.array([LABELS.index(label or "dep") for label in labels]),
        np.array(list(map(class_of, tags))),
    )


def faults_of(trees):
    find_faults(TABLES, trees, faults := np.empty(len(trees.heads), bool))
    return faults


@pytest.mark.parametrize(
    "text, faulty",
    [
        ("DET/1/det NOUN/2/nsubj VERB/2/ PUNCT/2/punct", []),
        ("NOUN/2/nsubj NOUN/2/nsubj VERB/2/", [0, 1]),
        ("NOUN/2/nsubj:outer NOUN/2/nsubj VERB/2/", []),
        ("NOUN/1/conj NOUN/1/", [0]),
        ("NOUN/1/det NOUN/1/", [0]),
        ("DET/1/det ADP/2/case NOUN/2/", [0]),
        ("NOUN/2/dep PUNCT/3/punct NOUN/3/dep VERB/3/", [1]),
    ],
)
def test_faults(text, faulty):
    assert faults_of(tree(text)).nonzero()[0].tolist() == faulty


def test_the_cheapest_change_is_made():
    trees = tree("NOUN/2/nsubj NOUN/2/nsubj VERB/2/ NOUN/4/det NOUN/2/dep")
    labels, tags = np.zeros((5, len(LABELS)), np.float32), np.zeros((5, 5), np.float32)
    labels[range(5), trees.labels] = 9
    labels[1, LABELS.index("obj")] = 8
    chosen = np.array([0, 0, 1, 0, 0])
    tags[range(5), chosen], tags[3, TAGS.index("DET")] = 9, 8
    repair(TABLES, trees, Scores(labels, tags, CLASSES), faults_of(trees), chosen)
    assert [LABELS[trees.labels[n]] for n in (0, 1, 3)] == ["nsubj", "obj", "det"]
    assert TAGS[chosen[3]] == "DET" and trees.heads.tolist() == [2, 2, 2, 4, 2]


def test_a_mended_tree_is_a_tree_with_fewer_faults():
    rng, before, after = np.random.default_rng(0), 0, 0
    for size in rng.integers(1, 30, 200):
        order = rng.permutation(size)
        heads = np.empty(size, np.int64)
        heads[order] = [order[rng.integers(max(n, 1))] for n in range(size)]
        labels, tags = (rng.random((size, n), np.float32) for n in (len(LABELS), 5))
        chosen = tags.argmax(1)
        trees = Trees(np.array([size]), heads, labels.argmax(1), CLASSES[chosen])
        before += (faults := faults_of(trees)).sum()
        repair(TABLES, trees, Scores(labels, tags, CLASSES), faults, chosen)
        after += faults_of(trees).sum()
        assert (CLASSES[chosen] == trees.classes).all()
        above = heads
        for _ in range(size):
            above = heads[above]
        assert set(above) == {order[0]}
    assert after < before / 20


def kept(path):
    nlp = build()
    nlp.initialize(lambda: read_examples(nlp.vocab, path))
    parser = parts_of(nlp.get_pipe("stackprop_parser").stack).heads["parser"]
    return set(shim_of(parser).network.constraints.data)


def test_only_those_that_the_treebank_keeps_to(tmp_path):
    assert {"one-subject", "rightward-conj"} <= kept(TRAIN)
    path = tmp_path / "a.conllu"
    path.write_text(rows("1 a a NOUN _ _ 2 conj\n2 b b NOUN _ _ 0 root"))
    assert CONSTRAINTS.keys() - kept(path) == {"rightward-conj"}
    path.write_text(rows("1 a a NOUN _ _ 2 dobj\n2 b b VERB _ _ 0 root"))
    assert not kept(path)
