"""Thinc layers around the networks."""
