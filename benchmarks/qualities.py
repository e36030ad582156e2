"""What recasing costs a model in LAS, and how well its confidence is calibrated."""

import argparse
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from spacy_stackprop.data.options import Options
from spacy_stackprop.evaluation import gold_words, raw_text
from spacy_stackprop.evaluation.scores import Pairing
from spacy_stackprop.formats.conllu import read_file
from spacy_stackprop.formats.tables import markdown
from spacy_stackprop.pipeline import models

_BINS = 15
_CASES: dict[str, Callable[[str], str]] = {
    "as written": str,
    "small letters": str.lower,
    "capitals": str.upper,
}


def recased(gold: Path, recase: Callable[[str], str]) -> str:
    return "".join(
        str(replace(s, rows=[row._replace(form=recase(row.form)) for row in s.rows]))
        for s in read_file(gold)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("gold", type=Path, help="CoNLL-U")
    arguments = parser.parse_args()
    nlp, rows = models.open_model(arguments.model), []
    with tempfile.TemporaryDirectory() as scratch:
        for name, recase in _CASES.items():
            path = Path(scratch, "gold.conllu")
            path.write_text(recased(arguments.gold, recase), encoding="utf-8")
            ways = gold_words, raw_text
            rows.append([name, *(w.assess(w.predict(nlp, path))["LAS"] for w in ways)])
    print(markdown(["Text", "LAS on gold words", "LAS from raw text"], rows))

    models.set_options(nlp, Options(confidence=True))
    pairing = Pairing.of(gold_words.predict(nlp, arguments.gold))
    right = pairing.arcs().labelled
    sure = pairing.predicted.confidence
    assert sure is not None
    gaps = np.bincount((sure * _BINS).astype(int), sure - right)
    print(f"Expected calibration error: {abs(gaps).sum() / len(sure):.4f}")
    print(f"LAS of the surer half: {100 * right[sure >= np.median(sure)].mean():.2f}")


if __name__ == "__main__":
    main()
