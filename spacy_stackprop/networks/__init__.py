"""Torch modules, each beside the frozen form that inference derives from it."""
