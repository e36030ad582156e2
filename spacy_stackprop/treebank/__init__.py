"""Treebanks: CoNLL-U in and out, download, and the training corpus."""
