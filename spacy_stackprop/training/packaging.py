"""Making a trained pipeline ready to ship: a smaller copy, and a wheel."""

import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import requires
from importlib.metadata import version as installed_version
from pathlib import Path
from typing import Any

import spacy
import srsly
from packaging.requirements import Requirement
from packaging.version import Version
from spacy.cli.package import package
from spacy.util import load_config

from ..evaluation.gold_words import METRICS, as_percentages, summarise
from ..layers.shim import shims_in
from ..pipeline import models
from ..pipeline.base import StackPipe, whole_models
from ..storage.files import replacing, replacing_folder

_DISTRIBUTION = "spacy-stackprop"
_SAMPLE = "UD_English-Sample"


def build_wheel(
    model: Path,
    out: Path,
    *,
    scores_path: Path | None,
    name: str | None,
    version: str | None,
) -> None:
    if not (model / "meta.json").is_file():
        raise ValueError(f"{model} is not a pipeline's folder, such as OUT/model-best.")
    meta = _meta(model, scores_path)
    meta["name"], meta["version"] = name or meta["name"], version or meta["version"]
    module = f"{meta['lang']}_{meta['name'].removeprefix(meta['lang'] + '_')}"
    meta["name"] = module.removeprefix(f"{meta['lang']}_")
    if not (module.isascii() and module.isidentifier()):
        raise ValueError(f"'{meta['name']}' is not a name: use letters, digits and _.")
    meta["version"] = str(Version(meta["version"]))
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(model, Path(scratch, "model")))
        srsly.write_json(copy / "meta.json", meta)
        # The paths of the training data mean nothing to the wheel's users.
        config = load_config(copy / "config.cfg")
        config["paths"] = dict.fromkeys(config["paths"])
        config.to_disk(copy / "config.cfg", interpolate=False)
        package(copy, Path(scratch), create_sdist=False)
        built = _build(Path(scratch, f"{module}-{meta['version']}"))
        with replacing(wheel := out / built.name) as new:
            shutil.copy(built, new)
    split = "test" if scores_path else "dev"
    print(f"Built {wheel}")
    print(f"  {split} scores: {summarise(as_percentages(meta['performance']))}")
    print(f"  licence: {meta['license']}")
    print(f'  Install it with pip, then: nlp = spacy.load("{module}")')
    if [source["name"] for source in meta.get("sources") or ()] == [_SAMPLE]:
        print("This model comes from a tiny sample. To train on a real treebank:")
        print("  spacy project run all . --vars.treebank UD_English-EWT")


def shrink_model(model: str, out: Path) -> None:
    """It also leaves out the list of training words that a vocabulary keeps."""
    source, whole = models.locate(model), models.load(model)
    if not source.is_dir() or out.resolve() in (
        source.resolve(),
        *source.resolve().parents,
    ):
        raise ValueError("Name a pipeline's folder, and another for the copy.")
    needs_vocab = whole.vocab.vectors_length or whole.vocab.lookups.tables
    nlp = whole if needs_vocab else spacy.load(source, exclude=["vocab"])
    nlp.config["paths"] = dict.fromkeys(nlp.config["paths"])
    if all(isinstance(pipe, StackPipe) for _, pipe in nlp.components):
        # Any spaCy that we run on will do, and an older one need not warn.
        ours = map(Requirement, requires(_DISTRIBUTION) or ())
        nlp.meta["spacy_version"] = str(
            next(r for r in ours if r.name == "spacy").specifier
        )
    for _, _, stack in whole_models(nlp):
        for shim in shims_in(stack):
            shim.is_small = True
    with replacing_folder(out, "config.cfg") as new:
        nlp.to_disk(new)
        for document in source.iterdir():
            if document.is_file() and not (new / document.name).exists():
                shutil.copy(document, new)
    size = sum(file.stat().st_size for file in out.rglob("*") if file.is_file())
    print(f"Saved {out}, in {size / 1e6:.1f} MB.")


def _meta(model: Path, scores_path: Path | None) -> dict[str, Any]:
    meta = srsly.read_json(model / "meta.json")
    meta.setdefault("performance", {})
    if scores_path is not None:
        scores = srsly.read_json(scores_path)
        if not isinstance(scores, dict) or "LAS" not in scores:
            raise ValueError(
                f"{scores_path} was not written by `stackprop evaluate -o`."
            )
        meta["performance"] = {
            key: scores[name] / 100
            for name, key in METRICS.items()
            if scores.get(name) is not None
        }
    split, start = "test" if scores_path else "dev", "on gold words"
    if scores_path and "Tokens" in scores:
        start = "from raw text"
    method = f"Scores are for the {split} split, {start}."
    meta["notes"] = f"{method} {meta.get('notes', '')}".strip()
    # No upper bound: later versions read every earlier model.
    requirement = f"{_DISTRIBUTION}>={installed_version(_DISTRIBUTION)}"
    meta["requirements"] = [*meta.get("requirements", []), requirement]
    return meta


def _build(source: Path) -> Path:
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation"]
    result = subprocess.run(command, cwd=source, capture_output=True, text=True)
    if result.returncode:
        raise ValueError(f"The wheel did not build:\n{result.stdout}{result.stderr}")
    return next((source / "dist").glob("*.whl"))
