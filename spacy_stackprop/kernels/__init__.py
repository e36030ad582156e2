"""Compilation and its cache, and the arithmetic that inference is made of."""
