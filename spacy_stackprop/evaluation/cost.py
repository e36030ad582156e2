"""What pipelines cost: their parameters and their speed."""

import gc
import statistics
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..layers.shim import shims_in
from ..pipeline.base import whole_models
from ..pipeline.models import open_model

# Sets up a run of a pipeline, and gives the Docs as they are parsed.
Task = Callable[[Language], Iterable[Doc]]
# Sets up a round, and gives work that is done as it is iterated over.
Contender = Callable[[], Iterable[Any]]


def count_parameters(nlp: Language) -> int:
    """Those that tag and parse new text, so not the segmenter's."""
    total = 0
    for _, _, model in whole_models(nlp):
        shims = [shim for shim in shims_in(model) if shim.name != "segmenter"]
        total += sum(shim.count_parameters() for shim in shims)
        for node in model.walk():
            names = filter(node.has_param, node.param_names)
            total += sum(node.get_param(name).size for name in names)
    return total


def on_pipeline(load: Callable[[], Language], task: Task) -> Contender:
    """It is loaded anew for each round, so its caches start empty."""

    def prepare() -> Iterable[Doc]:
        nlp = load()
        nlp("Warm up.")  # compiled code loads at the first parse
        return task(nlp)

    return prepare


def take_turns(
    contenders: Mapping[str, Contender], rounds: int = 3
) -> dict[str, float]:
    """Each one's median seconds, over rounds that alternate."""
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, prepare in contenders.items():
            work = prepare()
            gc.collect()
            start = time.perf_counter()
            deque(work, maxlen=0)
            seconds[name].append(time.perf_counter() - start)
    return {name: statistics.median(values) for name, values in seconds.items()}


def measure(
    models: Iterable[str], read: Callable[[Language], Iterable[Doc]]
) -> Iterator[tuple[str, int, int]]:
    """Each model, its parameters, and its words a second on the Docs that are read."""
    contenders = {
        model: on_pipeline(
            partial(open_model, model), lambda nlp: nlp.pipe([*read(nlp)])
        )
        for model in models
    }
    for model, seconds in take_turns(contenders).items():
        words = sum(map(len, read(nlp := open_model(model))))
        yield model, count_parameters(nlp), round(words / seconds)
