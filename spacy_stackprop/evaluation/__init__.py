"""Scores, the report, and comparisons of models."""
