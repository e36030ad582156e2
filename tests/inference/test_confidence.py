"""`token._.head_confidence`"""

import numpy as np
import pytest
import spacy
from helpers import (
    DEV,
    TEST,
    analysis,
    paragraphs,
    sentences,
    trained_pipeline,
    validate,
)
from spacy.tokens import DocBin

from spacy_stackprop.inference import confidence
from spacy_stackprop.treebank.examples import read_examples

ON = {"components.stackprop_parser.confidence": True}
TEXTS = paragraphs(8)


def values(docs):
    return [[token._.head_confidence for token in doc] for doc in docs]


def test_it_is_off_by_default_and_changes_no_parse(saved, trained):
    doc, sure = (
        trained("The dog  slept."),
        spacy.load(saved, config=ON)("The dog  slept."),
    )
    assert not doc.user_data and analysis(doc) == analysis(sure)
    assert [t._.head_confidence is None for t in sure] == [t.is_space for t in sure]


def test_it_is_the_same_in_batches_processes_and_docbins(saved):
    nlp = spacy.load(saved, config=ON)
    expected = values(map(nlp, TEXTS))
    assert all(0 < value < 1 for doc in expected for value in doc)
    docs = list(nlp.pipe(TEXTS, n_process=2, batch_size=3))
    data = DocBin(docs=docs, store_user_data=True).to_bytes()
    assert values(DocBin().from_bytes(data).get_docs(nlp.vocab)) == expected


def test_calibration_is_fitted_and_saved(saved, tmp_path):
    nlp = spacy.load(saved, config=ON)
    examples = read_examples(nlp.vocab, DEV) + read_examples(nlp.vocab, TEST)
    nlp.get_pipe("stackprop_parser").calibrate(examples)
    nlp.to_disk(tmp_path)
    docs = list(spacy.load(tmp_path).pipe(e.predicted.copy() for e in examples))
    right = np.array(
        [
            (a.head.i, a.dep_.split(":")[0]) == (b.head.i, b.dep_.split(":")[0])
            for doc, example in zip(docs, examples, strict=True)
            for a, b in zip(doc, example.reference, strict=True)
        ]
    )
    sure = np.concatenate(values(docs))
    assert sure.mean() == pytest.approx(right.mean(), abs=0.02)
    assert sure[right].mean() > sure[~right].mean() + 0.1


def test_the_regression_finds_the_true_weights():
    rng = np.random.default_rng(0)
    terms = rng.normal(size=(50_000, len(confidence.TYPICAL)))
    weights = tuple(rng.normal(size=terms.shape[1]))
    right = rng.random(len(terms)) < confidence.probabilities(terms, weights)
    assert confidence.fit(terms, right) == pytest.approx(weights, abs=0.1)


def test_in_misc(cli, saved, tmp_path):
    (tmp_path / "in.txt").write_text(TEXTS[0])
    output = cli("parse", "-m", saved, tmp_path / "in.txt", "--confidence")
    found = [w.attributes["HeadConfidence"] for s in sentences(output) for w in s.words]
    (expected,) = values([spacy.load(saved, config=ON)(TEXTS[0])])
    assert found == [f"{value:.3f}" for value in expected]
    # That of an earlier parse does not stay beside new arcs.
    assert "HeadConfidence" not in cli("parse", "-m", saved, validate(output, tmp_path))


def test_a_parser_that_has_none_says_so(monkeypatch):
    nlp = trained_pipeline("yang")
    monkeypatch.setitem(nlp.get_pipe("stackprop_parser").cfg, "confidence", True)
    with pytest.raises(ValueError, match="gives confidence"):
        nlp("Hello")
