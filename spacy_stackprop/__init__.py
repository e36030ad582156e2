"""A tagger and dependency parser for spaCy, trained by stack-propagation."""
