"""The arc-standard parser, of which each system in the two papers is a design."""
