"""A tagger and dependency parser for spaCy, trained by stack-propagation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .bundled import load
    from .formats.export import to_conllu
    from .pipeline.docs.conllu import read_conllu

__all__ = ["load", "read_conllu", "to_conllu"]
# Imported on first use, because every `spacy.load` imports this package.
_HOMES = {
    "load": "bundled",
    "read_conllu": "pipeline.docs.conllu",
    "to_conllu": "formats.export",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
