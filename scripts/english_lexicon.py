"""Writes the bundled English model's lexicon, from WordNet 3.0 in nltk_data."""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from spacy_stackprop.cli.project import unquoted

_FILES = {"noun": "NOUN", "verb": "VERB", "adj": "ADJ", "adv": "ADV"}
_SENSE_TYPES = *_FILES.values(), "ADJ"


def lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def entries(wordnet: Path) -> Iterator[tuple[str, str, str]]:
    """Each lemma of one word, and each irregular form with its commonest lemma."""
    counts = Counter[tuple[str, str]]()
    for line in lines(wordnet / "cntlist.rev"):
        lemma, _, sense = line.partition("%")
        counts[lemma, _SENSE_TYPES[int(sense[0]) - 1]] += int(line.split()[-1])
    for name, pos in _FILES.items():
        index = lines(wordnet / f"index.{name}")
        # The lines of its licence begin with a space.
        lemmas = {word for line in index if (word := line.partition(" ")[0]).isalpha()}
        yield from ((lemma, lemma, pos) for lemma in sorted(lemmas))
        for form, *own in map(str.split, lines(wordnet / f"{name}.exc")):
            if ranked := sorted((-counts[w, pos], w) for w in own if w in lemmas):
                yield ranked[0][1], form, pos


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "nltk_data", type=unquoted, help="its folder, with corpora unzipped"
    )
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    if not (wordnet := Path(arguments.nltk_data, "corpora", "wordnet")).is_dir():
        parser.error(f"There is no {wordnet}.")
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    rows = ("\t".join(entry) + "\n" for entry in entries(wordnet))
    arguments.output.write_text("".join(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
