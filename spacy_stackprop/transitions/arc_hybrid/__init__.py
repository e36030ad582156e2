"""The default parser's transitions, oracle and greedy decoding."""
