"""Learning from whole, partial and broken annotation, and going on from a model."""

import numpy as np
import pytest
import spacy
import torch
from helpers import DEV, ENCODER, LISTENER, TRAIN, build, example, fit
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Adam

from spacy_stackprop.data.arrays import MISSING
from spacy_stackprop.layers.shim import shim_of
from spacy_stackprop.layers.stack import parts_of
from spacy_stackprop.pipeline.docs import annotation as reading
from spacy_stackprop.pipeline.docs.batch import to_batch
from spacy_stackprop.pipeline.gold import Targets
from spacy_stackprop.registry import create_soap
from spacy_stackprop.training.batchers import batch_by_length
from spacy_stackprop.treebank.examples import read_examples

TEXT = "A hearing is scheduled on the issue today ."
CROSSING = {
    "heads": [1, 3, 3, 3, 6, 6, 1, 3, 3],
    "deps": ["det", "nsubj", "aux", "ROOT", "case", "det", "nmod", "obl", "punct"],
}
TAGS = {"tags": ["DT", "NN", "VBZ", "VBN", "IN", "DT", "NN", "NN", "."]}
POS = {"pos": ["DET", "NOUN", "AUX", "VERB", "ADP", "DET", "NOUN", "NOUN", "PUNCT"]}


def weights(layer):
    shims = [shim for node in layer.walk() for shim in node.shims]
    return torch.cat(
        [p.detach().flatten() for s in shims for p in s.network.parameters()]
    )


def parts(nlp, name="stackprop_parser"):
    return parts_of(nlp.get_pipe(name).stack)


def test_it_learns_the_sample(any_trained):
    fitted = any_trained.evaluate(read_examples(any_trained.vocab, TRAIN))
    assert fitted["pos_acc"] > 0.9
    assert fitted["dep_las"] > 0.85
    assert any_trained.evaluate(read_examples(any_trained.vocab, DEV))["dep_las"] > 0.6


def test_the_default_model_learns_fine_tags_and_features(trained):
    fitted = trained.evaluate(read_examples(trained.vocab, TRAIN))
    assert min(fitted["tag_acc"], fitted["morph_acc"]) > 0.9


def test_the_default_component_learns_crossing_arcs_and_labels_seen_once():
    nlp = spacy.blank("en")
    nlp.add_pipe("stackprop_parser")
    examples = [example(nlp, TEXT, **CROSSING, **TAGS)] * 8
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(60):
        nlp.update(examples, sgd=optimizer)
    doc = nlp(TEXT)
    assert [token.head.i for token in doc] == CROSSING["heads"]
    assert [token.dep_ for token in doc] == CROSSING["deps"]
    assert [token.tag_ for token in doc] == TAGS["tags"]


@pytest.mark.parametrize("kind", ["embedded", "listening", "zhang_weiss"])
@pytest.mark.parametrize(
    "annotation", [POS, CROSSING, {}], ids=["tags", "tree", "none"]
)
def test_each_loss_trains_the_encoder_and_its_own_head_only(kind, annotation):
    nlp = build(kind)
    nlp.initialize(lambda: [example(nlp, TEXT, **CROSSING, **POS)])
    upstream = parts(nlp, nlp.pipe_names[0])
    layers = upstream.tok2vec, upstream.heads["tagger"], parts(nlp).heads["parser"]
    before = [weights(layer) for layer in layers]
    optimizer = create_soap(0.01, weight_decay=0.0)
    fit(
        nlp,
        [example(nlp, TEXT, **annotation)],
        3,
        initialize=False,
        optimizer=optimizer,
    )
    moved = [not weights(a).equal(b) for a, b in zip(layers, before, strict=True)]
    assert moved == [bool(annotation), annotation is POS, annotation is CROSSING]


@pytest.mark.parametrize("kind", ["embedded", "zhang_weiss", "yang"])
def test_tags_and_trees_from_different_examples(kind):
    nlp = build(kind)
    tree = CROSSING | {"heads": [1, 3, 3, 3, 6, 6, 3, 3, 3]}
    fit(nlp, [example(nlp, TEXT, **POS), example(nlp, TEXT, **tree)] * 4, 80)
    doc = nlp(TEXT)
    assert [t.pos_ for t in doc] == POS["pos"] and not doc.has_annotation("TAG")
    assert [t.head.i for t in doc] == tree["heads"]


@pytest.mark.parametrize("word", [0, 1, 4, 6, 8])
@pytest.mark.parametrize("label", [None, "det"])
def test_a_missing_head_is_neither_a_root_nor_a_boundary(word, label):
    heads, deps = list(CROSSING["heads"]), list(CROSSING["deps"])
    heads[word], deps[word] = None, label
    targets = Targets([example(spacy.blank("en"), TEXT, heads=heads, deps=deps)])
    gold = targets.gold
    assert gold.heads.tolist() == [MISSING if h is None else h for h in heads]
    assert gold.words.lengths.tolist() == [9] and 1 not in targets.starts[1:]


def test_gold_on_other_tokens_and_whitespace():
    nlp = spacy.blank("en")
    reference = Doc(
        nlp.vocab,
        words=["New York", "sleeps", "\n", "I", "do", "n't"],
        heads=[1, 1, 1, 4, 4, 4],
        deps=["nsubj", "ROOT", "dep", "nsubj", "ROOT", "advmod"],
    )
    predicted = Doc(nlp.vocab, words=["New", "York", " ", "sleeps", "I", "don't"])
    gold = (targets := Targets([Example(predicted, reference)])).gold
    assert gold.heads.tolist() == [MISSING, MISSING, 2, MISSING, MISSING]
    assert gold.words.lengths.tolist() == [3, 2]
    assert targets.starts.tolist() == [1, 0, 0, 1, 0]


@pytest.mark.filterwarnings("ignore:.*W026")
@pytest.mark.parametrize("heads", [[1, 0, 2], [1, 2, 0]])
def test_a_cycle_is_named(heads):
    nlp = build()
    with pytest.raises(ValueError, match=r"cycle.*'a b c'"):
        fit(nlp, [example(nlp, "a b c", heads=heads, deps=["x", "y", "ROOT"])])


def test_empty_examples_teach_nothing(any_trained):
    nlp = spacy.blank("en").from_config(any_trained.config)
    nlp.initialize()
    examples = [Example.from_dict(nlp.make_doc(text), {}) for text in ("", " \n")]
    assert set(nlp.update(examples).values()) == {0}


@pytest.mark.parametrize("optimizer", [create_soap, Adam])
def test_going_on_with_new_words_and_labels(saved, optimizer):
    nlp, optimizer = spacy.load(saved), optimizer(0.003)
    old = read_examples(nlp.vocab, TRAIN)[:20]
    fit(nlp, old, 1, initialize=False, optimizer=optimizer)
    new = {"heads": [1, 1], "deps": ["newdep", "ROOT"], "tags": ["NEW", "VBD"]}
    examples = [example(nlp, f"zyzzyva {verb}", **new) for verb in ("ran", "left")]
    fit(nlp, examples * 4 + old, 60, initialize=False, optimizer=optimizer)
    with nlp.use_params(optimizer.averages):
        nlp = spacy.blank("en").from_config(nlp.config).from_bytes(nlp.to_bytes())
    embedding = shim_of(parts(nlp).tok2vec.layers[0]).network.embedding
    assert "=zyzzyva" in embedding.lexicon.rows
    word = nlp("zyzzyva ran")[0]
    assert (word.tag_, word.dep_) == ("NEW", "newdep")
    assert nlp.evaluate(old)["dep_las"] > 0.9


def test_add_label_before_and_after_initialize():
    nlp = build()
    parser = nlp.get_pipe("stackprop_parser")
    assert (parser.add_label("early"), parser.add_label("early")) == (1, 0)
    nlp.initialize()
    assert parser.add_label("late") == 1
    assert parser.labels == ("ROOT", "early", "late")
    assert {token.dep_ for token in nlp("a b")} == {"ROOT", "early"}


def listening_to_tagger(factory):
    nlp = spacy.blank("en")
    nlp.add_pipe("stackprop_tagger", config={"model": ENCODER})
    nlp.add_pipe(
        factory, config={"model": {"tok2vec": LISTENER}} | SETTINGS.get(factory, {})
    )
    return nlp


SETTINGS = {"trainable_lemmatizer": {"min_tree_freq": 1}}
LESSONS = {
    "stackprop_parser": CROSSING,
    "ner": {"entities": ["O"] * 7 + ["U-DATE", "O"]},
    "trainable_lemmatizer": {
        "lemmas": ["a", "hearing", "be", "schedule", "on", "the", "issue", "today", "."]
    },
}


@pytest.mark.parametrize("factory", LESSONS)
@pytest.mark.parametrize("steps_last", [False, True], ids=["nlp.update", "spacy train"])
def test_listeners_train_the_encoder_even_if_the_last_is_frozen(factory, steps_last):
    nlp = listening_to_tagger(factory)
    nlp.add_pipe("senter", config={"model": {"tok2vec": LISTENER}})
    examples = [example(nlp, TEXT, **LESSONS[factory])] * 4
    nlp.initialize(lambda: examples)
    encoder, optimizer = nlp.get_pipe("stackprop_tagger").model, create_soap(0.01)
    before = weights(encoder)
    for _ in range(50):
        nlp.update(examples, sgd=False if steps_last else optimizer, exclude=["senter"])
        for _, pipe in nlp.pipeline[:2] if steps_last else ():
            pipe.finish_update(optimizer)
    assert not weights(encoder).equal(before)
    with nlp.select_pipes(disable="senter"):
        scores = nlp.evaluate(examples)
    assert 1.0 in [scores.get(key) for key in ("dep_las", "ents_f", "lemma_acc")]


def test_replace_listeners_makes_a_component_stand_alone():
    nlp = fit(listening_to_tagger("stackprop_parser"), epochs=3)
    doc = nlp(TEXT)
    nlp.replace_listeners("stackprop_tagger", "stackprop_parser", ["model.tok2vec"])
    nlp.remove_pipe("stackprop_tagger")
    nlp = spacy.blank("en").from_config(nlp.config).from_bytes(nlp.to_bytes())
    assert [t.head.i for t in nlp(TEXT)] == [t.head.i for t in doc]


def test_the_encoder_is_a_tok2vec_for_stock_components():
    nlp = spacy.blank("en")
    encoder = {"@architectures": "stackprop.BiLSTMEncoder.v1", **ENCODER}
    nlp.add_pipe("tagger", config={"model": {"tok2vec": encoder}})
    fit(nlp, epochs=6)
    assert nlp.evaluate(read_examples(nlp.vocab, TRAIN))["tag_acc"] > 0.8


def test_averages_reach_the_weights_and_leave_again():
    optimizer = create_soap(0.01)
    nlp = fit(build(), epochs=1, optimizer=optimizer)
    encoder, docs = parts(nlp).tok2vec, [nlp.make_doc(TEXT)]
    before = encoder.predict(docs)[0]
    with nlp.use_params(optimizer.averages):
        assert not np.allclose(encoder.predict(docs)[0], before)
    assert (encoder.predict(docs)[0] == before).all()


def test_dropout_reaches_the_network():
    nlp = fit(build(), epochs=0)
    nlp.update([example(nlp, TEXT, **TAGS)], drop=0.3)
    assert shim_of(parts(nlp).tok2vec.layers[0]).network.dropout_rate == 0.3


def test_batches_hold_every_example_once():
    examples = read_examples(spacy.blank("en").vocab, TRAIN)
    batches = list(batch_by_length(examples, 200))
    assert sorted(id(e) for batch in batches for e in batch) == sorted(
        map(id, examples)
    )
    assert max(sum(map(len, batch)) for batch in batches) < 230


def test_a_batch_of_one_word_sentences(any_trained):
    nlp = spacy.blank("en").from_config(any_trained.config)
    lesson = {"heads": [0], "deps": ["ROOT"], "pos": ["INTJ"]}
    doc = fit(nlp, [example(nlp, word, **lesson) for word in ("Hi", "Oh")], 3)("Hi you")
    assert [(t.pos_, t.dep_) for t in doc if t.dep_ != "dep"] == [("INTJ", "ROOT")]


def test_a_head_outside_the_doc_is_named(monkeypatch):
    nlp = build()
    lesson = example(nlp, "a b", heads=[1, 1], deps=["x", "ROOT"])
    batch = to_batch([lesson.reference])
    batch.given["head"][0] = 5  # spaCy refuses this, but a damaged file can hold it
    monkeypatch.setattr(reading, "to_batch", lambda docs, **_: batch)
    with pytest.raises(ValueError, match="head outside its Doc"):
        reading.read_annotation([lesson.reference])
