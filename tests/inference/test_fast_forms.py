"""Each fast form against the torch module whose weights it is built from."""

from functools import partial

import numpy as np
import pytest
import torch
from helpers import batch_of, scrambled, words_of

from spacy_stackprop.data.analysis import Analysis
from spacy_stackprop.data.gold import Gold
from spacy_stackprop.data.options import Options
from spacy_stackprop.data.spelling import ALL_MARKS, Features
from spacy_stackprop.data.strings import StringTable
from spacy_stackprop.data.words import Words
from spacy_stackprop.inference import arc_standard, segmenter, type_cache
from spacy_stackprop.inference.arc_hybrid import ArcHybridParserSpec
from spacy_stackprop.inference.arc_standard import ArcStandardParserSpec
from spacy_stackprop.inference.bilstm import BiLSTMEncoderSpec
from spacy_stackprop.inference.cues import CUES, find_cues
from spacy_stackprop.inference.embedding import SumEmbeddingSpec, word_embedding
from spacy_stackprop.inference.head import Slice
from spacy_stackprop.inference.lexicon import FeatureRows
from spacy_stackprop.inference.segmenter import SegmenterSpec
from spacy_stackprop.inference.spelling import SpellingRows
from spacy_stackprop.inference.tagger import TaggerSpec
from spacy_stackprop.inference.templates import FastTemplateLayer, TemplateShape
from spacy_stackprop.inference.window import WindowEncoderSpec
from spacy_stackprop.lemmas.edit_trees import find_rule
from spacy_stackprop.networks import arc_standard as standard_network
from spacy_stackprop.networks.base import build_network
from spacy_stackprop.networks.templates import TemplateLayer
from spacy_stackprop.storage.weights import WeightReader, Weights
from spacy_stackprop.transitions.arc_standard import designs
from spacy_stackprop.transitions.state import MAX_WORDS

pytestmark = pytest.mark.usefixtures("two_digits")

SUMMED = SumEmbeddingSpec(ALL_MARKS, 9)
WORDS = words_of(
    "the cat sat on the mat .", "Go", "a cat , a mat and the dog sat on 42 ."
)


def fast(spec, network, **sizes):
    form = spec.load(reader := WeightReader(network.export_weights()), **sizes)
    assert reader.finish() > 0
    return form


def encoder_of(spec):
    (network := build_network(spec)).observe(WORDS)
    return scrambled(network)


def predict(heads, vectors, lengths):
    batch = batch_of(*("w " * length for length in lengths))
    analysis = Analysis(batch, batch.text_starts())
    part = Slice(slice(0, len(batch)), batch.words_by_text(), vectors.numpy(), None)
    for head in heads:
        analysis.inventories.append(head.inventory)
        head.begin(analysis, Options())
        head.predict(analysis, part, Options())
    return analysis, part


def gold_of(lengths, heads, **labels):
    return Gold(
        words_of(*("w " * length for length in lengths)), np.array(heads), labels, None
    )


@pytest.mark.parametrize(
    "spec",
    [
        BiLSTMEncoderSpec(embedding=SUMMED, width=24, depth=1),
        BiLSTMEncoderSpec(embedding=SUMMED, width=24, depth=3, residual=True),
        WindowEncoderSpec(width=10, pretrained_width=0),
        word_embedding(5, 0, 6),
    ],
)
def test_encoders(spec):
    expected = (encoder := encoder_of(spec))(WORDS).detach()
    np.testing.assert_allclose(fast(spec, encoder)(WORDS), expected, atol=4e-3)


def test_bilstm_reads_each_sentence_as_torch_does_alone():
    encoder = encoder_of(BiLSTMEncoderSpec(embedding=SUMMED, width=8, depth=1))
    sentences = encoder.embedding(WORDS).split(WORDS.lengths.tolist())
    expected = [
        torch.cat(
            [encoder.forwards[0](x)[0], encoder.backwards[0](x.flip(0))[0].flip(0)], 1
        )
        for x in sentences
    ]
    torch.testing.assert_close(encoder(WORDS), torch.cat(expected))


def test_a_window_sees_three_words_each_way_in_its_own_sentence():
    spec = WindowEncoderSpec(width=30, pretrained_width=0)
    encode = fast(spec, encoder_of(spec))
    before = encode(words_of("a cat sat on the mat", "on the mat"))
    after = encode(words_of("a cat sat on the cat", "on the mat"))
    assert np.flatnonzero((before != after).any(axis=1)).tolist() == [2, 3, 4, 5]


def test_template_layer():
    shape = TemplateShape(width=6, templates=3, units=5, special=2)
    layer = scrambled(TemplateLayer(shape))
    vectors, rows = torch.randn(4, 6), np.array([[0, 1, 5], [3, 3, 2]])
    arrays = {name: array.numpy() for name, array in layer.state_dict().items()}
    form = FastTemplateLayer(shape, WeightReader(Weights(arrays, {})))
    expected = layer(layer.tabulate(vectors), rows).detach()
    torch.testing.assert_close(
        (layer.sparsely(vectors, rows) + layer.bias).relu(), expected
    )
    np.testing.assert_allclose(
        form(form.tabulate(vectors.numpy()), rows), expected, atol=2e-3
    )


@pytest.mark.parametrize("cues", [0, CUES])
def test_segmenter_across_slices(monkeypatch, cues):
    monkeypatch.setattr(segmenter, "_SLICE", 3)
    spec = SegmenterSpec(width=6, hidden_width=7, window=2)
    network, gaps = build_network(spec, cues=cues), np.arange(len(WORDS.keys)) % 3 > 0
    network.admit(WORDS)
    texts = np.arange(3).repeat(WORDS.lengths)
    expected = scrambled(network).score(WORDS, gaps, texts).detach()
    found = fast(spec, network, cues=cues)(WORDS, gaps)
    np.testing.assert_allclose(found, expected, atol=2e-3)


def test_the_segmenter_sees_what_is_open_however_far_back():
    words = words_of('a ( b c d e f ) g " h i j k l " m ( n')
    gaps = ~np.isin(np.arange(len(words.keys)), [1, 6, 9, 14, 17])
    cues = find_cues(words.keys, gaps, np.zeros(len(gaps), np.int64))
    assert np.flatnonzero(cues[:, 2]).tolist() == list(range(2, 9))
    assert np.flatnonzero(cues[:, 3]).tolist() == list(range(10, 17))


def test_features_are_found_by_hash_as_by_their_strings():
    texts = [
        "a",
        "ab",
        "İstanbul",
        "ﬁn",
        "e\u0301te\u0301",
        "a b",
        "1.000000",
        "x" * 99,
    ]
    texts += ["\0", "a\0", "=a", "#", "日本語", "\n", "Straße", "a b"]
    features = Features(ALL_MARKS)
    known = sorted({own for text in texts[::2] for own in features(text)})
    rows = SpellingRows(features, known)(texts)
    assert (rows == FeatureRows(known).find_texts(features, texts)).all()
    assert SpellingRows(features, [])(texts).max() == 0


def test_an_unknown_emoji_is_read_as_a_smiley():
    (network := build_network(SUMMED)).observe(words_of(":) 🐱 a", "a 🐱 :)"))
    words = words_of(":) 😭 ^_^ 🐱 ©")
    expected = scrambled(network)(words).detach().numpy()
    np.testing.assert_allclose(fast(SUMMED, network)(words), expected, atol=4e-3)
    assert (expected == expected[0]).all(1).tolist() == [True] * 3 + [False] * 2


def test_the_fast_parser_gives_the_tree_that_the_module_was_trained_on():
    torch.manual_seed(0)
    spec = ArcHybridParserSpec(
        token_width=8, hidden_width=32, explore=0.9, auxiliary_weight=0.5
    )
    parser, vectors = build_network(spec, width=8), torch.randn(5, 8)
    parser.observe(gold := gold_of([5], [2, 3, 2, 2, 0], dep=["a", "b", "", "c", "a"]))
    optimizer = torch.optim.Adam(parser.parameters(), 0.02)
    for _ in range(80):
        optimizer.zero_grad()
        parser(vectors, gold).backward()
        optimizer.step()
    analysis, _ = predict(fast(spec, parser, width=8), vectors, [5])
    assert analysis.heads.tolist() == gold.heads.tolist()
    assert [analysis.labels("dep")[word] for word in (0, 1, 3, 4)] == list("abca")


def test_overlong_sentences_are_refused_before_the_kernel():
    spec = ArcHybridParserSpec(
        token_width=8, hidden_width=8, explore=0, auxiliary_weight=0
    )
    heads = fast(spec, build_network(spec, width=8), width=8)
    with pytest.raises(ValueError, match="at once"):
        predict(heads, torch.zeros(MAX_WORDS + 1, 8), [MAX_WORDS + 1])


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
    spec, lengths = ArcStandardParserSpec(design), [9, 1, 14]
    parser = build_network(spec, width=8)
    parser.observe(gold_of([4], [0] * 4, dep=list("abcd"), pos=list("WXYZ")))
    vectors = torch.randn(24, 8, generator=torch.manual_seed(0)) * 2
    monkeypatch.setattr(arc_standard, "_TABLE_SIZE", 1000)
    analysis, _ = predict(fast(spec, scrambled(parser), width=8), vectors, lengths)
    names = {name: analysis.labels(name) for name in analysis.columns}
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
    monkeypatch.setattr(standard_network, "choice_loss", record)
    parser(vectors, gold_of(lengths, analysis.heads, **names))
    assert len(gaps) == len(actions) and torch.cat(gaps).max() < 0.01


def test_tagger_predicts_only_tags_seen_with_the_part_of_speech():
    spec = TaggerSpec(hidden_width=4, shares={"pos": 1, "tag": 1, "morph": 1})
    tagger, vectors = build_network(spec, width=4), torch.randn(500, 4) * 5
    tagger.observe(
        gold_of([3], [0] * 3, pos=["A", "B", ""], tag=list("abc"), morph=[""] * 3)
    )
    analysis, part = predict(fast(spec, scrambled(tagger), width=4), vectors, [500])
    expected = tagger.columns["pos"](tagger.project(vectors)).detach()
    np.testing.assert_allclose(part.scores["pos"], expected, atol=5e-3)
    pairs = set(zip(analysis.labels("pos"), analysis.labels("tag"), strict=True))
    assert pairs <= {("A", "a"), ("B", "b"), ("A", "c"), ("B", "c")}


def test_the_lemmas_scores():
    spec = TaggerSpec(hidden_width=4, shares={"lemma": 1})
    tagger, vectors = build_network(spec, width=4), torch.randn(50, 4) * 5
    rules = [find_rule("w", f"w{ending}") for ending in "abc"]
    tagger.observe(Gold(words_of("w w w"), [0] * 3, {"lemma": rules}, None))
    analysis, _ = predict(fast(spec, scrambled(tagger), width=4), vectors, [50])
    scores = tagger.columns["lemma"](tagger.project(vectors)).detach()
    chosen = [
        "abc".index(lemma.removeprefix("w")) for lemma in analysis.labels("lemma")
    ]
    np.testing.assert_allclose(scores[range(50), chosen], scores.amax(1), atol=5e-3)


def test_the_type_cache_is_bounded_and_stays_right(monkeypatch):
    monkeypatch.setattr(type_cache, "CAPACITY", 10)
    cache = type_cache.TypeCache(
        lambda words: np.float32(words.texts()), np.float32([-1])
    )
    strings = StringTable({key: str(key) for key in range(1000)})
    results = []
    for start in range(0, 900, 3):
        keys = np.arange(start, start + 7, dtype=np.uint64)
        results.append((keys, *cache.find(Words(keys, None, strings))))
        assert len(cache) <= 10
    for keys, table, rows in results:
        assert table[rows].tolist() == keys.tolist() and table[0] == -1
