"""Deciding a model with a SAT solver."""

from dataclasses import dataclass, field
from operator import is_
from typing import Self

from oigsat.errors import EngineError
from oigsat.model.cnf import Cnf
from oigsat.model.constraints import AtMost, Constraint, Model
from oigsat.model.evaluate import violation
from oigsat.solvers.backends import Outside, backend
from oigsat.support.arrays import Ints
from oigsat.support.deadline import Deadline
from oigsat.support.run import DEFAULT_SOLVER, Run


@dataclass
class _Loaded:
    """What the solver holds: these constraints of the model at this α, in ``used`` variables."""

    model: Model
    primary: int
    alpha: int
    used: int
    constraints: list[Constraint] = field(default_factory=list)

    def is_implied_by(self, model: Model, alpha: int) -> bool:
        return (
            model is self.model
            and model.variable_count == self.primary
            and alpha <= self.alpha
            and len(model.constraints) >= len(self.constraints)
            and all(map(is_, model.constraints, self.constraints))
        )


class Undecided(Exception):
    """The conflicts ran out. The solver goes on from there if it is asked again."""


class SatSolver:
    """One solver process for many models. Use it in a ``with`` block."""

    def __init__(self, run: Run) -> None:
        self._backend = backend(run.solver)
        self._cardinality = run.cardinality
        self._loaded: _Loaded | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._loaded = None
        self._backend.close()

    @property
    def can_pause(self) -> bool:
        """Whether ``decide`` takes a number of conflicts."""
        return self._backend.name == DEFAULT_SOLVER

    def decide(
        self, model: Model, alpha: int, deadline: Deadline, conflicts: int | None = None
    ) -> Ints | None:
        """The value of each variable in a solution at α (index 0 is unused), or None.

        The solver keeps what it has learnt if the model is the last one, perhaps with constraints
        appended, and α has not grown.
        """
        deadline.check()
        try:
            values = self._solve_with(self._missing(model, alpha), deadline, conflicts)
        except Undecided:
            raise
        except BaseException:
            self.close()
            raise
        if values is None or not isinstance(self._backend, Outside):
            return values
        if reason := violation(model, values, alpha):
            raise EngineError(f"the assignment from {self._backend.name} is wrong: {reason}")
        return values

    def _missing(self, model: Model, alpha: int) -> list[Constraint]:
        """The constraints that the solver still lacks, after starting it afresh if need be."""
        loaded = self._loaded
        if not (loaded and self._backend.extendable and loaded.is_implied_by(model, alpha)):
            self._backend.start()
            loaded = _Loaded(model, model.variable_count, alpha, model.variable_count)
        missing = model.constraints[len(loaded.constraints) :]
        if alpha < loaded.alpha:
            missing += [c for c in loaded.constraints if isinstance(c, AtMost) and c.plus_alpha]
        loaded.alpha, loaded.constraints = alpha, list(model.constraints)
        self._loaded = loaded
        return missing

    def _solve_with(
        self, constraints: list[Constraint], deadline: Deadline, conflicts: int | None
    ) -> Ints | None:
        """Add any constraints on the loaded model's variables, and solve."""
        loaded = self._loaded
        assert loaded is not None
        cnf = Cnf(constraints, loaded.used, loaded.alpha, self._cardinality, deadline)
        loaded.used = cnf.variable_count
        if conflicts is None or isinstance(self._backend, Outside):
            return self._backend.solve(cnf, loaded.primary, deadline)
        decided, values = self._backend.attempt(cnf.tables(), loaded.primary, deadline, conflicts)
        if not decided:
            raise Undecided
        return values
