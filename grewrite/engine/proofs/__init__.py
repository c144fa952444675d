"""Derivations, rebuilt on demand: why an edge is in a result, and why one is not."""
