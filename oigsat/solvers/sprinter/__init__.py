"""oigsat's own SAT solver: clause learning as in MiniSat, which writes down its proof's hints.

PySAT's solvers write DRAT, which has no hints, and to find them again takes almost as long as the
search. Nothing here is trusted. Each solution is replayed, and each refutation is checked: by
``lrat``, or by the lone checker if it is made for a certificate.
"""
