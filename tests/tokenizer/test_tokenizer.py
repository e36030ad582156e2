"""The learned tokenizer, and text as it is really typed."""

import pickle
import random
import re
import sys
import unicodedata

import pytest
import spacy
from helpers import cut, paragraphs, setting, untrained_tokenizer
from spacy.tokens import Doc
from spacy.training import Example

from spacy_stackprop.evaluation import raw_text
from spacy_stackprop.treebank.examples import read_examples


def taught(sentences, spaced=True):
    nlp = untrained_tokenizer()
    docs = [Doc(nlp.vocab, words, [spaced] * len(words)) for words in sentences]
    nlp.initialize(lambda: [Example(doc, doc) for doc in docs])
    return nlp


def made_up(words, count=300):
    rng = random.Random(0)
    return [rng.choices(words, k=6) for _ in range(count)]


def test_any_text_is_kept_whole(trained):
    rng, joining = random.Random(0), taught(made_up(["a b", "c"]))
    untrained = untrained_tokenizer()
    common = "ab .,'\n\r\t\xa0\u0301\u200d\u2029\0😀"
    for _ in range(500):
        points = (rng.randrange(0xE000, sys.maxunicode) for _ in range(3))
        text = "".join(rng.choices([*common, *map(chr, points)], k=rng.randrange(12)))
        for nlp in trained, joining, untrained:
            doc = nlp.make_doc(text)
            assert doc.text == text
            assert all(t.is_space or t.text == t.text.strip() for t in doc)


def test_whitespace_is_as_in_spacy(trained):
    text = " We  left\n\nit \t now\xa0so "
    assert cut(trained, text) == cut(spacy.blank("en"), text)


def test_words_with_spaces():
    nlp = taught(made_up(["học sinh", "đi", "thành phố", "về"]))
    assert cut(nlp, "về học sinh đi thành\nphố") == [
        "về",
        "học sinh",
        "đi",
        "thành\nphố",
    ]
    assert cut(nlp, "học\n\nsinh") == ["học", "\n\n", "sinh"]


def test_a_script_with_no_spaces():
    nlp = taught(made_up(["我们", "喜欢", "猫", "图书馆", "。"]), spaced=False)
    assert cut(nlp, "猫喜欢图书馆。我们") == ["猫", "喜欢", "图书馆", "。", "我们"]


def test_a_treebank_that_does_not_record_its_spacing():
    nlp = taught(
        [[*words, "."] for words in made_up(["Dr.", "e.g.", "we", "saw", "it"])]
    )
    assert cut(nlp, "Dr. we saw it.") == ["Dr.", "we", "saw", "it", "."]


def test_a_word_that_only_its_context_cuts():
    nlp, docs = untrained_tokenizer(), []
    for words in made_up(["we", "saw", "it"], 100):
        for own in ["il", "du"], ["va", "d", "u"]:
            spaces = [word != "d" for word in [*words, *own, *words]]
            docs.append(Doc(nlp.vocab, [*words, *own, *words], spaces))
    nlp.initialize(lambda: [Example(doc, doc) for doc in docs])
    for _ in range(2):
        assert cut(nlp, "we il du saw") == ["we", "il", "du", "saw"]
        assert cut(nlp, "we va du saw") == ["we", "va", "d", "u", "saw"]


def test_accents_and_emoji_are_not_cut():
    words = ["e\u0301te\u0301", "👩🏽\u200d🔬", "!"]
    assert cut(untrained_tokenizer(), "".join(words)) == words


def test_it_is_saved_and_kept_through_a_second_initialisation(trained):
    copy = pickle.loads(pickle.dumps(untrained_tokenizer()))
    data = trained.tokenizer.to_bytes()
    copy.tokenizer.from_bytes(data)
    doc = Doc(copy.vocab, ["a", "b"], [False, False])
    copy.initialize(lambda: [Example(doc, doc)])
    assert (
        copy.tokenizer.to_bytes() == data != untrained_tokenizer().tokenizer.to_bytes()
    )


PLAIN = " ".join([*paragraphs(6), "\"We don't like José's café,\" she said."])


@pytest.mark.parametrize(
    "text",
    [
        PLAIN.replace("'", "’").replace('"W', "“W").replace('"', "”"),
        unicodedata.normalize("NFD", PLAIN),
        PLAIN.replace(" ", "\xa0"),
        PLAIN.replace(" the ", "\r\nthe ").replace(". ", ".\n"),
        PLAIN.replace(" ", "  "),
    ],
    ids=["curly", "decomposed", "no-break", "wrapped", "double"],
)
def test_ways_to_type_a_text_give_one_analysis(trained, text):
    def analysis(doc):
        places = {t.i: n for n, t in enumerate(t for t in doc if not t.is_space)}
        return [(doc[i].tag_, doc[i].dep_, places[doc[i].head.i]) for i in places]

    assert analysis(trained(text)) == analysis(trained(PLAIN))


@pytest.mark.parametrize(
    "name, least", [("wo_wtb", 98.5), ("vi_vtb", 85.5), ("tr_imst", 97.5)]
)
def test_words_on_real_treebanks(name, least):
    nlp, folder = untrained_tokenizer(), setting("STACKPROP_TREEBANKS")
    nlp.add_pipe("stackprop_parser")
    files = sorted(folder.rglob(f"{name}-ud-train*.conllu"))
    if not files:
        pytest.skip(f"{name} is not among the treebanks")
    examples = [example for file in files for example in read_examples(nlp.vocab, file)]
    nlp.initialize(lambda: examples)
    dev = next(folder.rglob(f"{name}-ud-dev.conllu"))
    assert raw_text.assess(raw_text.predict(nlp, dev))["Words"] > least


def test_a_tokenizer_that_was_assigned_is_saved_and_loaded(saved, tmp_path):
    ours, stock, text = (
        spacy.load(saved),
        spacy.blank("en"),
        "We can't, Dr. Li (e.g. x).",
    )
    ours.tokenizer, stock.tokenizer = stock.tokenizer, ours.tokenizer
    for nlp in ours, stock:
        for _ in range(2):
            expected = cut(nlp, text)
            nlp.to_disk(tmp_path)
            nlp = spacy.load(tmp_path)
            assert cut(nlp, text) == expected


def test_spacys_tokenizer_does_not_load_ours_as_an_empty_one(trained):
    with pytest.raises(re.error, match=r"set nlp.tokenizer.@tokenizers to stackprop"):
        spacy.blank("en").tokenizer.from_bytes(trained.tokenizer.to_bytes())
