"""The torch modules, which only training uses. `inference` has their fast forms."""
