"""The child process in which PySAT runs, where it can be killed and may crash.

It is run as a script and imports nothing of oigsat, nor NumPy. Requests are pickled tuples.
"""

import os
import pickle
import sys
from array import array
from collections import deque
from typing import Any, BinaryIO


def _truth(model: list[int], count: int) -> bytearray:
    # A model stops at the highest variable that the solver has seen.
    values = bytearray(count + 1)
    for literal in model[:count]:
        if 0 < literal <= count:
            values[literal] = 1
    return values


def serve(requests: BinaryIO, replies: BinaryIO) -> None:
    from pysat.solvers import Solver

    solver: Any = None
    while True:
        reply: object
        match pickle.load(requests):
            case ("start", name, with_proof):
                if solver is not None:
                    solver.delete()
                solver = Solver(name=name, **({"with_proof": True} if with_proof else {}))
                continue
            case ("add", length, packed):
                literals = iter(array("i", packed))
                # No Python loop here: this line is most of the time that a large formula takes.
                deque(map(solver.solver.add_clause, zip(*[literals] * length, strict=True)), 0)
                continue
            case ("solve", count):
                satisfiable = solver.solve()
                if satisfiable is None:
                    sys.exit("it stopped without an answer")
                reply = _truth(solver.get_model() or [], count) if satisfiable else None
            case ("proof",):
                reply = solver.get_proof() or []
        pickle.dump(reply, replies)
        replies.flush()


if __name__ == "__main__":
    # Some solvers print, which must not end up among the replies.
    private = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    serve(sys.stdin.buffer, private)
