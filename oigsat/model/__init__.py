"""Variables and constraints, their lowerings, and the file writers."""
