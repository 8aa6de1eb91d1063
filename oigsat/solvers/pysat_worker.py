"""The child process in which PySAT runs, where it can be killed and may crash.

It is run as a script and imports nothing of oigsat, nor NumPy. Its arguments are the folders of
PySAT. Requests are pickled tuples, and each solver has a number.
"""

import os
import pickle
import sys
import tempfile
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

    solvers: dict[int, Any] = {}
    while True:
        reply: object
        match pickle.load(requests):
            case ("start", number, name, with_proof, options, folder):
                tempfile.tempdir = folder
                solvers[number] = Solver(name=name, **({"with_proof": True} if with_proof else {}))
                if options:
                    solvers[number].configure(options)
                continue
            case ("keep", numbers):
                for number in solvers.keys() - numbers:
                    solvers.pop(number).delete()
                continue
            case ("add", number, length, packed):
                literals, add = iter(array("i", packed)), solvers[number].solver.add_clause
                # No Python loop here: this line is most of the time that a large formula takes.
                deque(map(add, zip(*[literals] * length, strict=True)), 0)
                continue
            case ("solve", number, count, conflicts):
                solver = solvers[number]
                if conflicts:
                    solver.conf_budget(conflicts)
                satisfiable = solver.solve_limited() if conflicts else solver.solve()
                if satisfiable is None and not conflicts:
                    sys.exit("it stopped without an answer")
                reply = _truth(solver.get_model() or [], count) if satisfiable else satisfiable
            case ("proof", number):
                reply = "\n".join(map(str.strip, solvers[number].get_proof() or []))
        pickle.dump(reply, replies)
        replies.flush()


if __name__ == "__main__":
    sys.path += sys.argv[1:]
    # Some solvers print, which must not end up among the replies.
    private = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    serve(sys.stdin.buffer, private)
