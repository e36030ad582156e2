"""Words a second on one core, beside spaCy, UDPipe and another version of ours."""

import argparse
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import batched
from pathlib import Path

import srsly

from spacy_stackprop.formats.conllu import read_file
from spacy_stackprop.formats.tables import markdown

from .process import describe_cpu, require_one_core, require_one_thread
from .turns import Contender, Worker, take_turns

_PARAGRAPH, _TURN = 10, 500  # sentences
# spaCy and UDPipe take one turn in this many.
_SLOW = 4
TITLES = {
    "raw": "`nlp.pipe`, raw text",
    "tokenised": "`nlp.pipe`, tokenised Docs",
    "singly": "`nlp(text)`, a sentence a call",
}
RAW = TITLES["raw"]
_BASELINE = "{}, baseline"

# Each sentence's text, and its words.
type Sentences = dict[str, list[str]]


def read_sentences(paths: Iterable[Path], words: int) -> Sentences:
    """Each distinct text and its words, until there are this many."""
    found: Sentences = {}
    for sentence in (sentence for path in paths for sentence in read_file(path)):
        if sentence.text not in found and words > 0:
            found[sentence.text] = [word.form for word in sentence.words]
            words -= len(sentence.lines)
    if words > 0:
        raise ValueError(f"The files are {words:,} words short.")
    return found


def joined(lines: list[str], gap: str = " ") -> list[str]:
    starts = range(0, len(lines), _PARAGRAPH)
    return [gap.join(lines[start : start + _PARAGRAPH]) for start in starts]


def _texts(task: str, sentences: Sentences) -> list[str]:
    return list(sentences) if task == "singly" else joined(list(sentences))


def _run(worker: Worker, task: str, sentences: Sentences) -> float:
    options = {} if task == "raw" else {task: True}
    return worker.run(_texts(task, sentences), **options).cpu


def on_udpipe(path: Path, task: str) -> Contender[Sentences]:
    from . import udpipe

    parse: Callable[[str], object]

    def load() -> None:
        nonlocal parse
        parse = udpipe.load(path, task == "tokenised")

    def run(sentences: Sentences) -> float:
        texts = _texts(task, sentences)
        if task == "tokenised":
            texts = joined(list(map(" ".join, sentences.values())), "\n")
        start = time.process_time()
        for text in texts:
            parse(text)
        return time.process_time() - start

    return Contender(load, run, _SLOW)


def _named(entry: str) -> tuple[str, str]:
    name, _, model = entry.partition("=")
    return name, model or name


def _pipelines(
    arguments: argparse.Namespace,
) -> Iterator[tuple[str, Path | None, str, bool]]:
    """Each one's name, its Python if that is another, its model, and whether lemmas."""
    baselines = dict(arguments.baseline_models)
    for name, model in arguments.models:
        if name in baselines:
            yield _BASELINE.format(name), arguments.baseline, baselines[name], False
        yield name, None, model, False
        if name in arguments.lemmas:
            yield f"{name}, with lemmas", None, model, True


def _measure(
    arguments: argparse.Namespace, sentences: Sentences
) -> Iterator[tuple[str, dict[str, float]]]:
    """Each task's title, and each contender's words a second."""
    turns = list(map(dict, batched(sentences.items(), _TURN, strict=False)))
    words = [sum(map(len, turn.values())) for turn in turns]
    with ExitStack() as stack:
        stock = stack.enter_context(Worker())
        loaders = {"spaCy": (stock, partial(stock.load_stock, arguments.spacy), _SLOW)}
        for name, python, model, lemmas in _pipelines(arguments):
            worker = stack.enter_context(Worker(python))
            loaders[name] = worker, partial(worker.load, model, lemmas=lemmas), 1
        for task in arguments.tasks:
            contenders = {
                name: Contender[Sentences](load, partial(_run, worker, task), every)
                for name, (worker, load, every) in loaders.items()
            }
            if arguments.udpipe:
                contenders["UDPipe 1"] = on_udpipe(arguments.udpipe, task)
            seconds = take_turns(contenders, turns, arguments.rounds)
            rates = {
                name: sum(words[turn] for turn in own) / sum(own.values())
                for name, own in seconds.items()
            }
            yield TITLES[task], rates


def _cell(name: str, rates: dict[str, float]) -> str:
    multiples = f"{rates[name] / rates['spaCy']:.1f}x"
    if baseline := rates.get(_BASELINE.format(name)):
        multiples += f", {rates[name] / baseline:.2f}x the baseline"
    return f"{rates[name]:,.0f} ({multiples})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="CoNLL-U, for its texts")
    add_models = partial(
        parser.add_argument, nargs="+", type=_named, metavar="NAME=MODEL"
    )
    add_models("--models", required=True)
    parser.add_argument(
        "--lemmas", nargs="*", default=[], help="names to time with them too"
    )
    parser.add_argument(
        "--baseline", type=Path, metavar="PYTHON", help="one that has another version"
    )
    add_models("--baseline-models", default=[], help="its own, by the same names")
    parser.add_argument("--spacy", default="en_core_web_sm", help="its name or folder")
    parser.add_argument("--udpipe", type=Path, help="a model from benchmarks.udpipe")
    parser.add_argument("--tasks", nargs="+", choices=TITLES, default=list(TITLES))
    parser.add_argument("--words", type=int, default=200_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--json", type=Path, help="where to keep the rates")
    arguments = parser.parse_args()
    if bool(arguments.baseline) != bool(arguments.baseline_models):
        parser.error("--baseline and --baseline-models go together")
    if dict(arguments.baseline_models).keys() - dict(arguments.models).keys():
        parser.error("each name in --baseline-models must be in --models too")
    require_one_thread()
    require_one_core()
    sentences = read_sentences(arguments.files, arguments.words)
    rates = dict(_measure(arguments, sentences))
    rows = (
        [name, *(_cell(name, own) for own in rates.values())]
        for name in next(iter(rates.values()))
    )
    words = sum(map(len, sentences.values()))
    print(describe_cpu(), end="\n\n")
    print(markdown([f"Words/s on {words:,} words", *rates], rows))
    if arguments.json:
        srsly.write_json(arguments.json, rates)


if __name__ == "__main__":
    main()
