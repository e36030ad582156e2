"""Treebanks: download, splits, and conversion to a corpus."""
