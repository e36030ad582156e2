"""Words a second on one core, beside spaCy's tok2vec, tagger and parser."""

import argparse
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from spacy_stackprop.evaluation.cost import Task, words_per_second
from spacy_stackprop.tables import markdown
from spacy_stackprop.treebank.conllu import read_file

from .process import require_one_thread

_PARAGRAPH = 10  # sentences


def read_texts(paths: Iterable[Path]) -> list[str]:
    """The sentences' texts, each once."""
    comments = (c for path in paths for s in read_file(path) for c in s.comments)
    texts = (c.removeprefix("# text = ") for c in comments if c.startswith("# text = "))
    return list(dict.fromkeys(texts))


def tasks(sentences: list[str]) -> dict[str, Task]:
    starts = range(0, len(sentences), _PARAGRAPH)
    paragraphs = [" ".join(sentences[i : i + _PARAGRAPH]) for i in starts]

    def tokenised(nlp: Language) -> Iterable[Doc]:
        return nlp.pipe(list(map(nlp.make_doc, paragraphs)))

    return {
        "`nlp.pipe`, raw text": lambda nlp: nlp.pipe(paragraphs),
        "`nlp.pipe`, tokenised Docs": tokenised,
        "`nlp(text)`, a sentence a call": lambda nlp: map(nlp, sentences[:2000]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="CoNLL-U, for its texts")
    parser.add_argument("--models", nargs="+", required=True)
    parser.add_argument("--spacy", default="en_core_web_sm", help="its name or folder")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    require_one_thread()
    stock = partial(spacy.load, arguments.spacy, enable=["tok2vec", "tagger", "parser"])
    loaders = {"spaCy": stock} | {m: partial(spacy.load, m) for m in arguments.models}
    rows = []
    for name, task in tasks(read_texts(arguments.files)).items():
        theirs, *ours = words_per_second(loaders, task, arguments.rounds).values()
        rows.append(
            [name, round(theirs), *(f"{r:,.0f} ({r / theirs:.1f}x)" for r in ours)]
        )
    print(markdown(["Words/s", *loaders], rows))


if __name__ == "__main__":
    main()
