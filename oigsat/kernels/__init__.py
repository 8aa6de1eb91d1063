"""Numba code on plain arrays; ``jit`` decides when it is compiled."""
