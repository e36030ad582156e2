"""The training configs that ship with the package, and their variants."""

import math
from collections.abc import Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import srsly
from spacy import util
from spacy.language import DEFAULT_CONFIG_PATH
from thinc.api import Config

from ..formats.kinds import Kind, check_output
from ..storage.digests import PACKAGE
from ..storage.files import writing
from ..storage.folders import claim

# A wheel has them inside the package; a checkout has them beside it.
CONFIGS = PACKAGE / "configs"
if not CONFIGS.is_dir():
    CONFIGS = PACKAGE.parent / "configs"
_RANGES = {
    "training.eval_frequency": (1, math.inf),
    "training.accumulate_gradient": (1, math.inf),
    "training.dropout": (0, 0.99),
    "training.batcher.size": (1, math.inf),
    "training.batcher.*_epochs": (0, math.inf),
    "training.optimizer.*decay_steps": (1, math.inf),
    "training.optimizer.*rate": (0, math.inf),
    "training.optimizer.beta?": (0, 0.999_999),
    "components.*.width": (1, math.inf),
    "components.*.pretrained_width": (0, math.inf),
    **{
        f"components.*.{name}_width": (1, math.inf)
        for name in (
            "embed",
            "word",
            "token",
            "tag",
            "label",
            "parser.hidden",
            "segmenter.hidden",
        )
    },
    "components.*.window": (0, math.inf),
    "nlp.batch_size": (1, math.inf),
    "system.seed": (0, 2**32 - 1),
}


def load_config(name: str, overrides: Mapping[str, Any] | None = None) -> Config:
    """A file, or a shipped config's name with any variants: `zhang_weiss+swap`."""
    shipped = {path.stem: path for path in CONFIGS.glob("*.cfg")}
    base, *variants = name.split("+")
    if base in shipped:
        config = util.load_config(shipped[base])
        for variant in _find_variants(base, variants):
            apply_variant(variant, config)
    elif Path(name).is_file():
        config = util.load_config(name)
    else:
        raise ValueError(
            f"The config '{name}' is neither a file nor one of: "
            f"{', '.join(sorted(shipped))}."
        )
    return with_overrides(config, overrides)


def write_config(config: Config, output: Path | None, spare_edits: bool) -> None:
    data = f"{config.to_str(interpolate=False)}\n".encode()
    check_output(output, Kind.config)
    if output is None or not spare_edits:
        with writing(output) as file:
            file.write(data)
        return
    with claim(output.parent, "config") as folder:
        if not folder.has_written(output.name):
            folder.inherit(output.name, [output])
        with folder.replacing(output.name) as new:
            new.write_bytes(data)


def with_overrides(config: Config, overrides: Mapping[str, Any] | None) -> Config:
    if not overrides:
        return config
    _refuse_unknown(overrides)
    return util.load_config_from_str(config.to_str(interpolate=False), dict(overrides))


def _find_variants(base: str, names: list[str]) -> list[dict[str, Any]]:
    """In the order of their file, in which later ones build on earlier ones."""
    if not names:
        return []
    known = srsly.read_yaml(CONFIGS / "variants.yml").get(base, {})
    if unknown := set(names) - known.keys():
        raise ValueError(
            f"'{min(unknown)}' is not a variant of {base}, which has: "
            f"{', '.join(known) or 'none'}."
        )
    return [variant for name, variant in known.items() if name in names]


def apply_variant(variant: dict[str, Any], config: Config) -> None:
    for key, value in variant.items():
        if key.startswith("model."):
            key = f"components.stackprop_parser.{key}"
        matches = [name for name in util.dict_to_dot(config) if fnmatch(name, key)]
        for name in matches if "*" in key else [key]:
            *sections, last = name.split(".")
            util.dot_to_object(config, ".".join(sections))[last] = value


def _refuse_unknown(overrides: Mapping[str, Any]) -> None:
    """spaCy checks the arguments of functions, but passes over other misspellings."""
    known = util.load_config(DEFAULT_CONFIG_PATH)
    for key in overrides:
        section, name, *_ = *key.split("."), ""
        if not name:
            raise ValueError(f"There is no setting {key}. One is named as section.key.")
        if section in ("nlp", "system", "training") and name not in known[section]:
            raise ValueError(f"There is no setting {key}.")


def check_settings(config: Config) -> None:
    """spaCy checks their types, and these values would fail later, with no cause."""
    for key, value in util.dict_to_dot(config.interpolate()).items():
        for pattern, (least, most) in _RANGES.items():
            is_number = isinstance(value, int | float)
            if is_number and fnmatch(key, pattern) and not least <= value <= most:
                bound = f"at least {least}" if value < least else f"at most {most}"
                raise ValueError(f"{key} must be {bound}, not {value}.")
