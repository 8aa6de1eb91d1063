"""The parts of the lone checker. They import the standard library and each other, nothing else."""

from importlib import import_module

# In reading order. Importing a part enters its rules into the tables.
PARTS = (
    "shapes",
    "rules",
    "work",
    "graphs",
    "alpha",
    "sample",
    "losses",
    "constraints",
    "packed",
    "hall",
    "trees",
    "leaves",
    "predicting",
    "learners",
    "replaying",
    "counting",
    "refutations",
    "drat",
    "easier",
    "audits",
    "draws",
    "risk",
    "marginals",
    "rankings",
    "measures",
    "own",
    "extremal",
    "earlier",
    "versions",
    "twins",
    "command",
    "whole",
)

for part in PARTS:
    import_module(f"{__name__}.{part}")
