"""Trains the small models in this folder. Run it from `tests`: python -m models.make"""

import shutil
import tempfile
from pathlib import Path

from helpers import build, contracting, fit, trained_pipeline

from spacy_stackprop.training.shrinking import shrink_model
from spacy_stackprop.treebank.examples import read_examples

with tempfile.TemporaryDirectory() as scratch:
    (treebank := Path(scratch, "pt.conllu")).write_text(contracting(), encoding="utf-8")
    portuguese = build(learned=True)
    fit(portuguese, read_examples(portuguese.vocab, treebank), epochs=40)
    for name, nlp in (
        ("english", trained_pipeline("embedded")),
        ("portuguese", portuguese),
    ):
        nlp.to_disk(whole := Path(scratch, name))
        shrink_model(str(whole), small := Path(scratch, f"small-{name}"))
        ours = shutil.ignore_patterns(".*")
        shutil.copytree(
            small, Path(__file__).parent / name, ignore=ours, dirs_exist_ok=True
        )
