"""What a run learns from, and what its model says of that."""

import re
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import load_model
from thinc.api import Config

from ..formats.lines import UTF8
from ..pipeline.languages import configure_language, language_code
from ..pipeline.models import locate
from ..storage.digests import files_digest, text_digest
from ..storage.files import plain_name
from ..treebank.convert import DOCUMENTS, Check, convert, is_unedited, read_description
from ..treebank.folder import SPLITS, Treebank
from .config import apply_variant
from .loop import Loop

_SPLITS = "train", "dev"
# The paths that our tokenizer and components take as they are initialised.
_SOURCES = "text", "lexicon"


class Course:
    """A treebank or a corpus that `convert` wrote. A subclass may add to it."""

    def __init__(
        self, treebank: Path, encoding: str = UTF8, *, join_roots: bool = False
    ) -> None:
        self.treebank, self.encoding, self.join_roots = treebank, encoding, join_roots
        self.corpus = treebank
        self.description: dict[str, Any] = {}
        self.suffix = ".spacy"

    @property
    def lang(self) -> str:
        return self.description["lang"]

    @property
    def digest(self) -> str:
        return self.description["digest"]

    def prepare(self, out: Path, lang: str | None, check: Check) -> None:
        """Make the data, in the run's folder."""
        if description := read_description(self.treebank):
            self.description = description | {
                "lang": language_code(lang or description["lang"])
            }
            # The Docs are only a faster form of the CoNLL-U, until that is edited.
            has_docs = all((self.corpus / f"{s}.spacy").exists() for s in _SPLITS)
            self.suffix = (
                ".spacy" if has_docs and is_unedited(self.corpus) else ".conllu"
            )
        else:
            self.corpus = out / "corpus"
            treebank = Treebank.open(self.treebank, self.encoding)
            self.description = convert(
                treebank, self.corpus, lang, self.join_roots, check
            )

    def adjust(self, config: Config) -> None:
        """Change the settings, before the user's own changes."""

    def files_digest(self, config: Config) -> str:
        """Of the files that a run with this config reads, and of its model's terms."""
        paths = self._paths(config)
        named = [
            paths.get(name) for name in (*_SPLITS, "tags", "init_tok2vec", *_SOURCES)
        ]
        if vectors := paths.get("vectors"):
            named.append(locate(str(vectors)) / "vocab")
        meta, documents = self._credits(Path(paths["train"]))
        files = [*map(Path, filter(None, named)), *documents]
        return text_digest(repr((meta, files_digest(files))))

    def complete(self, config: Config) -> Config:
        """With what only the data can tell."""
        configure_language(config, self.lang)
        config["paths"] = self._paths(config)
        if vectors := config["paths"].get("vectors"):
            width = load_model(vectors).vocab.vectors_length
            apply_variant({"*.pretrained_width": width}, config)
        _pass_sources(config)
        return config

    def start(self, nlp: Language) -> Loop:
        meta, documents = self._credits(Path(nlp.config["paths"]["train"]))
        nlp.meta.update(meta)
        return Loop(nlp, documents)

    def _credits(self, train: Path) -> tuple[dict[str, Any], list[Path]]:
        """The meta and the documents of a model that is trained on this file."""
        description = read_description(train.parent)
        if description and train.stem in SPLITS:
            documents = (train.with_name(name) for name in DOCUMENTS.values())
            return _meta(description), list(filter(Path.exists, documents))
        name = plain_name(train).stem
        return _meta({"name": name, "license": "Unknown", "notes": []}), []

    def _paths(self, config: Config) -> dict[str, Any]:
        paths = dict(config["paths"])
        for split in _SPLITS:
            paths[split] = str(
                paths.get(split) or self.corpus / f"{split}{self.suffix}"
            )
        return paths


def _pass_sources(config: Config) -> None:
    settings = config.setdefault("initialize", {})
    for path in filter(config["paths"].get, _SOURCES):
        takers = [
            settings.setdefault("components", {}).setdefault(name, {})
            for name, section in config["components"].items()
            if section.get("factory", "").startswith("stackprop_")
        ]
        is_ours = (
            config["nlp"]
            .get("tokenizer", {})
            .get("@tokenizers", "")
            .startswith("stackprop.")
        )
        if path == "text" and is_ours:
            takers.append(settings.setdefault("tokenizer", {}))
        for section in takers:
            section[path] = f"${{paths.{path}}}"


def _meta(description: dict[str, Any]) -> dict[str, Any]:
    name, licence = description["name"], description["license"]
    short = re.sub(r"^UD_[^-]*-", "", name)
    return {
        "name": "_".join(["stackprop", *re.findall("[a-z0-9]+", short.lower())]),
        "version": "0.1.0",
        "description": f"A stack-propagation tagger and parser trained on {name}.",
        "license": licence,
        "sources": [{"name": name, "license": licence}],
        "notes": " ".join(description["notes"]),
    }
