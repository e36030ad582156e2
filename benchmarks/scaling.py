"""Time and working memory on one long Doc, at two lengths."""

import argparse
import time
import tracemalloc
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from spacy_stackprop.formats.conllu import read_file
from spacy_stackprop.formats.tables import markdown

from .process import require_one_thread


def cases(nlp: Language, text: list[str]) -> Iterator[tuple[str, Callable[[], Doc]]]:
    def doc(
        words: list[str], starts: list[bool | None] | None = None
    ) -> Callable[[], Doc]:
        return lambda: Doc(nlp.vocab, words=words, sent_starts=starts)

    for size in 100_000, 1_000_000:
        yield "running text", doc(list(islice(cycle(text), size)))
    for size in 10_000, 100_000:
        starts: list[bool | None] = [True, *[False] * (size - 1)]
        yield "no sentence end", doc(list(islice(cycle(text), size)), starts)
    for size in 20_000, 200_000:
        yield "all words new", doc([f"w{size + number}" for number in range(size)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("file", type=Path, help="CoNLL-U, for its words")
    arguments = parser.parse_args()
    require_one_thread()
    nlp = spacy.load(arguments.model)
    nlp("Warm up.")
    text = [word.form for s in read_file(arguments.file) for word in s.words]
    rows = []
    for name, make in cases(nlp, text):
        doc, start = make(), time.perf_counter()
        rate = len(nlp(doc)) / (time.perf_counter() - start)
        doc = make()
        tracemalloc.start()
        nlp(doc)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        rows.append([name, len(doc), round(rate), round(peak / 1e6)])
    print(markdown(["Doc", "Words", "Words/s", "Working MB"], rows))


if __name__ == "__main__":
    main()
