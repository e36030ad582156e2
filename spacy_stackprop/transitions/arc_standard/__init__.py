"""The papers' transitions, of which each of their systems is a design."""
