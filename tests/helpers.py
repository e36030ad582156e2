"""Small pipelines and data that several test files use."""

import os
import random
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import spacy
import torch
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import fix_random_seed

from spacy_stackprop.data.batch import Batch
from spacy_stackprop.data.strings import StringTable
from spacy_stackprop.formats.conllu import read
from spacy_stackprop.registry import create_soap
from spacy_stackprop.training import checkpoint
from spacy_stackprop.training.batchers import batch_by_length
from spacy_stackprop.training.config import load_config
from spacy_stackprop.treebank.examples import read_examples

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "assets" / "UD_English-Sample"
TRAIN, DEV, TEST = (
    SAMPLE / f"en_sample-ud-{s}.conllu" for s in ("train", "dev", "test")
)

# A stopped run, with its corpus, and a folder of parses, as version 0.2.0 left them.
RELEASED = ROOT / "tests" / "released_folders"
TOKENIZER = {"@tokenizers": "stackprop.Tokenizer.v1"}
ENCODER = {"width": 64, "embed_width": 32, "depth": 2}
LISTENER = {"@architectures": "spacy.Tok2VecListener.v1", "width": 64, "upstream": "*"}
STOCK = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "width": 64,
    "depth": 2,
    "embed_size": 500,
    "window_size": 1,
    "maxout_pieces": 2,
    "subword_features": True,
    "pretrained_vectors": None,
}
# The same small model, as settings on the command line.
SMALL = [
    part
    for name, value in ENCODER.items()
    for part in (f"--components.stackprop_parser.model.tok2vec.{name}", str(value))
]
BRIEFLY = [*SMALL, "--training.max_steps", 12, "--training.eval_frequency", 4]


def shrink(section, settings):
    """Change these settings wherever they are in a config."""
    for key, value in section.items():
        if isinstance(value, dict):
            shrink(value, settings)
        elif value is not None:
            section[key] = settings.get(key, value)


def build(kind="embedded", learned=False, **settings):
    """An arrangement of the default model, or one of the papers' configs, but small."""
    fix_random_seed(0)
    if kind not in ("embedded", "listening", "stock"):
        config = load_config(kind)
        shrink(config["components"], {"width": 64, "hidden_width": 64, **settings})
        return spacy.util.load_model_from_config(config, auto_fill=True)
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": TOKENIZER}} if learned else {})
    if kind == "listening":
        nlp.add_pipe("stackprop_tagger", config={"model": ENCODER})
        model = {"tok2vec": LISTENER, "tagger": None}
    else:
        model = {"tok2vec": {"embedded": ENCODER, "stock": STOCK}[kind]}
    nlp.add_pipe("stackprop_parser", config={"model": model})
    return nlp


def fit(nlp, examples=None, epochs=15, *, initialize=True, optimizer=None, drop=0.0):
    examples = examples or read_examples(nlp.vocab, TRAIN)
    fix_random_seed(0)
    if initialize:
        nlp.initialize(lambda: examples)
    optimizer = optimizer or create_soap(0.005)
    for _ in range(epochs):
        for batch in batch_by_length(examples, 300):
            nlp.update(batch, sgd=optimizer, drop=drop)
    return nlp


def untrained_tokenizer():
    return spacy.blank("xx", config={"nlp": {"tokenizer": TOKENIZER}})


def cut(nlp, text):
    return [token.text for token in nlp.make_doc(text)]


def prose():
    """Paragraphs with three made-up abbreviations."""
    rng = random.Random(0)
    frames = [
        *["We saw the {}.", "The dog and the cat that we saw left the {}."] * 3,
        "We saw that the dog left the cat, and we left the {}.",
        *(
            "We met Wdm. Olsen by the {}.",
            "We saw a {}, usw.",
            "The {} (vgl. 4) left the cat.",
        ),
    ]
    return "\n\n".join(
        " ".join(f.format(rng.choice(["dog", "cat"])) for f in rng.choices(frames, k=5))
        for _ in range(60)
    )


def example(nlp, text, **annotation):
    return Example.from_dict(Doc(nlp.vocab, words=text.split()), annotation)


def analysis(doc):
    return [
        (t.text, t.pos_, t.tag_, str(t.morph), t.head.i, t.dep_, t.is_sent_start)
        for t in doc
    ]


def sample_texts(path=TEST):
    lines = path.read_text(encoding="utf-8").splitlines()
    return [
        line.removeprefix("# text = ") for line in lines if line.startswith("# text")
    ]


def paragraphs(count, seed=0):
    rng, texts = random.Random(seed), sample_texts()
    return [" ".join(rng.sample(texts, rng.randint(1, 4))) for _ in range(count)]


def setting(name):
    """A path from the environment, without which the test is skipped."""
    if name not in os.environ:
        pytest.skip(f"{name} is not set")
    return Path(os.environ[name])


def real_files(split):
    """That split of each real treebank."""
    paths = list(setting("STACKPROP_TREEBANKS").rglob(f"*-{split}.conllu"))
    assert paths
    return paths


def run(module, *arguments, **options):
    command = [sys.executable, "-m", module, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", **options)


def rows(text):
    """CoNLL-U from lines with spaces between the fields, padded to ten."""
    lines = []
    for line in text.strip().splitlines():
        line = line.strip()
        fields = line.split()
        is_row = fields and not line.startswith("#")
        lines.append("\t".join(fields + ["_"] * (10 - len(fields))) if is_row else line)
    return "\n".join(lines) + "\n\n"


def sentences(output):
    return list(read(output.split("\n"), "output"))


def validate(output, folder, level=2):
    """Checks CoNLL-U with the UD validator, and returns its file."""
    (path := folder / "checked.conllu").write_bytes(output.encode())
    result = run("udtools.cli", "--lang", "ud", "--level", level, path)
    assert "PASSED" in result.stdout + result.stderr, result.stdout + result.stderr
    return path


def contracting(count=60):
    """CoNLL-U in Portuguese, with each kind of multiword token."""
    rng, blocks = random.Random(0), []
    for number in range(count):
        stem = rng.choice(["fal", "cant", "jant", "toc", "dan", "mor"])
        noun = rng.choice(["rio", "mar", "campo", "porto"])
        token, first, second, noun = rng.choice(
            [
                ("do", "de", "o", noun),
                ("pelo", "por", "o", noun),
                ("à", "a", "a", "praia"),
            ]
        )
        lines = f"""
            # sent_id = {number}
            # text = {stem.title()}a-se {token} {noun}.
            1-2 {stem.title()}a-se
            1 {stem.title()}a {stem}ar VERB _ Mood=Ind 0 root
            2 se se PRON _ _ 1 expl
            3-4 {token}
            3 {first} {first} ADP _ _ 5 case
            4 {second} o DET _ Definite=Def 5 det
            5 {noun} {noun} NOUN _ _ 1 obl _ SpaceAfter=No
            6 . . PUNCT _ _ 1 punct
        """
        blocks.append(rows(lines))
    return "".join(blocks)


@cache
def trained_pipeline(kind):
    return fit(build(kind, learned=kind == "embedded"), epochs=25, drop=0.1)


@cache
def saved_pipeline(name):
    """Training rounds differently on each CPU, so exact parses come from these."""
    return spacy.load(ROOT / "tests" / "models" / name)


def run_python(code, *arguments, **options):
    """Returns its output."""
    command = [sys.executable, "-c", code, *map(str, arguments)]
    result = subprocess.run(
        command, capture_output=True, encoding="utf-8", timeout=300, **options
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def contents(folder):
    """Each visible file's bytes."""
    names = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {
        name.as_posix(): (folder / name).read_bytes()
        for name in names
        if not any(part.startswith(".") for part in name.parts)
    }


def batch_of(*texts):
    """With no Doc. The texts have a space after each token."""
    strings, tokens = StringTable(), " ".join(texts).split()
    return Batch(
        strings=strings,
        text_lengths=np.array([len(text.split()) for text in texts]),
        keys=strings.add(tokens),
        is_word=np.ones(len(tokens), bool),
        space_after=np.ones(len(tokens), bool),
        starts=np.zeros(len(tokens), np.int8),
        given={},
    )


def words_of(*sentences):
    return batch_of(*sentences).words_by_text()


def scrambled(module):
    torch.manual_seed(0)
    for name, parameter in module.named_parameters():
        # An embedding's first row, for unknown features, is never trained.
        parameter.data[name.endswith("lexicon.weight") :].normal_(std=0.3)
    return module.eval()


def stop_at_checkpoint(monkeypatch, step):
    """Interrupts training as it is about to write the checkpoint of this step."""
    save = checkpoint.save

    def stopping(path, nlp, optimizer, progress):
        if progress.step >= step:
            raise KeyboardInterrupt
        save(path, nlp, optimizer, progress)

    monkeypatch.setattr(checkpoint, "save", stopping)
