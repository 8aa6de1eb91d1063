"""Deciding a CNF by cubes. Their refutations are joined into one DRAT proof of the whole."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from oigsat.engine.cubes import Cubes, Splittable, parts_of
from oigsat.model.constraints import Model
from oigsat.solvers.backends import Embedded
from oigsat.solvers.proofs import Proof, Prover
from oigsat.support.arrays import Ints
from oigsat.support.deadline import Deadline
from oigsat.support.run import DEFAULT_SOLVER, Run

# More variables than any search could be split on.
_MOST_VARIABLES = 60
# The formula is known to be hard, and each cube has to learn afresh.
_SECONDS = 10.0
# The turn of the solver that keeps to the whole formula.
CONFLICTS = 5000


@dataclass(frozen=True)
class _Formula:
    tables: list[Ints]
    # The model's own variables, and those among them to split on.
    primary: int
    splitting: list[int]

    def literals(self, cube: str) -> list[int]:
        pairs = zip(self.splitting, cube, strict=False)
        return [variable if value == "1" else -variable for variable, value in pairs]

    def negation(self, cube: str) -> str:
        """The end of a line of DRAT."""
        return "".join(f"{-literal} " for literal in self.literals(cube)) + "0\n"

    def solve(self, cube: str, patience: Deadline, deadline: Deadline) -> Ints | tuple[str, str]:
        """A solution; or the cube, and lemmas that derive its negation from the formula."""
        units = np.array(self.literals(cube), np.int32).reshape(-1, 1)
        # Without elimination each lemma follows by propagation, also once it is made longer.
        with closing(Embedded(DEFAULT_SOLVER, elim=0, lucky=0)) as solver:
            solver.start(with_proof=True)
            values = solver.attempt([*self.tables, units], self.primary, patience)[1]
            if values is not None:
                return values
            lines = solver.proof(deadline).splitlines()
        # A deletion then removes only the longer lemma, and no clause that other cubes need.
        end = self.negation(cube)
        return cube, "".join(line.removesuffix("0") + end for line in lines)


def _busiest(tables: list[Ints], primary: int) -> list[int]:
    """The variables that shorten the most clauses whichever value they get."""
    counts = np.zeros(2 * primary + 1)
    for table in filter(np.size, tables):
        own = table[np.abs(table) <= primary]
        counts += np.bincount(own + primary, minlength=len(counts)) / table.shape[1] ** 2
    score = counts[primary + 1 :] * counts[:primary][::-1]
    return [int(index) + 1 for index in (-score).argsort(kind="stable")[:_MOST_VARIABLES]]


def by_cubes(
    prover: Prover, cubes: Cubes, deadline: Deadline
) -> Generator[Ints | Proof | None, None, None]:
    """What ``prover.solve`` would give in the end, and before that None after each of its turns.

    Cubes can take far longer than the whole, so the prover goes on beside them.
    """
    formula = _Formula(prover.tables, prover.primary, _busiest(prover.tables, prover.primary))
    whole, lemmas = Splittable(formula.solve, len(formula.splitting), _SECONDS), dict[str, str]()
    with closing(
        cubes.but_one().answers(whole, parts_of("", whole.variables), deadline)
    ) as answers:
        for answer in answers:
            if isinstance(answer, tuple):
                lemmas[answer[0]] = answer[1]
            elif answer is None:
                yield prover.solve(CONFLICTS)
            elif isinstance(answer, np.ndarray):
                yield answer
    # The negations of a cube's two halves give its own, down to the empty clause.
    split = sorted({cube[:length] for cube in lemmas for length in range(len(cube))}, reverse=True)
    yield prover.accepted("".join([*lemmas.values(), *map(formula.negation, split)]))


def decided(model: Model, alpha: int, run: Run, cubes: Cubes) -> Ints | Proof:
    """A solution of the model at α, or a checked proof that it has none."""
    with (
        closing(Prover(model, alpha, run, Embedded(DEFAULT_SOLVER))) as prover,
        closing(by_cubes(prover, cubes, run.deadline)) as outcomes,
    ):
        return next(outcome for outcome in outcomes if outcome is not None)
