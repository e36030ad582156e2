"""A tagger and dependency parser for spaCy, trained by stack-propagation."""

# Lazily, because every `spacy.load` imports this package.
lazy from .pipeline.docs.conllu import read_conllu, to_conllu
lazy from .pipeline.models import load
lazy from .training.runs import train

__all__ = ["load", "read_conllu", "to_conllu", "train"]
