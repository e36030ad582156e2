"""The training configs that ship with the package, and their variants."""

from collections.abc import Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import srsly
from spacy import util
from spacy.language import DEFAULT_CONFIG_PATH
from thinc.api import Config

_PACKAGE = Path(__file__).parent.parent
# A wheel has them inside the package; a checkout has them beside it.
CONFIGS = _PACKAGE / "configs"
if not CONFIGS.is_dir():
    CONFIGS = _PACKAGE.parent / "configs"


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
        section, name, *_ = key.split(".")
        if section in ("nlp", "system", "training") and name not in known[section]:
            raise ValueError(f"There is no setting {key}.")
