"""Each network's fast form, built from saved arrays, and `analyse`, which runs them."""
