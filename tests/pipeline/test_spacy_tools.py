"""spaCy's own commands and tools, on our components."""

import pickle
import re
import shlex
import shutil
from importlib.metadata import distribution

import pytest
import spacy
import srsly
from helpers import (
    DEV,
    ENCODER,
    LISTENER,
    ROOT,
    SAMPLE,
    SMALL,
    TRAIN,
    analysis,
    paragraphs,
    run,
    sample_texts,
    setting,
)
from spacy import displacy
from spacy.cli import app
from spacy.lang.en.syntax_iterators import noun_chunks as english_chunks
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc, DocBin, Span
from spacy.util import load_config, registry
from typer.testing import CliRunner
from weasel.util import load_project_config

import spacy_stackprop
from spacy_stackprop.pipeline.noun_chunks import is_universal, noun_chunks
from spacy_stackprop.training.config import CONFIGS
from spacy_stackprop.treebank.examples import read_examples

DEFAULT = CONFIGS / "default.cfg"
PATHS = ["--paths.train", TRAIN, "--paths.dev", DEV]
BRIEFLY = ["--training.max_steps", 60, "--training.eval_frequency", 60]


def spacy_cli(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def write_config(path, components, **training):
    config = load_config(DEFAULT)
    config["nlp"]["pipeline"] = list(components)
    config["components"] = components
    config["training"].update(training)
    config.to_disk(path, interpolate=False)
    filled = spacy.util.load_model_from_config(config, auto_fill=True).config
    if not any("source" in component for component in components.values()):
        filled.to_disk(path, interpolate=False)
    return path


@pytest.fixture(params=["embedded", "listening", "zhang_weiss", "yang"])
def config(request, tmp_path):
    if request.param == "embedded":
        return [DEFAULT, *PATHS, *SMALL]
    if request.param != "listening":
        size = "--components.stackprop_parser.model.parser.hidden_width", 32
        return [CONFIGS / f"{request.param}.cfg", *PATHS, *size]
    parser = {
        "factory": "stackprop_parser",
        "model": {"tok2vec": LISTENER, "tagger": None},
    }
    components = {
        "tok2vec": {"factory": "stackprop_tagger", "model": ENCODER},
        "stackprop_parser": parser,
    }
    return [write_config(tmp_path / "listening.cfg", components), *PATHS]


def test_every_entry_point_resolves():
    points = distribution("spacy-stackprop").entry_points
    registered = [p for p in points if p.group.startswith(("spacy_", "thinc_"))]
    assert len(registered) > 5
    spacy.blank("xx")
    for point in registered:
        assert registry.get(point.group.partition("_")[2], point.name) is point.load()


def test_train_evaluate_and_package(config, tmp_path):
    spacy_cli("train", *config, *BRIEFLY, "--output", tmp_path)
    best, gold = tmp_path / "model-best", tmp_path / "dev.spacy"
    examples = read_examples(spacy.blank("en").vocab, DEV)
    DocBin(docs=[example.reference for example in examples]).to_disk(gold)
    spacy_cli("evaluate", best, gold, "--output", tmp_path / "scores.json")
    scores = srsly.read_json(tmp_path / "scores.json")
    assert scores["pos_acc"] > 0.3 and scores["dep_uas"] > 0.2
    spacy_cli("package", best, tmp_path, "--build", "none")
    meta = srsly.read_json(tmp_path / "en_pipeline-0.0.0" / "meta.json")
    assert meta["requirements"][0].startswith("spacy-stackprop")


def test_debug_config(config):
    assert "Config is valid" in spacy_cli("debug", "config", *config)


def test_debug_model(config):
    for name in load_config(config[0])["nlp"]["pipeline"]:
        output = spacy_cli("debug", "model", config[0], name, *config[1:], "-P3")
        assert "looks good" in output


def test_init_labels_then_a_streamed_corpus(tmp_path):
    spacy_cli("init", "labels", DEFAULT, tmp_path, *PATHS)
    labels = srsly.read_json(tmp_path / "stackprop_parser.json")
    assert "nsubj" in labels["dep"] and "NOUN" in labels["pos"]
    nlp = spacy.blank("en")
    parser = nlp.add_pipe("stackprop_parser")
    nlp.config["initialize"]["components"]["stackprop_parser"] = {
        "labels": {
            "@readers": "spacy.read_labels.v1",
            "path": str(tmp_path / "stackprop_parser.json"),
        }
    }
    nlp.initialize()
    assert parser.label_data == labels


def test_assemble(saved, trained, tmp_path):
    config = write_config(
        tmp_path / "c.cfg", {"stackprop_parser": {"source": str(saved)}}
    )
    spacy_cli("assemble", config, tmp_path / "out")
    text = paragraphs(1)[0]
    assert analysis(spacy.load(tmp_path / "out")(text)) == analysis(trained(text))


def test_a_frozen_annotating_tagger_feeds_a_new_parser(tmp_path):
    tagger = {"tagger": {"factory": "stackprop_tagger", "model": ENCODER}}
    config = write_config(tmp_path / "first.cfg", tagger)
    spacy_cli("train", config, *PATHS, *BRIEFLY, "-o", tmp_path / "first")
    components = {
        "tagger": {"source": str(tmp_path / "first" / "model-best")},
        "parser": {"factory": "stackprop_parser", "model": {"tok2vec": LISTENER}},
    }
    lists = {"frozen_components": ["tagger"], "annotating_components": ["tagger"]}
    config = write_config(tmp_path / "second.cfg", components, **lists)
    spacy_cli("train", config, *PATHS, *BRIEFLY, "-o", tmp_path / "second")
    first, second = (
        spacy.load(tmp_path / n / "model-best") for n in ("first", "second")
    )
    docs = [first.make_doc("The dog slept.")]
    before, after = (
        n.get_pipe("tagger").model.predict(docs)[0] for n in (first, second)
    )
    assert (before == after).all() and second.meta["performance"]["dep_uas"] > 0.2


def recipes(stock):
    page = (ROOT / "docs/components.md").read_text(encoding="utf-8")
    for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        if "en_core_web_sm" in code:
            exec(code.replace('"en_core_web_sm"', repr(str(stock))), names := {})
            yield names["nlp"]


def crosses(doc):
    return any(token.is_sent_start and token.ent_iob_ == "I" for token in doc)


def test_the_recipes_for_a_stock_pipeline():
    stock = setting("STACKPROP_SPACY_MODEL")
    original, (beside, instead) = spacy.load(stock), recipes(stock)
    texts = ["Apple has been trying to buy firms in London.", *paragraphs(20)]

    def kept(doc):
        return [
            (t.lemma_, t.tag_, t.pos_, str(t.morph), t.ent_iob_, t.ent_type_)
            for t in doc
        ]

    for nlp in beside, instead:
        for text, doc in zip(texts, nlp.pipe(texts, n_process=2), strict=True):
            assert nlp is instead or kept(doc) == kept(original(text))
            assert is_universal(token.dep_ for token in doc) and not crosses(doc)
            assert [c.text for c in doc.noun_chunks] == [
                doc[a:b].text for a, b, _ in noun_chunks(doc)
            ]
        assert [entity.text for entity in nlp(texts[0]).ents] == ["Apple", "London"]


def test_no_sentence_starts_inside_an_entity(trained):
    doc = trained.make_doc("We left. They came.")
    assert len(list(trained(doc.copy()).sents)) == 2
    doc.ents = [Span(doc, 1, 4, "TITLE")]
    assert not crosses(trained(doc))


def test_noun_chunks_in_a_blank_vocabulary():
    nlp = spacy_stackprop.load("en")
    docs = list(nlp.pipe([*paragraphs(20), "In the house", "My dog's bone"]))
    back = (
        DocBin()
        .from_bytes(DocBin(docs=docs).to_bytes())
        .get_docs(spacy.blank("en").vocab)
    )
    for doc, copy in zip(docs, back, strict=True):
        assert [c.text for c in copy.noun_chunks] == [c.text for c in doc.noun_chunks]


def test_spacys_own_noun_chunks_are_as_they_were():
    nlp = spacy.load(setting("STACKPROP_SPACY_MODEL"))
    for doc in nlp.pipe([*sample_texts(TRAIN), "John's dog", "Cats and dogs"]):
        assert [(c.start, c.end) for c in doc.noun_chunks] == [
            c[:2] for c in english_chunks(doc)
        ]
    assert b"stackprop" not in pickle.dumps(spacy.blank("en").vocab)


@pytest.mark.parametrize("posix", [True, False], ids=["Linux", "Windows"])
def test_the_projects_steps_as_weasel_splits_them(posix, tmp_path):
    shutil.copy(ROOT / "project.yml", tmp_path)
    shutil.copytree(SAMPLE, tmp_path / "my treebank")
    project = load_project_config(tmp_path, overrides={"vars.treebank": "my treebank"})
    for step in project["commands"][:3]:
        _, _, module, *arguments = shlex.split(step["script"][0], posix=posix)
        run(module, *arguments, cwd=tmp_path, check=True)
    assert (tmp_path / "corpus/config.cfg").exists()


def tree(vocab, text):
    """A Doc from words written as form/UPOS/head/label."""
    words, pos, heads, deps = zip(
        *(word.split("/") for word in text.split()), strict=True
    )
    heads = [int(head) for head in heads]
    return Doc(vocab, words=list(words), pos=list(pos), heads=heads, deps=list(deps))


@pytest.mark.parametrize(
    "text, chunks",
    [
        (
            "The/DET/2/det old/ADJ/2/amod dog/NOUN/3/nsubj gave/VERB/3/ROOT "
            "her/PRON/3/iobj bones/NOUN/3/obj of/ADP/8/case the/DET/8/det "
            "cow/NOUN/5/nmod and/CCONJ/10/cc fish/NOUN/5/conj",
            ["The old dog", "her", "bones", "the cow", "fish"],
        ),
        (
            "Mary/PROPN/6/nsubj Lee/PROPN/0/flat is/AUX/6/cop my/PRON/4/nmod:poss "
            "son/NOUN/6/nmod:poss 's/PART/4/case teacher/NOUN/6/ROOT ./PUNCT/6/punct",
            ["Mary Lee", "my son 's teacher"],
        ),
        (
            "em/ADP/2/case a/DET/2/det casa/NOUN/2/ROOT branca/ADJ/2/amod "
            "de/ADP/5/case Lisboa/PROPN/2/nmod",
            ["a casa branca", "Lisboa"],
        ),
    ],
)
def test_noun_chunks(trained, text, chunks):
    doc = tree(trained.vocab, text)
    assert [chunk.text for chunk in doc.noun_chunks] == chunks
    assert [chunk.text for chunk in doc[:].noun_chunks] == chunks


def test_noun_chunks_come_with_the_pipeline(saved, trained):
    sourced = spacy.blank("xx")
    sourced.add_pipe("stackprop_parser", source=trained)
    text = "The city council approved a plan for a new bridge on Tuesday."
    chunks = ["The city council", "a plan", "a new bridge", "Tuesday"]
    for doc in sourced(text), *spacy.load(saved).pipe([text], n_process=2):
        assert [chunk.text for chunk in doc.noun_chunks] == chunks


def test_other_label_schemes_keep_their_own_noun_chunks():
    assert is_universal(["ROOT", "nsubj:pass", "obj", "case"])
    assert not is_universal(["ROOT", "nsubj", "dobj", "prep", "pobj", "attr"])


def test_dependency_matcher_and_displacy(trained):
    doc = trained("The city council approved a plan for a new bridge on Tuesday.")
    matcher = DependencyMatcher(trained.vocab)
    verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"POS": "VERB"}}
    date = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "date"}
    matcher.add("when", [[verb, date | {"RIGHT_ATTRS": {"DEP": "obl"}}]])
    assert [[doc[i].text for i in ids] for _, ids in matcher(doc)] == [
        ["approved", "Tuesday"]
    ]
    arcs = displacy.parse_deps(doc)["arcs"]
    assert {"start": 2, "end": 3, "label": "nsubj", "dir": "left"} in arcs
