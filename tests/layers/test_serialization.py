"""Saving, copying and running in other processes."""

import gc
import multiprocessing
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
import srsly
from helpers import analysis, build, fit, paragraphs, run_python

from spacy_stackprop.layers.shim import shim_of
from spacy_stackprop.layers.stack import parts_of
from spacy_stackprop.pipeline.models import BUNDLED

TEXTS = paragraphs(12)


def parses(nlp, **options):
    return [analysis(doc) for doc in nlp.pipe(TEXTS, **options)]


def test_disk(any_trained, tmp_path):
    any_trained.to_disk(tmp_path)
    assert parses(spacy.load(tmp_path)) == parses(any_trained)


def test_bytes(any_trained):
    nlp = spacy.blank("en").from_config(any_trained.config)
    assert parses(nlp.from_bytes(any_trained.to_bytes())) == parses(any_trained)


def test_pickle_after_an_update(any_trained):
    assert parses(pickle.loads(pickle.dumps(any_trained))) == parses(any_trained)


def test_an_untrained_pipeline_stays_so(tmp_path):
    build().to_disk(tmp_path)
    with pytest.raises(ValueError, match="untrained"):
        spacy.load(tmp_path)("Hello")


def test_source(trained):
    nlp = spacy.blank("en")
    nlp.add_pipe("stackprop_parser", source=trained)
    assert parses(nlp) == parses(trained)


def test_a_copy_has_its_own_weights_and_optimizer_state():
    model = fit(build(), epochs=0).get_pipe("stackprop_parser").model
    original, copied = (
        shim_of(parts_of(m).heads["parser"]) for m in (model, model.copy())
    )
    assert original.id != copied.id and original.network is not copied.network
    assert original.to_bytes() == copied.to_bytes()


def test_loading_never_unpickles(saved, monkeypatch):
    for name in "load", "loads", "Unpickler":
        monkeypatch.setattr(pickle, name, None)
    monkeypatch.setattr("torch.load", None)
    assert spacy.load(saved).get_pipe("stackprop_parser").labels


def test_a_later_format_is_refused(trained):
    shim = shim_of(
        parts_of(trained.get_pipe("stackprop_parser").model).heads["parser"]
    ).copy()
    message = {"format": 99}
    with pytest.raises(ValueError, match="format version 99"):
        shim.from_bytes(srsly.msgpack_dumps(message))


@pytest.mark.parametrize(
    "setting, value",
    [
        ("parser.hidden_width", 8),
        ("tok2vec.depth", 1),
        ("tok2vec.depth", 3),
        ("tagger.tag_weight", 0.0),
    ],
)
def test_weights_that_do_not_fit_the_config_are_refused(saved, setting, value):
    config = {f"components.stackprop_parser.model.{setting}": value}
    with pytest.raises(ValueError, match="do not fit the config"):
        spacy.load(saved, config=config)


def test_memory_zone(saved, trained):
    nlp = spacy.load(saved, exclude=["vocab"])
    for _ in range(2):
        with nlp.memory_zone():
            assert parses(nlp) == parses(trained)
        gc.collect()
    assert parses(nlp) == parses(trained)


def test_threads(saved, trained):
    nlp = spacy.load(saved)
    with ThreadPoolExecutor(4) as pool:
        assert [analysis(doc) for doc in pool.map(nlp, TEXTS)] == parses(trained)


@pytest.mark.parametrize("method", ["fork", "forkserver"])
def test_other_processes(any_trained, method, monkeypatch):
    if method not in multiprocessing.get_all_start_methods():
        pytest.skip(f"there is no {method} here")
    monkeypatch.setattr(spacy.language, "mp", multiprocessing.get_context(method))
    assert parses(any_trained) == parses(any_trained, n_process=2, batch_size=3)


IN_FORKED_PROCESSES = """
import multiprocessing, sys, spacy, torch
multiprocessing.set_start_method("fork")
torch.set_num_threads(2)
nlp = spacy.load(sys.argv[1])
torch.ones(10**6).sum()
assert len(list(nlp.pipe(["One.", "Two."], n_process=2, batch_size=1))) == 2
print("done")
"""


def test_fork_after_torch_has_started_its_threads(tmp_path):
    fit(build("zhang_weiss", hidden_width=1024), epochs=0).to_disk(tmp_path)
    assert run_python(IN_FORKED_PROCESSES, tmp_path) == "done\n"


IN_SPAWNED_PROCESSES = """
import multiprocessing, sys, spacy
multiprocessing.set_start_method("spawn")
nlp = spacy.load(sys.argv[1])
def results(**options):
    docs = nlp.pipe(sys.argv[2:], batch_size=3, **options)
    return [(doc.to_json(), [c.text for c in doc.noun_chunks]) for doc in docs]
assert results(n_process=2) == results()
print("done")
"""


def test_spawn_with_no_import_of_ours(saved):
    assert run_python(IN_SPAWNED_PROCESSES, saved, *TEXTS) == "done\n"


def test_other_pipelines_do_not_pay_for_numba():
    code = "import spacy, sys; spacy.blank('en'); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("name", ["stackprop_parser/model", "tokenizer"])
@pytest.mark.parametrize("share", [0, 0.3, 0.9])
def test_a_block_of_zeros_in_a_saved_model_is_noticed(saved, name, share, tmp_path):
    for number, model in enumerate([saved, BUNDLED / "en"]):
        path = shutil.copytree(model, tmp_path / str(number)) / name
        start = int(len(data := bytearray(path.read_bytes())) * share)
        data[start : start + 512] = bytes(512)
        path.write_bytes(data)
        with pytest.raises(ValueError, match="damaged"):
            spacy.load(tmp_path / str(number))
