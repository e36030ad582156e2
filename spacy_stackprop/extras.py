"""The libraries that a plain install lacks."""

from importlib import import_module

DISTRIBUTION = "spacy-stackprop"
_EXTRAS = {
    "torch": "train",
    "build": "train",
    "scipy": "train",
    "spacy_transformers": "transformers",
    "distributed": "dask",
}


class MissingExtraError(ImportError):
    pass


def require(library: str, purpose: str) -> None:
    try:
        import_module(library)
    except ModuleNotFoundError:
        raise MissingExtraError(
            f"{purpose} needs {library}. To install it: "
            f'pip install "{DISTRIBUTION}[{_EXTRAS[library]}]"'
        ) from None


def require_torch() -> None:
    require("torch", "Training")
