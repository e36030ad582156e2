"""Parser states, transition systems and oracles, as kernels on arrays."""
