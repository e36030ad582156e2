"""What works, and what is said, in a plain install.

spaCy imports torch wherever it is installed, so these hide it. CI also has a real one.
"""

import pytest
from helpers import ROOT, SAMPLE, TEST, run_python, sentences

PLAIN = """
import sys
for name in "torch", "scipy", "build", "spacy_transformers", "distributed":
    sys.modules[name] = None
import catalogue
points = catalogue.AVAILABLE_ENTRY_POINTS
kept = (point for point in points if not point.value.startswith("spacy_transformers"))
catalogue.AVAILABLE_ENTRY_POINTS = type(points)(kept)
import spacy, spacy_stackprop
"""
ADVICE = 'To install it: pip install "spacy-stackprop[train]"'

USING = """
import pickle
on = {"components.stackprop_parser.confidence": True}
nlp = spacy_stackprop.load("en", config=on)
copy = spacy.blank("en").from_config(nlp.config).from_bytes(nlp.to_bytes())
print(spacy_stackprop.to_conllu(pickle.loads(pickle.dumps(copy))("The fox ate.")))
for folder in sys.argv[1:]:
    assert spacy.load(folder)("We left.").has_annotation("DEP")
"""


def test_parsing_and_saving_need_no_torch():
    names = "listener", "separate_tagger", "vectors"
    output = run_python(PLAIN + USING, *(ROOT / "tests/formats/2" / n for n in names))
    assert [w.deprel for w in sentences(output)[0].words] == [
        "det",
        "nsubj",
        "root",
        "punct",
    ]


TRAINING = """
from spacy.training import Example
from thinc.api import Adam
nlp, blank = spacy_stackprop.load("en"), spacy.blank("en")
blank.add_pipe("stackprop_parser")
examples = [Example.from_dict(nlp.make_doc("Go"), {})]
for attempt in (
    lambda: nlp.update(examples),
    lambda: nlp.update(examples, sgd=Adam()),
    nlp.resume_training,
    blank.initialize,
    lambda: spacy_stackprop.train("UD_English-EWT", "out"),
):
    try:
        attempt()
    except ImportError as error:
        print(error)
"""


def test_training_in_python_says_what_to_install(tmp_path):
    lines = run_python(PLAIN + TRAINING, cwd=tmp_path).splitlines()
    assert lines == [f"Training needs torch. {ADVICE}"] * 5
    assert not any(tmp_path.iterdir())


COMMAND = """
from spacy_stackprop.cli import main
try:
    main()
except SystemExit as stop:
    print(stop.code)
"""


@pytest.mark.parametrize(
    "command, ending",
    [
        (["train", SAMPLE, "out"], ADVICE),
        (["package", "model", "out"], ADVICE),
        (["convert", SAMPLE, "out"], "0"),
        (["shrink", ROOT / "tests/models/english", "out"], "0"),
        (["evaluate", "en", TEST, "--raw", "--report", "page.html"], "0"),
    ],
)
def test_commands(command, ending, tmp_path):
    output = run_python(PLAIN + COMMAND, *command, cwd=tmp_path)
    assert output.splitlines()[-1].endswith(ending) and "Traceback" not in output
    assert ending != "0" or output.endswith("\n0\n")
