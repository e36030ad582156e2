"""The spaCy components: Docs in, annotations out."""
