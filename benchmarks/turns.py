"""Pipelines in processes of their own, which take turns, as a CPU's speed drifts."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from spacy_stackprop.pipeline import models
from spacy_stackprop.storage.digests import PACKAGE


class Seconds(NamedTuple):
    cpu: float
    clock: float


class Worker:
    """Another `python` than ours brings its own version of the package."""

    def __init__(self, python: Path | None = None) -> None:
        path = "" if python else str(PACKAGE.parent)
        self._process = subprocess.Popen(
            [python or sys.executable, "-P", Path(__file__).with_name("worker.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": path},
            text=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()

    def load_stock(self, model: str) -> None:
        self._ask(model=model, enable=["tok2vec", "tagger", "parser"])

    def load(self, model: str, **settings: object) -> None:
        """With these settings for its parser."""
        self._ask(
            model=model if model in models.LANGUAGES else str(models.locate(model)),
            config={"components": {"stackprop_parser": settings}},
        )

    def run(self, texts: Sequence[str], **options: object) -> Seconds:
        return Seconds(*self._ask(texts=texts, **options))

    def _ask(self, **request: object) -> Any:
        assert self._process.stdin and self._process.stdout
        print(json.dumps(request), file=self._process.stdin, flush=True)
        if not (reply := self._process.stdout.readline()):
            raise OSError("A worker has failed, with the error above.")
        return json.loads(reply)


class Contender[Turn](NamedTuple):
    load: Callable[[], object]
    run: Callable[[Turn], float]
    # A slow one takes only every so many turns.
    every: int = 1


def take_turns[Turn](
    contenders: Mapping[str, Contender[Turn]], turns: Sequence[Turn], rounds: int
) -> dict[str, dict[int, float]]:
    """Each one's least seconds for each of its turns. A round starts by loading all."""
    least: dict[str, dict[int, float]] = {name: {} for name in contenders}
    for _ in range(rounds):
        for contender in contenders.values():
            contender.load()
        for number, turn in enumerate(turns):
            for name, contender in contenders.items():
                if number % contender.every == 0:
                    seconds = contender.run(turn)
                    least[name][number] = min(seconds, least[name].get(number, seconds))
    return least
