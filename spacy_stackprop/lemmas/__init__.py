"""Lemmas: the rules that make them, and the choice among those."""
