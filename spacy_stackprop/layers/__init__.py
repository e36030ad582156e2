"""Thinc layers around the networks, and their optimizer."""
