"""What the tokenizer remembers, and its shortcuts, change nothing."""

import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import spacy
from helpers import cut, paragraphs, untrained_tokenizer
from spacy.attrs import IS_ALPHA

import spacy_stackprop
from spacy_stackprop.kernels.hashing import Memo
from spacy_stackprop.pipeline.tokenizer import Tokenizer
from spacy_stackprop.tokenizer import stretches
from spacy_stackprop.tokenizer.lexemes import FASTER


def recalled(memo, hashes):
    keys = np.empty(len(hashes), np.uint64)
    missing = memo.recall(np.array(hashes, np.uint64), keys)
    return [None if n in missing else key for n, key in enumerate(keys.tolist())]


def test_a_memo_keeps_the_first_and_the_latest_of_a_bucket():
    memo, hashes = Memo(), [2**64 - n for n in (1, 2, 3)]
    for hashed, key in zip(hashes, (0, 7, 2**64 - 1), strict=True):
        memo.remember(hashed, key)
        memo.remember(hashed, key)
    assert recalled(memo, [*hashes, 5]) == [0, None, 2**64 - 1, None]
    assert recalled(pickle.loads(pickle.dumps(memo)), hashes) == [None] * 3


def test_a_half_written_entry_matches_nothing():
    (memo := Memo()).remember(5, 1234)
    memo._table[0] = 5678
    assert recalled(memo, [5]) == [None]


def test_words_outlive_a_memory_zone():
    nlp, words = untrained_tokenizer(), ["zorble", "X", "det", "Zorble", "é"]
    for _ in range(2):
        with nlp.memory_zone():
            assert cut(nlp, " ".join(words)) == words
        assert "zorble" not in nlp.vocab.strings
    assert cut(nlp, " ".join(words)) == words


def test_a_word_that_was_met_gets_a_norm_that_is_added():
    nlp = untrained_tokenizer()
    assert nlp("u")[0].norm_ == "u"
    nlp.tokenizer.add_special_case("u", [{"ORTH": "u", "NORM": "you"}])
    assert [token.norm_ for _ in range(2) for token in nlp("u")] == ["you"] * 2


def test_threads_share_a_tokenizer(saved, trained):
    texts, nlp = paragraphs(20) * 4, spacy.load(saved)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(cut, [nlp] * len(texts), texts))
    assert found == [cut(trained, text) for text in texts]


def test_lexical_attributes_are_spacys():
    rng = random.Random(0)
    parts = [
        *"aZé9².-@/İ我 ",
        "aaaaa",
        "é" * 50,
        "ǅ",
        "www.",
        "http://",
        ".com",
        "X" * 40,
    ]
    for _ in range(3000):
        text = "".join(rng.choices(parts, k=rng.randint(1, 6)))
        assert [ours(text) for ours in FASTER.values()] == [f(text) for f in FASTER]


def test_the_users_own_lexical_attributes_stay():
    vocab = spacy.blank("en").vocab
    vocab.lex_attr_getters[IS_ALPHA] = str.isdigit
    assert [token.is_alpha for token in Tokenizer(vocab)("zorble 1234")] == [
        False,
        True,
    ]


@pytest.mark.parametrize("joins", [False, True])
def test_a_long_text_is_cut_in_stretches_as_it_is_whole(joins, monkeypatch):
    nlp, rng = spacy_stackprop.load("en"), random.Random(0)
    nlp.tokenizer.model = nlp.tokenizer.model._replace(joins=joins)
    nlp.tokenizer.add_special_case(long := "a b c d e f g h", [{"ORTH": long}])
    odd = [
        long,
        "\n\n",
        "\u200b",
        "J. K.",
        "3.",
        "can't",
        "www.a.com/b",
        ":)",
        "\u0301",
    ]
    words = " ".join(paragraphs(40)).split() + odd * 60
    text = "".join(
        w + rng.choice([" "] * 6 + ["", "  "]) for w in rng.choices(words, k=2000)
    )
    whole = nlp.make_doc(text).to_array(["ORTH", "SPACY", "NORM"])
    monkeypatch.setattr(stretches, "_STRETCH", 1)
    assert len(list(nlp.tokenizer.model.split(text))) > 50
    assert np.array_equal(nlp.make_doc(text).to_array(["ORTH", "SPACY", "NORM"]), whole)
