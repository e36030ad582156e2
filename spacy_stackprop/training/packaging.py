"""A trained pipeline as an installable wheel."""

import json
import logging
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib.metadata import metadata
from json import JSONDecodeError
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import srsly
from packaging.utils import canonicalize_name
from packaging.version import Version
from spacy.cli.package import package
from spacy.util import load_config

from ..evaluation.gold_words import METRICS, as_percentages, summarise
from ..extras import DISTRIBUTION, require
from ..pipeline.models import locate, model_digest
from ..storage.digests import files_digest, text_digest
from ..storage.folders import OWN_PREFIX, claim

_SAMPLE = "UD_English-Sample"


_log = logging.getLogger(__name__)


def build_wheel(
    model: Path | str,
    out: Path,
    *,
    scores_path: Path | None = None,
    name: str | None = None,
    version: str | None = None,
    overwrite: bool = False,
) -> Path:
    """A wheel with the same name and version is replaced only with `overwrite`."""
    require("build", "Packaging")
    model = locate(str(model))
    meta = _meta(model, scores_path)
    meta["name"], meta["version"] = name or meta["name"], version or meta["version"]
    module = f"{meta['lang']}_{meta['name'].removeprefix(meta['lang'] + '_')}"
    meta["name"] = module.removeprefix(f"{meta['lang']}_")
    if not (module.isascii() and module.isidentifier()):
        raise ValueError(f"'{meta['name']}' is not a name: use letters, digits and _.")
    meta["version"] = str(Version(meta["version"]))
    stem = canonicalize_name(module).replace("-", "_")
    wheel = out / f"{stem}-{meta['version']}-py3-none-any.whl"
    recipe = text_digest(repr((files_digest([model]), meta)))
    with claim(out, "package") as folder:
        if not folder.has_written(wheel.name) and _is_older_wheel(wheel):
            folder.inherit(wheel.name, [wheel])
        if not folder.is_current(wheel.name, recipe):
            folder.require_replaceable(wheel.name, [wheel.name])
            if wheel.exists() and not overwrite:
                raise ValueError(
                    f"{wheel} has another model. Give this one its own --version or "
                    "--name, or add --overwrite to replace that."
                )
            with folder.replacing(wheel.name, recipe) as new:
                _build(model, meta, module, new)
    _log.info("Built %s", wheel)
    _log.info("  %s", summarise(as_percentages(meta["performance"])))
    _log.info("  %s", meta["notes"])
    _log.info("  licence: %s", meta["license"])
    _log.info('  Install it with pip, then: nlp = spacy.load("%s")', module)
    if [source["name"] for source in meta.get("sources") or ()] == [_SAMPLE]:
        _log.info("This model comes from a tiny sample. To train on a real treebank:")
        _log.info("  spacy project run all . --vars.treebank UD_English-EWT")
    return wheel


def _is_older_wheel(wheel: Path) -> bool:
    """Those of version 0.2.0 require us, and no version of Python."""
    with suppress(OSError, BadZipFile), ZipFile(wheel) as archive:
        names = (name for name in archive.namelist() if name.endswith("/METADATA"))
        text = b"".join(map(archive.read, names)).decode(errors="replace")
        return (
            f"Requires-Dist: {DISTRIBUTION}" in text and "Requires-Python" not in text
        )
    return False


def _meta(model: Path, scores_path: Path | None) -> dict[str, Any]:
    meta = srsly.read_json(model / "meta.json")
    meta.setdefault("performance", {})
    method = "the dev split, on gold words"
    if scores_path is not None:
        scores = None
        with suppress(JSONDecodeError, UnicodeError):
            scores = json.loads(scores_path.read_bytes())
        if not isinstance(scores, dict) or "LAS" not in scores:
            raise ValueError(
                f"{scores_path} was not written by `stackprop evaluate -o`."
            )
        if scores.get("model") != model_digest(str(model)):
            raise ValueError(
                f"{scores_path} does not hold this model's scores. To get those: "
                f"stackprop evaluate {model} TEST.conllu -o {scores_path}"
            )
        meta["performance"] = {
            key: scores[name] / 100
            for name, key in METRICS.items()
            if scores.get(name) is not None
        }
        is_test = scores["file"] == "test.conllu"
        start = "from raw text" if "Tokens" in scores else "on gold words"
        terms = (
            "the test split" if is_test else scores["file"],
            start,
            *scores["options"],
        )
        method = ", ".join(terms)
    meta["notes"] = f"Scores are for {method}. {meta.get('notes', '')}".strip()
    # No upper bound: later versions read every earlier model.
    config = load_config(model / "config.cfg").to_str(interpolate=False)
    extra = "[transformers]" * ("stackprop.TransformerEncoder" in config)
    requirement = f"{DISTRIBUTION}{extra}>={metadata(DISTRIBUTION)['Version']}"
    meta["requirements"] = [*meta.get("requirements", []), requirement]
    return meta


def _build(model: Path, meta: dict[str, Any], module: str, wheel: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        copy, ours = Path(scratch, "model"), shutil.ignore_patterns(f"{OWN_PREFIX}*")
        shutil.copytree(model, copy, ignore=ours)
        srsly.write_json(copy / "meta.json", meta)
        # The paths of the training data mean nothing to the wheel's users.
        config = load_config(copy / "config.cfg")
        config["paths"] = dict.fromkeys(config["paths"])
        config.to_disk(copy / "config.cfg", interpolate=False)
        package(copy, Path(scratch), create_sdist=False)
        source = Path(scratch, f"{module}-{meta['version']}")
        python = metadata(DISTRIBUTION)["Requires-Python"]
        (source / "setup.cfg").write_text(f"[options]\npython_requires = {python}\n")
        command = [sys.executable, "-m", "build", "--wheel", "--no-isolation"]
        result = subprocess.run(command, cwd=source, capture_output=True, text=True)
        if result.returncode:
            raise ValueError(
                f"The wheel did not build:\n{result.stdout}{result.stderr}"
            )
        next((source / "dist").glob("*.whl")).move(wheel)
