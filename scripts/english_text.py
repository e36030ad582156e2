"""Writes the text that the bundled English model is distilled on, a sentence a line.

It takes those corpora of nltk_data whose terms allow any use. CREDITS.md names them.
"""

import argparse
import html
import random
import re
from collections.abc import Iterator
from pathlib import Path

from spacy_stackprop.cli.project import unquoted

_FRAMENET_TEXT = re.compile(r"<text>(.*)</text>")
# Most of the corpora come tokenised.
_REJOIN = (
    (re.compile(r" (n't|'(?:s|m|d|re|ve|ll))\b", re.IGNORECASE), r"\1"),
    (re.compile(r"``|''"), '"'),
    (re.compile(r'" (.*?) "'), r'"\1"'),
    (re.compile(r"^([\"']) "), r"\1"),
    (re.compile(r"(?<=[,.?!]) ([\"'])(?= |$)"), r"\1"),
    (re.compile(r"` (.*?) '(?= |$)"), r"'\1'"),
    (re.compile(r"` "), "'"),
    (re.compile(r"(?<=s) '(?= )"), "'"),
    (re.compile(r" ([,.;:?!%)\]]+)(?=[ \"']|$)"), r"\1"),
    (re.compile(r"([($\[]) "), r"\1"),
)


def lines(folder: Path, pattern: str) -> Iterator[str]:
    for path in sorted(folder.glob(pattern)):
        if not path.name.lower().startswith("readme"):
            yield from path.read_text(encoding="utf-8", errors="replace").splitlines()


def everyday(corpora: Path) -> Iterator[str]:
    for line in lines(corpora / "masc_tagged", "*/*.txt"):
        yield " ".join(pair.rpartition("_")[0] for pair in line.split())
    for line in lines(corpora, "product_reviews_[12]/*.txt"):
        yield line.partition("##")[2]


def edited(corpora: Path) -> Iterator[str]:
    for pattern in "fulltext/*.xml", "lu/*.xml":
        for line in lines(corpora / "framenet_v17", pattern):
            yield from _FRAMENET_TEXT.findall(line)


def clean(line: str) -> str:
    line = " ".join(html.unescape(line).split())
    for pattern, replacement in _REJOIN:
        line = pattern.sub(replacement, line)
    return line if line.isprintable() and "\ufffd" not in line else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "nltk_data", type=unquoted, help="its folder, with corpora unzipped"
    )
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    corpora = Path(arguments.nltk_data, "corpora")
    # The everyday text is scarce, so it goes first, where no limit cuts it off.
    sentences: list[str] = []
    for source in everyday, edited:
        found = sorted(set(map(clean, set(source(corpora)))) - {""})
        if not found:
            parser.error(f"{corpora} lacks MASC, the product reviews or FrameNet 1.7.")
        random.Random(0).shuffle(found)
        sentences += found
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    arguments.output.write_text("\n".join(sentences) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
