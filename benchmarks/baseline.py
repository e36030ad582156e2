"""spaCy's own tagger and parser, trained and scored on the same sentences as ours."""

from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from .process import Cost, run_module


def train(corpus: Path, lang: str, out: Path) -> Cost:
    """Its efficiency config as it comes, on gold sentences, with UPOS as the tags."""
    config = out / "config.cfg"
    options = ["--pipeline", "tagger,parser", "--optimize", "efficiency", "--force"]
    run_module("spacy", "init", "config", config, "--lang", lang, *options)
    settings: list[object] = []
    for split in "train", "dev":
        docs = list(DocBin().from_disk(corpus / f"{split}.spacy").get_docs(Vocab()))
        for doc in docs:
            for token in doc:
                token.tag_ = token.pos_
        DocBin(docs=docs).to_disk(path := out / f"{split}.spacy")
        settings += [
            f"--paths.{split}",
            path,
            f"--corpora.{split}.gold_preproc",
            "true",
        ]
    return run_module("spacy", "train", config, "--output", out, *settings)


def load(model: Path) -> Language:
    nlp = spacy.load(model)
    nlp.add_pipe("tags_as_pos")
    return nlp


@Language.component("tags_as_pos")
def _tags_as_pos(doc: Doc) -> Doc:
    for token in doc:
        token.pos_ = token.tag_
    return doc
