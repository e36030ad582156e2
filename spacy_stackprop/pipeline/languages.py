"""Languages that spaCy has no class for, which get its multi-language one."""

import re

from spacy.lang.xx import MultiLanguage
from spacy.language import Language
from spacy.util import get_lang_class
from thinc.api import Config

_CODE = re.compile("[a-z]{2,3}")


class OtherLanguage(MultiLanguage):
    """Its `lang` is its own, and its config's is the one by which spaCy can load it."""

    @property
    def config(self) -> Config:
        config = super().config
        config["nlp"]["lang"] = MultiLanguage.lang
        return config

    @config.setter
    def config(self, value: Config) -> None:
        self._config = value


def language_code(code: str) -> str:
    """As spaCy spells it, if it knows the language."""
    if not _CODE.fullmatch(code := code.strip().lower()):
        raise ValueError(
            f"'{code}' is not a language's ISO 639 code, such as en or wo."
        )
    return _spacy_code(code) or code


def configure_language(config: Config, code: str) -> None:
    settings = config["nlp"]
    if "stackprop.Language" in str(settings.get("after_creation")):
        settings["after_creation"] = None
    settings["lang"] = _spacy_code(code) or MultiLanguage.lang
    if not _spacy_code(code) and not settings.get("after_creation"):
        settings["after_creation"] = {
            "@callbacks": "stackprop.Language.v1",
            "code": code,
        }


def set_language(code: str, nlp: Language) -> Language:
    if type(nlp) is MultiLanguage:
        nlp.__class__ = OtherLanguage
        nlp.lang = nlp.meta["lang"] = code
    return nlp


def _spacy_code(code: str) -> str | None:
    try:
        return get_lang_class(code).lang
    except ImportError:
        return None
