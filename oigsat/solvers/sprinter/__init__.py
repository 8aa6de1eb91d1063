"""oigsat's own SAT solver: clause learning as in MiniSat, which writes down its proof's hints.

PySAT's solvers write DRAT, which has no hints, and to find them again takes almost as long as the
search. Nothing here is trusted: ``lrat`` checks each refutation, and each solution is replayed.
"""
