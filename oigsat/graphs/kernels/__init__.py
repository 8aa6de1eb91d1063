"""Loops on plain arrays; ``support.jit`` decides when they are compiled."""
