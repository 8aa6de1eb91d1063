"""How a question is to be solved: the engine, its solver and the time it has."""

from dataclasses import dataclass, field, replace
from typing import TypedDict

from oigsat.errors import InputError
from oigsat.support.deadline import Deadline, clock
from oigsat.support.files import PathLike, note_input, require_writable

ENGINES = ("auto", "flow", "sat", "ilp", "all")
CARDINALITY_ENCODINGS = (
    "seqcounter",
    "totalizer",
    "mtotalizer",
    "kmtotalizer",
    "sortnetwrk",
    "cardnetwrk",
)
FORMATS = ("cnf", "opb", "lp", "mps")
DEFAULT_CARDINALITY = "seqcounter"
# Short names for PySAT's solvers; its own names work too.
SOLVERS = {
    "cadical": "cadical195",
    "cadical3": "cadical300",
    "kissat": "kissat404",
    "glucose": "glucose42",
    "maple": "maplechrono",
    "mergesat": "mergesat3",
    "minisat": "minisat22",
    "lingeling": "lingeling",
}
DEFAULT_SOLVER = "cadical195"


class EngineOptions(TypedDict, total=False):
    """The keyword arguments that every solving function takes."""

    engine: str
    solver: str | None
    cardinality: str | None
    time_limit: float | None


@dataclass(frozen=True)
class Run:
    """Checked engine options, with the clock already running, and where the evidence is to go."""

    engine: str = "auto"
    solver: str = DEFAULT_SOLVER
    cardinality: str = DEFAULT_CARDINALITY
    deadline: Deadline = field(default_factory=Deadline)
    certificate: PathLike | None = None
    proof: PathLike | None = None
    began: float = field(default_factory=clock.now)

    def aside(self) -> "Run":
        """For a further question, whose evidence is not kept."""
        return replace(self, certificate=None, proof=None)


def checked_cardinality(name: str | None) -> str:
    if name is not None and name not in CARDINALITY_ENCODINGS:
        raise InputError(f"unknown --cardinality {name!r}; use {', '.join(CARDINALITY_ENCODINGS)}")
    return name or DEFAULT_CARDINALITY


def start_run(
    options: EngineOptions, certificate: PathLike | None = None, proof: PathLike | None = None
) -> Run:
    engine = options.get("engine", "auto")
    solver, cardinality = options.get("solver"), options.get("cardinality")
    if engine not in ENGINES:
        raise InputError(f"unknown --engine {engine!r}; use {', '.join(ENGINES)}")
    for_sat = {"--solver": solver, "--cardinality": cardinality, "--proof": proof}
    if given := [option for option, value in for_sat.items() if value is not None]:
        if engine in ("flow", "ilp"):
            raise InputError(
                f"{given[0]} is for the sat engine, so it clashes with --engine {engine}"
            )
        # Whoever names a SAT solver or encoding means it to be used.
        engine = "sat" if engine == "auto" else engine
    require_writable(certificate, "--certificate")
    for path in () if proof is None else (proof, f"{proof}.cnf"):
        require_writable(path, "--proof")
    solver = DEFAULT_SOLVER if solver is None else str(solver)
    if solver not in SOLVERS:
        note_input(solver)
    deadline = Deadline.after(options.get("time_limit"))
    return Run(engine, solver, checked_cardinality(cardinality), deadline, certificate, proof)
