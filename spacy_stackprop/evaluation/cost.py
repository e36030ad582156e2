"""What pipelines cost: their parameters and their speed."""

import gc
import statistics
import time
from collections.abc import Callable, Iterable, Mapping

from spacy.language import Language
from spacy.tokens import Doc

from ..layers.shim import shims_in
from ..pipeline.base import whole_models

# Sets up a run of a pipeline, and gives the Docs as they are parsed.
Task = Callable[[Language], Iterable[Doc]]


def count_parameters(nlp: Language) -> int:
    """Those that tag and parse new text, so not the segmenter's."""
    total = 0
    for _, _, model in whole_models(nlp):
        shims = [shim for shim in shims_in(model) if shim.name != "segmenter"]
        total += sum(shim.network.count_parameters() for shim in shims)
        for node in model.walk():
            names = filter(node.has_param, node.param_names)
            total += sum(node.get_param(name).size for name in names)
    return total


def words_per_second(
    loaders: Mapping[str, Callable[[], Language]], task: Task, rounds: int = 3
) -> dict[str, float]:
    """Each pipeline's median over rounds that take turns, each from empty caches."""
    rates: dict[str, list[float]] = {name: [] for name in loaders}
    for _ in range(rounds):
        for name, load in loaders.items():
            nlp = load()
            nlp("Warm up.")  # compiled code loads at the first parse
            docs = task(nlp)
            gc.collect()
            start = time.perf_counter()
            words = sum(map(len, docs))
            rates[name].append(words / (time.perf_counter() - start))
    return {name: statistics.median(values) for name, values in rates.items()}
