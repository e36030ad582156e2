"""Several threads give what one gives."""

import threading
from itertools import count, islice

import pytest
import spacy
from helpers import analysis, paragraphs

import spacy_stackprop
from spacy_stackprop.inference.head import VectorHead
from spacy_stackprop.pipeline.base import StackPipe

TEXTS = ["", *paragraphs(40), "\n\n".join(paragraphs(100, seed=1)), " "]


def results(docs):
    return [
        (analysis(doc), [t.lemma_ for t in doc], doc.user_data, doc.tensor.tolist())
        for doc in docs
    ]


def use_threads(nlp, monkeypatch, threads=3):
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, StackPipe):
            monkeypatch.setattr(pipe, "threads", threads)


def watch_steps(nlp, monkeypatch, watch):
    """Adds a head that calls `watch` with each slice's words."""

    class Watching(VectorHead):
        def predict(self, analysis, part, options):
            watch(part.words.texts())

    parser = nlp.get_pipe("stackprop_parser")
    networks = parser._networks([])
    networks = networks._replace(heads=[*networks.heads, Watching(0)])
    monkeypatch.setattr(parser, "_networks", lambda docs: networks)


def test_the_docs_are_the_same(any_trained, monkeypatch):
    expected = results(any_trained.pipe(TEXTS))
    use_threads(any_trained, monkeypatch)
    assert results(any_trained.pipe(TEXTS, batch_size=3)) == expected
    assert results([any_trained(TEXTS[-2])]) == expected[-2:-1]


def test_from_empty_caches_and_in_memory_zones(saved):
    settings = {"confidence": True, "threads": 4}
    nlp = spacy.load(saved, config={"components.stackprop_parser": settings})
    parser, found = nlp.get_pipe("stackprop_parser"), []
    for threads in parser.threads, 4, 1:
        parser.threads = threads
        with nlp.memory_zone():
            found.append(results(nlp.pipe(TEXTS, batch_size=2)))
    assert found[0] == found[1] == found[2]


def test_slices_of_one_doc_run_at_once(trained, monkeypatch):
    meeting, calls = threading.Barrier(2, timeout=30), count()
    watch_steps(trained, monkeypatch, lambda _: next(calls) < 2 and meeting.wait())
    use_threads(trained, monkeypatch, 2)
    trained(TEXTS[-2])
    assert next(calls) >= 2


def test_it_reads_a_little_ahead_and_leaves_no_thread(trained, monkeypatch):
    use_threads(trained, monkeypatch, 2)
    read, before = count(), threading.active_count()
    docs = trained.pipe(("It slept." for _ in read), batch_size=5)
    for _ in islice(docs, 50):
        assert threading.active_count() == before
    assert next(read) == 80


@pytest.mark.parametrize("threads", [1, 3])
def test_a_batch_that_fails_goes_to_the_handler(saved, monkeypatch, threads):
    nlp, failed = spacy.load(saved), []
    watch_steps(nlp, monkeypatch, lambda words: 1 / ("bad" not in words))
    use_threads(nlp, monkeypatch, threads)
    texts = ["a", "b", "c", "bad", "d"]
    docs = nlp.pipe(texts, batch_size=2)
    assert [doc.text for doc in islice(docs, 2)] == ["a", "b"]
    with pytest.raises(ZeroDivisionError):
        next(docs)
    nlp.set_error_handler(lambda name, pipe, docs, error: failed.extend(docs))
    assert [doc.text for doc in nlp.pipe(texts, batch_size=2)] == ["a", "b", "d"]
    assert [doc.text for doc in failed] == ["c", "bad"]


@pytest.mark.parametrize("threads", [1, 3])
def test_input_that_fails_comes_after_the_batches_before_it(
    trained, monkeypatch, threads
):
    use_threads(trained, monkeypatch, threads)
    docs = trained.pipe(["a", "b", "c", None], batch_size=2)
    assert [doc.text for doc in islice(docs, 2)] == ["a", "b"]
    with pytest.raises(ValueError, match="E1041"):
        next(docs)


def test_those_given_to_load_are_not_saved():
    nlp = spacy_stackprop.load("en", threads=2)
    assert nlp.get_pipe("stackprop_parser").threads == 2
    assert nlp.config["components"]["stackprop_parser"]["threads"] == 1


@pytest.mark.parametrize("threads", [0, -1, 1.5, "2", True])
def test_a_bad_number_is_refused(trained, threads):
    with pytest.raises(ValueError, match="threads must be"):
        trained.get_pipe("stackprop_parser").threads = threads
