"""The two ways to a SAT solver: PySAT in a child process, and any program that reads DIMACS."""

import shutil
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from oigsat.errors import EngineError, InputError
from oigsat.model.cnf import Cnf
from oigsat.model.formats import dimacs
from oigsat.solvers.outputs import Report, read_report
from oigsat.solvers.process import run_to_end, workspace
from oigsat.solvers.pysat_pool import PooledSolver
from oigsat.support.arrays import Ints
from oigsat.support.deadline import Deadline
from oigsat.support.files import read_bytes
from oigsat.support.run import SOLVERS

# Kissat aborts on a second solve or a later clause.
_ONE_SHOT = ("kissat",)
_DECIDED = (10, 20)


class Embedded:
    """One of PySAT's solvers. After any exception, ``close`` it; ``start`` then revives it."""

    def __init__(self, name: str, **options: object) -> None:
        self.name, self._options = name, options
        self._solver: PooledSolver | None = None
        self._has_empty_clause = self._has_clause = False

    @property
    def extendable(self) -> bool:
        """Whether the formula of the last ``start`` is still there, and may be added to."""
        return bool(self._solver and self._solver.usable) and not self.name.startswith(_ONE_SHOT)

    def start(self, with_proof: bool = False) -> None:
        self.close()
        self._has_empty_clause = self._has_clause = False
        self._solver = PooledSolver(self.name, with_proof, self._options)

    def solve(self, cnf: Cnf, primary: int, deadline: Deadline) -> Ints | None:
        """Add the clauses; then the first ``primary`` variables of a solution, if there is one."""
        return self.attempt(cnf.tables(), primary, deadline)[1]

    def attempt(
        self, tables: Iterable[Ints], primary: int, deadline: Deadline, conflicts: int | None = None
    ) -> tuple[bool, Ints | None]:
        """Whether it was decided within that many conflicts, and what ``solve`` gives."""
        assert self._solver is not None
        with self._solver.until(deadline):
            for table in tables:
                if table.size:
                    self._has_clause = True
                    self._solver.add(table)
                else:
                    self._has_empty_clause = True
            # Some of the solvers crash on an empty clause or an empty formula.
            if self._has_empty_clause:
                return True, None
            if not self._has_clause:
                return True, np.zeros(primary + 1, np.int8)
            reply = self._solver.ask("solve", primary, conflicts)
        return reply is not None, np.frombuffer(reply, np.int8) if reply else None

    def proof(self, deadline: Deadline) -> str:
        """The DRAT refutation after an unsatisfiable ``solve``, ending in its one empty clause."""
        assert self._solver is not None
        with self._solver.until(deadline):
            text = "" if self._has_empty_clause else self._solver.ask("proof")
        steps = f"\n{text}\n".partition("\n0\n")[0].strip()
        return f"{steps}\n0\n".lstrip()

    def close(self) -> None:
        solver, self._solver = self._solver, None
        if solver is not None:
            solver.close()


class Outside:
    """A program called as ``PROGRAM FILE.cnf``, or like MiniSat with a result file after that."""

    extendable = False

    def __init__(self, path: str) -> None:
        self.name = path
        self._wants_result_file = False

    def start(self) -> None:
        """Each call is a new process, so there is nothing to forget."""

    def close(self) -> None:
        """No process outlives ``solve``."""

    def solve(self, cnf: Cnf, primary: int, deadline: Deadline) -> Ints | None:
        with workspace("question.cnf", dimacs(cnf), deadline) as formula:
            try:
                return self._ask(formula, primary, cnf.variable_count, deadline)
            except InputError as error:
                raise EngineError(f"cannot use the answer of {self.name}: {error}") from None

    def _ask(self, formula: Path, primary: int, total: int, deadline: Deadline) -> Ints | None:
        printed, result = formula.with_name("printed"), formula.with_name("result")
        command = [self.name, str(formula), *([str(result)] if self._wants_result_file else [])]
        status, ending = run_to_end(command, printed, deadline)
        report = read_report(read_bytes(result if result.exists() else printed))
        if report.status == "unsatisfiable":
            return None
        is_yes = report.status == "satisfiable"
        if is_yes and isinstance(report, Report) and (report.lines or not total):
            return report.assignment(primary, total, needed=0)
        # The second argument cannot be given at first: to CaDiCaL it means a proof file.
        if status in _DECIDED and not self._wants_result_file:
            self._wants_result_file = True
            return self._ask(formula, primary, total, deadline)
        raise EngineError(f"the solver {self.name} gave no answer ({ending})")


def _pysat_name(name: str) -> str | None:
    if name in SOLVERS or name in SOLVERS.values():
        return SOLVERS.get(name, name)
    from pysat.solvers import SolverNames

    for known, aliases in vars(SolverNames).items():
        if isinstance(aliases, tuple) and name in aliases:
            if known == "cryptosat":
                return aliases[0] if find_spec("pycryptosat") else None
            return known if known in aliases else str(aliases[0])
    return None


def backend(solver: str) -> Embedded | Outside:
    """The solver that ``--solver`` names: PySAT's of that name, or else a program."""
    if name := _pysat_name(solver.lower()):
        return Embedded(name)
    if path := shutil.which(solver):
        return Outside(str(Path(path).absolute()))
    raise InputError(
        f"unknown --solver {solver!r}: it is neither a program that can be run "
        f"nor a PySAT solver, such as {', '.join(SOLVERS)}"
    )
