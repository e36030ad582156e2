"""Multiword tokens: several words that are written as one."""
