"""One self-contained page on a pipeline's scores and mistakes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from ..formats.conllu import Sentence
from ..formats.pictures import draw
from .breakdown import WRONG, Breakdown

_TEMPLATE = Path(__file__).with_name("report.html")
_CURVES = "UPOS", "UAS", "LAS"


def render(
    breakdown: Breakdown,
    scores: Mapping[str, float | None],
    meta: Mapping[str, Any],
    gold_name: str,
    raw: bool,
) -> str:
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(_TEMPLATE.read_text(encoding="utf-8")).render(
        model=f"{meta['lang']}_{meta['name']}",
        gold=gold_name,
        raw=raw,
        scores=scores,
        breakdown=breakdown,
        curve=_chart(meta.get("learning_curve") or []),
        draw=_draw,
    )


def _draw(sentence: Sentence) -> Markup:
    return Markup(draw(sentence, [row.misc == WRONG for row in sentence.rows]))


def _chart(points: Sequence[Mapping[str, Any]]) -> dict[str, Any] | None:
    """Each line's points, with both axes running from 0 to 1."""
    lines = {
        name: [(p["step"], p[name]) for p in points if p.get(name) is not None]
        for name in _CURVES
    }
    values = [value for line in lines.values() for _, value in line]
    if not values:
        return None
    low, steps = min(int(min(values)) // 5 * 5, 95), points[-1]["step"]
    tick = 5 if low >= 60 else 10
    return {
        "steps": steps,
        "ticks": [(n, (n - low) / (100 - low)) for n in range(100, low - 1, -tick)],
        "lines": {
            name: [(s / steps, (v - low) / (100 - low), s, v) for s, v in line]
            for name, line in lines.items()
            if line
        },
    }
