"""LAS against words a second on raw text, from the rates that `speed` kept."""

import argparse
from pathlib import Path

import srsly
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from .speed import RAW

_OTHERS = "spaCy", "UDPipe 1"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rates", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--las", nargs="+", required=True, metavar="NAME=LAS")
    arguments = parser.parse_args()
    rates = srsly.read_json(arguments.rates)[RAW]
    scores = dict(entry.split("=") for entry in arguments.las)
    figure = Figure(figsize=(6.5, 3.8), layout="constrained")
    axes = figure.subplots()
    for name, las in scores.items():
        point = rates[name], float(las)
        axes.plot(*point, "o", color="#777" if name in _OTHERS else "#2f6db3")
        axes.annotate(
            name, point, xytext=(0, 7), textcoords="offset points", ha="center"
        )
    for name in rates.keys() & set(_OTHERS) - scores.keys():
        axes.axvline(rates[name], color="#777", linestyle=":")
        place = rates[name], 0.95
        axes.annotate(f" {name}, speed only", place, xycoords=("data", "axes fraction"))
    axes.margins(0.15)
    axes.set_xlim(0)
    axes.set_xlabel("Words a second on raw text, one core")
    axes.set_ylabel("English-EWT test LAS, gold words")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.spines[["top", "right"]].set_visible(False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "stackprop"}):
        figure.savefig(arguments.output, metadata={"Date": None})


if __name__ == "__main__":
    main()
