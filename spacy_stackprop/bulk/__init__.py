"""Parsing many files, in many processes and on a cluster."""
