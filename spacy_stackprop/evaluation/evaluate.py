"""A model's scores on a gold file, and the files that tell of them."""

import json
from pathlib import Path
from typing import Any

from ..formats.kinds import Kind, check_output
from ..formats.lines import UTF8
from ..pipeline.models import model_digest, open_model
from ..storage.files import protect, writing
from . import gold_words, raw_text
from .breakdown import Breakdown
from .report import render
from .scores import Pairing


def evaluate_model(
    model: str,
    gold: Path,
    *,
    raw: bool = False,
    gold_tags: bool = False,
    whole_labels: bool = False,
    punctuation: bool = True,
    encoding: str = UTF8,
    gpu_id: int = -1,
    output: Path | None = None,
    report: Path | None = None,
) -> dict[str, Any]:
    """Percentages and counts, with the model, the file and the options."""
    if raw and gold_tags:
        raise ValueError("--gold-tags needs gold words, so leave out --raw.")
    protect([gold], *filter(None, [output, report]))
    if output and report and output.resolve() == report.resolve():
        raise ValueError("The scores and the report need a file each.")
    check_output(output, Kind.json, begins=r'\{\s*"(UPOS|Tokens)"')
    check_output(report, Kind.html)
    nlp, digest = open_model(model, gpu_id), model_digest(model)
    if raw:
        examples = raw_text.predict(nlp, gold, encoding=encoding)
    else:
        examples = gold_words.predict(nlp, gold, gold_tags=gold_tags, encoding=encoding)
    assess = raw_text.assess if raw else gold_words.assess
    scores = assess(examples, whole_labels=whole_labels, punctuation=punctuation)
    options = {
        "--gold-tags": gold_tags,
        "--whole-labels": whole_labels,
        "--no-punctuation": not punctuation,
    }
    used = [name for name, is_used in options.items() if is_used]
    result = scores | {"model": digest, "file": gold.name, "options": used}
    if output is not None:
        with writing(output) as file:
            file.write(f"{json.dumps(result, indent=2)}\n".encode())
    if report is not None:
        breakdown = Breakdown(Pairing.of(examples), whole_labels, punctuation)
        with writing(report) as file:
            file.write(render(breakdown, scores, nlp.meta, gold.name, raw).encode())
    return result
