"""`stackprop train`: a treebank and a config make a run, new or resumed."""

import re
from pathlib import Path
from typing import Any

import srsly
from spacy.cli._util import show_validation_error
from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.util import load_config_from_str, load_model
from thinc.api import Config

from ..storage.files import UTF8
from ..treebank.convert import DESCRIPTION, DOCUMENTS, convert
from ..treebank.folder import Treebank
from .checkpoint import Progress, read_progress
from .config import apply_variant, load_config, with_overrides
from .loop import BEST, CHECKPOINT, Run


def make_corpus(
    treebank: Treebank, out: Path, lang: str | None, join_roots: bool = False
) -> dict[str, Any]:
    description = convert(treebank, out, lang, join_roots)
    sizes = ", ".join(f"{n:,} {split}" for split, n in description["words"].items())
    print(f"{description['name']}: {sizes} words", *description["notes"], sep="\n")
    return description


class Course:
    """What a run learns from: the treebank, unless a subclass adds to it."""

    def prepare(self, corpus: Path) -> str:
        """Make any further data, and return its digest."""
        return ""

    def adjust(self, config: Config, description: dict[str, Any]) -> None:
        """Change the settings, before the user's own changes."""

    def start(self, nlp: Language, out: Path, documents: list[Path]) -> Run:
        return Run(nlp, out, documents)


def train(
    treebank: Path,
    out: Path,
    config_name: str | None,
    overrides: dict[str, Any],
    *,
    lang: str | None,
    resume: bool,
    overwrite: bool,
    encoding: str = UTF8,
    course: Course | None = None,
) -> None:
    stopped, trained = (out / CHECKPOINT).exists(), (out / BEST).exists()
    if not overwrite and (stopped or trained):
        if resume and not stopped:
            print(f"The run in {out} has finished, so there is nothing to resume.")
            return
        if not resume:
            advice = "--resume to go on with it, or " * stopped
            raise ValueError(
                f"{out} holds a run. Add {advice}--overwrite to replace it."
            )
    earlier = read_progress(out / CHECKPOINT) if resume and stopped else None
    repeats = earlier is not None and config_name is None and not overrides
    if earlier and repeats:
        config = load_config_from_str(earlier.config)
    else:
        with show_validation_error(hint_fill=False):
            config = load_config(config_name or "default", overrides)

    lang = lang or overrides.get("nlp.lang")
    if (treebank / DESCRIPTION).exists():
        corpus, description = treebank, srsly.read_json(treebank / DESCRIPTION)
        description["lang"] = lang or description["lang"]
    else:
        corpus = out / "corpus"
        description = make_corpus(Treebank.open(treebank, encoding), corpus, lang)
    course = course or Course()
    digest = description["digest"] + course.prepare(corpus)
    if not repeats:
        course.adjust(config, description)
        config = with_overrides(config, overrides)
    progress = Progress(config.to_str(interpolate=False), digest)
    if earlier and (earlier.config, earlier.digest) == (
        progress.config,
        progress.digest,
    ):
        progress = earlier
        print(f"Resuming from step {progress.step}.")
    elif earlier and not overwrite:
        raise ValueError(
            f"The run in {out} had other settings or data. Repeat its command, or add "
            "--overwrite to start again."
        )

    config["nlp"]["lang"] = description["lang"]
    for split in "train", "dev":
        path = str(corpus / f"{split}.spacy")
        config.setdefault("paths", {})[split] = overrides.get(f"paths.{split}", path)
    if vectors := config["paths"].get("vectors"):
        width = load_model(vectors).vocab.vectors_length
        apply_variant({"*.pretrained_width": width}, config)
    with show_validation_error(hint_fill=False):
        nlp = init_nlp(config)
    nlp.meta.update(_meta(description))
    documents = [corpus / name for name in DOCUMENTS.values()]
    run = course.start(nlp, out, list(filter(Path.exists, documents)))
    if not progress.step:
        (out / CHECKPOINT).unlink(missing_ok=True)
    run.train(progress)
    print(f"Saved {out / BEST}, from step {progress.best_step}.")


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
