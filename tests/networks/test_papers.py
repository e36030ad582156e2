"""The systems of Zhang and Weiss 2016 and of Yang et al. 2017."""

import random
from collections import Counter

import numpy as np
import pytest
import spacy
import torch
from helpers import DEV, TRAIN, analysis, build, example, fit, paragraphs
from spacy.tokens import Doc

from spacy_stackprop.layers.shim import shim_of, shims_in
from spacy_stackprop.networks.jackknife import SeparateTagger
from spacy_stackprop.pipeline.docs.batch import to_batch
from spacy_stackprop.pipeline.gold import OBJECTIVE, Targets
from spacy_stackprop.registry import (
    create_adam,
    create_alternating_batcher,
    create_averaged_sgd,
    create_corpus,
)
from spacy_stackprop.training.config import load_config
from spacy_stackprop.training.reproduce import plan
from spacy_stackprop.treebank.examples import read_examples

SYSTEMS = sorted({cell.system for cell in plan([], [], [])})


def networks(nlp):
    shims = shims_in(nlp.get_pipe("stackprop_parser").model)
    return {shim.name: shim.network for shim in shims}


def full_size(name):
    nlp = spacy.util.load_model_from_config(load_config(name), auto_fill=True)
    return networks(fit(nlp, epochs=0))


def widths(templates):
    """How many places are read, how wide each is, and the units that they feed."""
    _, places, units = templates.special.shape
    return places, templates.weight.shape[1], units


def test_the_sizes_of_zhang_and_weiss():
    parts = full_size("zhang_weiss")
    groups = [widths(group.templates) for group in parts["encoder"].groups]
    assert groups == [(1, 3 * 8, 128), (3, 4 + 4 * 16, 128), (7, 64, 128)]
    assert parts["tagger"].columns["pos"].weight.shape[1] == 128
    (classifier,) = parts["parser"].classifiers
    assert {kind: widths(c) for kind, c in classifier.channels.items()} == {
        "words": (20, 64, 1024),
        "labels": (12, 32, 1024),
    }
    assert len(classifier.outputs().actions) == 1 + 2 * len(parts["parser"].labels.rows)


@pytest.mark.parametrize(
    "variant, tagger, labeller, mover",
    [
        ("", (4, 2), (2, 2), (4, 3)),
        ("+no_tag_to_parse", (4, 2), (2,), (4,)),
        ("+no_parse_to_tag", (3, 1), (2, 2), (4, 3)),
    ],
)
def test_the_inputs_of_yang_et_al(variant, tagger, labeller, mover):
    parts = full_size("yang" + variant)
    assert parts["encoder"].forwards[0].input_size == 150 + 50 and "tagger" not in parts
    for classifier, counts in zip(
        parts["parser"].classifiers, (tagger, labeller, mover), strict=True
    ):
        expected = [(n, w, 300) for n, w in zip(counts, (256, 50), strict=False)]
        assert [widths(c) for c in classifier.channels.values()] == expected


@pytest.mark.parametrize("system", SYSTEMS)
def test_each_system_parses_as_it_was_trained_and_survives_saving(system, monkeypatch):
    """Only a decoder that sees what training saw can give back a learned tree."""
    # Folds of so few sentences would give the parser nothing but wrong tags.
    monkeypatch.setattr(
        SeparateTagger,
        "_split",
        lambda self, words, held_out: [(self.main, np.arange(len(words.keys)), words)],
    )
    nlp, gold_tags = build(system), "gold_tags" in system
    examples = read_examples(nlp.vocab, TRAIN, gold_tags)[:12]
    fit(nlp, examples, 70)
    loaded = spacy.blank("en").from_config(nlp.config).from_bytes(nlp.to_bytes())
    scores = loaded.evaluate(examples)
    assert scores["dep_las"] > 0.9
    tags = scores["tag_acc" if "fine" in system else "pos_acc"]
    assert tags is None if system == "zhang_weiss+window" else tags > 0.85
    if not gold_tags:
        for text in paragraphs(3):
            assert analysis(loaded(text)) == analysis(nlp(text))


def test_swap_learns_a_crossing_arc_that_is_lifted_without_it():
    gold = {"heads": [1, 3, 3, 3, 6, 6, 1], "deps": [*"abc", "ROOT", *"def"]}
    for system, head in ("zhang_weiss+swap", 1), ("zhang_weiss", 3):
        nlp = build(system)
        examples = [
            example(nlp, f"A talk is due on {it}", **gold) for it in ("the x", "a y")
        ]
        assert fit(nlp, examples, 60)("A talk is due on the x")[6].head.i == head


def test_a_parser_that_reads_gold_tags_says_when_there_are_none():
    nlp = fit(build("yang+gold_tags"), epochs=0)
    with pytest.raises(ValueError, match="--gold-tags"):
        nlp("No tags here.")


def schedule(examples, *epochs):
    random.seed(0)
    batches = create_alternating_batcher(100, *epochs)(examples)
    return [(batch[0].predicted.user_data[OBJECTIVE], batch) for batch in batches]


def test_the_schedule_of_updates():
    examples = read_examples(spacy.blank("en").vocab, TRAIN)
    batches = schedule(examples, 1, 5, 10)
    seen = Counter((kind, id(e.reference)) for kind, batch in batches for e in batch)
    assert len(seen) == 2 * len(examples)
    assert {(kind, n) for (kind, _), n in seen.items()} == {
        ("tagger", 6),
        ("parser", 10),
    }
    kinds = [kind for kind, _ in batches]
    assert kinds.index("parser") >= len(kinds) // 16
    assert kinds[-100:].count("tagger") == pytest.approx(33, abs=12)


def test_tags_and_trees_from_different_corpora():
    nlp = spacy.blank("en")
    batches = schedule(create_corpus(TRAIN, tags_path=DEV)(nlp), 0, 1, 1)
    for kind, path in ("parser", TRAIN), ("tagger", DEV):
        examples = [e for own, batch in batches if own == kind for e in batch]
        texts = [e.reference.text for e in read_examples(nlp.vocab, path)]
        assert sorted(e.reference.text for e in examples) == sorted(texts)
        gold = Targets(examples).gold
        assert len(gold.words.lengths) == len(texts)
        assert any(gold.labels["dep"]) == (kind == "parser") != any(gold.labels["pos"])


def test_joint_transitions_that_never_see_a_tag_leave_tags_to_the_tagger():
    nlp = build("zhang_weiss+joint")
    examples = list(create_corpus(DEV, tags_path=DEV)(nlp))
    optimizer = nlp.initialize(lambda: examples)
    for _, batch in schedule(examples, 1, 20, 2):
        nlp.update(batch, sgd=optimizer)
    assert nlp.evaluate(read_examples(nlp.vocab, DEV))["pos_acc"] > 0.7


def test_what_each_update_moves():
    nlp = fit(build("zhang_weiss"), epochs=0)
    optimizer = nlp.create_optimizer()
    batches = dict(schedule(read_examples(nlp.vocab, TRAIN), 0, 1, 1))
    shims = shims_in(nlp.get_pipe("stackprop_parser").model)

    def snapshot():
        tables = optimizer.mom1, optimizer.averages
        return {
            (key[1], place): np.array(values)
            for shim in shims
            for key, weights in shim.learner.keyed_parameters()
            for place, values in enumerate(
                [weights.data.numpy(), *(t.get(key) for t in tables)]
            )
        }

    for kind in "tagger", "parser", "tagger", "parser":
        before = snapshot()
        nlp.update(batches[kind], sgd=optimizer)
        moved = {k for k, v in snapshot().items() if not np.array_equal(v, before[k])}
        # The weights, the velocities and the averages.
        for place in range(3):
            names = {name for name, own in moved if own == place}
            assert {name.split(".")[0] for name in names} == {
                "segmenter",
                "encoder",
                kind,
            }
            assert {
                n for n, _ in before if n.startswith("encoder") and "weight" in n
            } <= names


def test_each_network_has_its_own_rate_and_momentum():
    optimizer = create_averaged_sgd(
        tagger_rate=1.0,
        tagger_momentum=0.0,
        tagger_decay_steps=2,
        parser_rate=0.1,
        parser_momentum=0.5,
        parser_decay_steps=1,
    )

    def step(name):
        weights, _ = optimizer((0, name), np.zeros(1, "f"), np.ones(1, "f"))
        return -weights[0]

    assert [step("encoder.w") for _ in range(3)] == pytest.approx([1, 1, 0.96])
    # The softmax sat out those steps, but shares the tagger's rate.
    assert step("tagger.w") == pytest.approx(0.96)
    assert [step("parser.w") for _ in range(2)] == pytest.approx([0.1, 0.096 * 1.5])


def test_the_whole_gradient_is_clipped():
    nlp = fit(build("yang"), epochs=0)
    settings = {"L2": 0.0, "max_norm": 5.0, "use_averages": False}
    optimizer = create_adam(0.01, beta1=0.0, beta2=0.9, **settings)
    nlp.update(read_examples(nlp.vocab, TRAIN), sgd=optimizer)
    gradient = np.concatenate(list(optimizer.mom1.values()))
    assert np.linalg.norm(gradient) == pytest.approx(5, rel=1e-3)


def test_a_jackknifed_copy_never_learns_the_sentences_that_it_tags():
    nlp = fit(build("zhang_weiss+pipeline"), epochs=0)
    tagger, gold = (
        networks(nlp)["tagger"],
        Targets(read_examples(nlp.vocab, DEV)[:1]).gold,
    )
    before = tagger.tag_held_out(gold.words, "pos").scores
    tagger(None, gold).backward()
    learned = [member.encoder.bias.grad is not None for member in tagger.members]
    assert learned.count(False) == 1 and learned[-1]
    torch.optim.SGD(tagger.parameters(), 1.0).step()
    assert (tagger.tag_held_out(gold.words, "pos").scores == before).all()


def test_the_pipelines_parser_does_not_train_its_tagger():
    nlp = fit(build("zhang_weiss+pipeline"), epochs=0)
    ((_, batch),) = schedule(read_examples(nlp.vocab, DEV)[:3], 0, 0, 1)
    nlp.update(batch, sgd=False)
    reached = {
        name: any(parameter.grad is not None for parameter in network.parameters())
        for name, network in networks(nlp).items()
    }
    assert reached["encoder"] and reached["parser"] and not reached["tagger"]


@pytest.mark.parametrize("system", ["zhang_weiss", "zhang_weiss+pipeline", "yang"])
@pytest.mark.usefixtures("two_digits")
def test_pretrained_vectors(system, tmp_path):
    nlp = build(system, pretrained_width=4)
    with pytest.raises(ValueError, match="pretrained_width = 4"):
        fit(nlp, epochs=1)
    for word, value in ("zorp", 1), ("blen", -1):
        nlp.vocab.set_vector(word, np.full(4, value, "f"))
    fit(nlp, epochs=1).to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    shim = shim_of(nlp.get_pipe("stackprop_parser").model.layers[0].layers[0])
    words = to_batch([Doc(nlp.vocab, ["zorp", "Zorp", "blen", "quux"])]).words_by_text()
    assert words.strings.vectors(words.texts(), 4)[:, 0].tolist() == [1, 1, -1, 0]
    with_vectors = shim.fast(words)
    np.testing.assert_allclose(
        with_vectors, shim.network.eval()(words).detach(), atol=5e-3
    )
    nlp.vocab.vectors.data[:] = 0
    assert not np.allclose(shim.fast(words), with_vectors, atol=1e-2)


@pytest.mark.parametrize(
    "system, settings, message",
    [
        ("zhang_weiss", {"swap": "often"}, "swap"),
        ("yang", {"column": "xpos"}, "'pos' .UPOS. or 'tag'"),
        ("yang+combined+hidden_as_tag", {}, "tag classifier"),
        ("zhang_weiss+pipeline", {"folds": 1}, "at least 2 folds"),
    ],
)
def test_settings_that_cannot_work_are_refused(system, settings, message):
    with pytest.raises(ValueError, match=message):
        fit(build(system, **settings), epochs=0)
