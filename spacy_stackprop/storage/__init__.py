"""Saved weights, and writing files safely."""
