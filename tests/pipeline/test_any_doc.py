"""What holds on any Doc, with every arrangement of the components."""

import random
import tracemalloc

import pytest
import spacy
from helpers import (
    LISTENER,
    TRAIN,
    analysis,
    build,
    fit,
    paragraphs,
    sample_texts,
)
from spacy.tokens import Doc

from spacy_stackprop.pipeline.docs import batch, writing
from spacy_stackprop.transitions.state import MAX_WORDS

WORDS = " ".join(sample_texts()).replace(".", " .").split()
WORDS += ["😀", "\u200b", "x" * 500]
SPACES = [" ", "\n", "\n\n", "\t", "\u00a0", "\r\n"]


def random_doc(vocab, rng, presets=False):
    share = rng.choice([0, 0.2, 1])
    words = [
        rng.choice(SPACES if rng.random() < share else WORDS)
        for _ in range(rng.choice([0, 1, 2, 5, 20, 60]))
    ]
    spaces = [rng.random() < 0.8 for _ in words]
    starts = [rng.choice([True, False, None, None]) if presets else None for _ in words]
    return Doc(
        vocab, words=words, spaces=spaces, sent_starts=[True, *starts[1:]][: len(words)]
    )


def random_docs(nlp, count=150, presets=False):
    rng = random.Random(0)
    return [random_doc(nlp.vocab, rng, presets) for _ in range(count)]


def check_trees(doc):
    heads = [token.head.i for token in doc]
    for sentence in doc.sents if len(doc) else ():
        roots = [token.i for token in sentence if token.dep_ == "ROOT"]
        assert len(roots) == 1 and heads[roots[0]] == roots[0]
        has_words = any(not token.is_space for token in sentence)
        reached = set(roots)
        for token in sentence:
            assert sentence.start <= heads[token.i] < sentence.end
            assert token.dep_ and token.pos_
            assert not (has_words and token.head.is_space)
            path, place = set(), token.i
            while place not in reached:
                assert place not in path
                path.add(place)
                place = heads[place]
            reached |= path


@pytest.mark.parametrize("presets", [False, True])
def test_every_sentence_is_one_tree(any_trained, presets):
    for doc in any_trained.pipe(random_docs(any_trained, presets=presets)):
        check_trees(doc)


@pytest.mark.filterwarnings("ignore:.*W026")
def test_random_weights_give_trees_too():
    nlp = fit(build(), epochs=0)
    long = Doc(nlp.vocab, words=random.Random(0).choices(WORDS, k=3000))
    for doc in nlp.pipe([*random_docs(nlp, presets=True), long]):
        check_trees(doc)


def test_preset_boundaries_win(any_trained):
    for doc in random_docs(any_trained, presets=True):
        preset = {t.i: t.is_sent_start for t in doc if t.is_sent_start is not None}
        parsed = any_trained(doc)
        assert {i: parsed[i].is_sent_start for i in preset} == preset


def test_a_parse_does_not_depend_on_its_batch(any_trained):
    alone = [analysis(any_trained(doc)) for doc in random_docs(any_trained)]
    for size in 7, 1000:
        docs = any_trained.pipe(random_docs(any_trained)[::-1], batch_size=size)
        assert [analysis(doc) for doc in docs][::-1] == alone


def test_parsing_twice_changes_nothing(any_trained):
    for doc in any_trained.pipe(random_docs(any_trained, presets=True)):
        assert analysis(doc) == analysis(any_trained(doc))


def test_extra_whitespace_changes_no_tree(any_trained):
    def arcs(doc):
        words = [token for token in doc if not token.is_space]
        return [(t.text, t.pos_, t.dep_, words.index(t.head)) for t in words]

    rng = random.Random(0)
    for text in paragraphs(30):
        spaced = "".join(
            rng.choice(["  ", "\n", "\r\n", " \n "]) if c == " " else c for c in text
        )
        assert arcs(any_trained(f" {spaced}\n")) == arcs(any_trained(text))


@pytest.mark.parametrize("gap", ["\n\n", "\r\n\r\n", " \n \n ", "\u2029"])
def test_a_blank_line_ends_a_sentence(any_trained, gap):
    doc = any_trained(f"We saw the{gap}old house")
    assert [s.text.strip() for s in doc.sents] == ["We saw the", "old house"]


def test_sentences_are_found_in_running_text(any_trained):
    texts = sample_texts(TRAIN)[:60]
    found = {sentence.text for sentence in any_trained(" ".join(texts)).sents}
    assert len(found.intersection(texts)) >= 50


def endless_sentence(nlp, length):
    words = random.Random(0).choices(WORDS[:50], k=length)
    return Doc(nlp.vocab, words=words, sent_starts=[True] + [False] * (length - 1))


def test_an_overlong_sentence_is_still_one_tree(any_trained):
    doc = any_trained(endless_sentence(any_trained, 5 * MAX_WORDS + 1))
    assert len(list(doc.sents)) == 1
    check_trees(doc)


@pytest.fixture
def by_column(monkeypatch):
    """Makes any Doc count as a long one."""

    def start():
        for module in batch, writing:
            monkeypatch.setattr(module, "MANY_TOKENS", 0)

    return start


def test_a_long_doc_is_read_and_written_as_a_short_one(trained, by_column):
    def results():
        docs = random_docs(trained, presets=True)
        for doc in filter(len, docs[::3]):
            doc[-1].tag_, doc[0].lemma_, doc.ents = "MINE", "mine", [("X", 0, len(doc))]
        docs = trained.pipe(docs, batch_size=7)
        return [(analysis(doc), [token.lemma_ for token in doc]) for doc in docs]

    expected = results()
    by_column()
    assert results() == expected


@pytest.mark.parametrize("is_endless", [False, True])
def test_working_memory_is_a_few_numbers_a_token(trained, by_column, is_endless):
    by_column()
    peaks = []
    for length in 5_000, 20_000, 40_000:
        doc = endless_sentence(trained, length)
        if not is_endless:
            doc = Doc(trained.vocab, ([*WORDS[:99], "\n\n"] * length)[:length])
        tracemalloc.start()
        trained(doc)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert (peaks[2] - peaks[1]) / 20_000 < 160


def test_docs_from_other_vocabularies(trained):
    texts = paragraphs(3)
    docs = trained.pipe(spacy.blank("en")(text) for text in texts)
    assert [analysis(doc) for doc in docs] == [
        analysis(trained(text)) for text in texts
    ]


@pytest.mark.parametrize("factory", ["stackprop_parser", "stackprop_tagger"])
@pytest.mark.parametrize("text", ["", "Some words."])
def test_an_untrained_component_says_so(factory, text):
    nlp = spacy.blank("en")
    nlp.add_pipe(factory)
    with pytest.raises(ValueError, match="untrained"):
        nlp(text)


def test_a_missing_upstream_is_named():
    nlp = spacy.blank("en")
    nlp.add_pipe("stackprop_parser", config={"model": {"tok2vec": LISTENER}})
    with pytest.raises(ValueError, match="listens to an upstream"):
        fit(nlp, epochs=1)
    with pytest.raises(ValueError, match="listens to an upstream"):
        nlp("Some words.")


@pytest.mark.parametrize("overwrite", [False, True])
def test_overwrite(saved, overwrite):
    config = {"components.stackprop_parser.overwrite": overwrite}
    nlp = spacy.load(saved, config=config)
    doc = nlp.make_doc("The dog slept.")
    doc[1].tag_, doc[1].pos_ = "MINE", "SYM"
    doc[1].set_morph("Mine=Yes")
    nlp(doc)
    kept = [doc[1].tag_ == "MINE", doc[1].pos_ == "SYM", "Mine=Yes" in doc[1].morph]
    assert kept == [not overwrite] * 3 and doc[0].tag_ == "DT"
