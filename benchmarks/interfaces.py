"""The time and memory of the other ways in, and the time to a first parse."""

import argparse
import math
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spacy_stackprop.formats.tables import markdown
from spacy_stackprop.pipeline import models

from .process import Cost, describe_cpu, require_one_thread, run_module, run_python
from .speed import joined
from .turns import Worker

_PARTS = "starts", "commands", "calls"
_TWEET = 140  # characters
_FIRST_PARSE = 'import spacy, sys; spacy.load(sys.argv[1])("I don\'t like it.")'


def starts(model: str, stock: str, scratch: Path) -> Iterator[list[object]]:
    def first_parse(name: str) -> list[object]:
        return _medians([run_python("-c", _FIRST_PARSE, name) for _ in range(5)])

    # A child's peak is at least this process's, which is above that of spaCy's model.
    yield ["spaCy's model", first_parse(stock)[0], None]
    yield ["ours", *first_parse(model)]
    folders = (str(scratch / f"compiled-{number}") for number in range(3))
    costs = [run_python("-c", _FIRST_PARSE, model, NUMBA_CACHE_DIR=f) for f in folders]
    yield ["ours, with nothing compiled yet", *_medians(costs)]


def _medians(costs: list[Cost]) -> list[object]:
    peak = statistics.median(cost.peak_gigabytes for cost in costs)
    return [statistics.median(cost.seconds for cost in costs), round(1000 * peak)]


def commands(model: str, lines: list[str], scratch: Path) -> Iterator[list[object]]:
    def parse(title: str, source: Path, *options: object) -> list[Any]:
        output = scratch / f"{source.name}.conllu"
        cost = run_module(
            "spacy_stackprop", "parse", "-m", model, source, "-o", output, *options
        )
        with output.open("rb") as rows:
            words = sum(line.partition(b"\t")[0].isdigit() for line in rows)
        return row(title, words, cost)

    def row(title: str, words: int, cost: Cost) -> list[Any]:
        rate = round(words / cost.seconds)
        return [title, words, cost.seconds, rate, round(1000 * cost.peak_gigabytes)]

    small, large = scratch / "small", scratch / "large"
    for path, part in (small, lines[::10]), (large, lines):
        path.write_text("\n\n".join(joined(part)), encoding="utf-8")
    yield (first := parse("`parse`, text", small))
    yield parse("`parse`, ten times the text", large)
    yield parse("the same with `--n-process 2`", large, "--n-process", 2)
    yield parse("`parse`, CoNLL-U", parsed := scratch / "small.conllu")
    for title, arguments in {
        "`convert`": ("convert", parsed, scratch / "corpus"),
        "`evaluate`": ("evaluate", model, parsed),
        "`evaluate --raw`": ("evaluate", model, parsed, "--raw"),
    }.items():
        yield row(title, first[1], run_module("spacy_stackprop", *arguments))


def calls(model: str, lines: list[str], rounds: int) -> Iterator[list[object]]:
    """By the clock, and each from a newly loaded pipeline."""
    paragraphs, book = joined(lines), [" ".join(lines)]
    short = [line for line in lines if len(line) <= _TWEET]
    # The texts, the parser's settings, and how it is run.
    cases: dict[str, tuple[list[str], dict[str, Any], dict[str, Any]]] = {
        "`nlp.pipe`, paragraphs": (paragraphs, {}, {}),
        "the same with two threads": (paragraphs, {"threads": 2}, {}),
        "the same with `n_process=2`": (
            paragraphs,
            {},
            {"n_process": 2, "batch_size": 100},
        ),
        f"`nlp.pipe`, texts of up to {_TWEET} characters": (short, {}, {}),
        "`nlp(text)`, the same texts": (short, {}, {"singly": True}),
        "`nlp(text)`, one Doc": (book, {}, {"singly": True}),
        "the same Doc with two threads": (book, {"threads": 2}, {"singly": True}),
    }
    seconds = dict.fromkeys(cases, math.inf)
    with Worker() as worker:
        for title, (texts, settings, options) in [*cases.items()] * rounds:
            worker.load(model, **settings)
            seconds[title] = min(seconds[title], worker.run(texts, **options).clock)
    tokenizer = models.open_model(model).tokenizer
    for title, (texts, _, _) in cases.items():
        words = sum(map(len, map(tokenizer, texts)))
        yield [title, words, seconds[title], round(words / seconds[title]), None]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument(
        "text", type=Path, help="a few million words, a sentence a line"
    )
    parser.add_argument("--spacy", default="en_core_web_sm", help="its name or folder")
    parser.add_argument("--parts", nargs="+", choices=_PARTS, default=_PARTS)
    parser.add_argument(
        "--every", type=int, default=10, help="calls take every nth line"
    )
    parser.add_argument("--rounds", type=int, default=3, help="of the calls")
    arguments = parser.parse_args()
    require_one_thread()
    model = str(models.locate(arguments.model))
    lines = arguments.text.read_text(encoding="utf-8").splitlines()
    print(describe_cpu())
    table: list[list[object]] = []
    with tempfile.TemporaryDirectory() as scratch:
        if "starts" in arguments.parts:
            rows = starts(model, arguments.spacy, Path(scratch))
            titles = ["From the shell to a first parse", "Seconds", "Peak MB"]
            print(f"\n{markdown(titles, rows)}")
        if "commands" in arguments.parts:
            table += commands(model, lines, Path(scratch))
    if "calls" in arguments.parts:
        table += calls(model, lines[:: arguments.every], arguments.rounds)
    if table:
        titles = ["Interface", "Words", "Seconds", "Words/s", "Peak MB"]
        print(f"\n{markdown(titles, table)}")


if __name__ == "__main__":
    main()
