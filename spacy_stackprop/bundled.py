"""The trained pipelines that come with the package."""

from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

MODELS = Path(__file__).parent / "models"
LANGUAGES = ("en",)


def load(lang: str = "en", **options: Any) -> Language:
    """The bundled pipeline for a language. The options are `spacy.load`'s."""
    if lang not in LANGUAGES:
        raise ValueError(
            f"No model for {lang!r} is bundled, only for: {', '.join(LANGUAGES)}. "
            "Train one with `stackprop train`, and open it with `spacy.load`."
        )
    return spacy.load(MODELS / lang, **options)
