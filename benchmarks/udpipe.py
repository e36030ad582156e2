"""UDPipe 1, trained only for as long as timing it needs."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ufal import udpipe

from spacy_stackprop.treebank.folder import Treebank


def train(treebank: Path, every: int) -> bytes:
    """Its default sizes, for one pass over every so many sentences."""
    reader = udpipe.InputFormat.newConlluInputFormat()
    reader.setText(
        "".join(map(str, list(Treebank.open(treebank).sentences("train"))[::every]))
    )
    sentences, error = udpipe.Sentences(), udpipe.ProcessingError()
    while reader.nextSentence(sentence := udpipe.Sentence(), error):
        sentences.append(sentence)
    options = "epochs=2", "iterations=1", "iterations=1"
    model = udpipe.Trainer.train(
        "morphodita_parsito", sentences, udpipe.Sentences(), *options, error
    )
    if error.occurred():
        raise ValueError(error.message)
    return bytes(model)


def load(path: Path, tokenised: bool) -> Callable[[str], Any]:
    """Takes raw text, or a sentence's words a line. Nothing is written out."""
    model = udpipe.Model.load(str(path))
    reader = (
        udpipe.InputFormat.newHorizontalInputFormat()
        if tokenised
        else model.newTokenizer(model.DEFAULT)
    )

    def parse(text: str) -> None:
        reader.setText(text)
        while reader.nextSentence(sentence := udpipe.Sentence()):
            model.tag(sentence, model.DEFAULT)
            model.parse(sentence, model.DEFAULT)

    return parse


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--every", type=int, default=4, help="use every nth sentence")
    arguments = parser.parse_args()
    arguments.output.write_bytes(train(arguments.treebank, arguments.every))


if __name__ == "__main__":
    main()
