"""The transition system, its oracle and greedy decoding, as kernels on arrays."""
