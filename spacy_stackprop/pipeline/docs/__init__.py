"""Docs as a source of a Batch, and as a sink for an Analysis."""
