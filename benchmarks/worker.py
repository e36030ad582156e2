"""Times a pipeline on request, with a line of JSON each way.

It runs in other versions' environments too, so it uses only public names.
"""

import gc
import json
import sys
import time
from collections import deque
from typing import Any

import spacy
from spacy.language import Language

import spacy_stackprop

# Compiled code loads at its first use.
_WARM_UP = "It didn't start, at http://example.com. The dogs slept.\n- one\n- two"


def load(model: str, **options: Any) -> Language:
    nlp = (spacy_stackprop.load if model == "en" else spacy.load)(model, **options)
    nlp.max_length = sys.maxsize
    deque(nlp.pipe([_WARM_UP, _WARM_UP]), maxlen=0)
    nlp(_WARM_UP)
    return nlp


def run(
    nlp: Language,
    texts: list[str],
    *,
    tokenised: bool = False,
    singly: bool = False,
    **options: Any,
) -> tuple[float, float]:
    """Seconds of this process's CPU time, and by the clock."""
    inputs: list[Any] = list(map(nlp.make_doc, texts)) if tokenised else texts
    cpu, clock = time.process_time(), time.perf_counter()
    deque(map(nlp, inputs) if singly else nlp.pipe(inputs, **options), maxlen=0)
    return time.process_time() - cpu, time.perf_counter() - clock


def main() -> None:
    for request in map(json.loads, sys.stdin):
        if "model" in request:
            nlp, reply = load(**request), None
            gc.collect()
        else:
            reply = run(nlp, **request)
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
