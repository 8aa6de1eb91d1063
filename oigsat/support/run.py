"""How a question is to be solved: the engine, its solver and the time it has."""

from dataclasses import dataclass, field
from typing import TypedDict, Unpack

from oigsat.errors import InputError
from oigsat.support.deadline import Deadline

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
    """Checked engine options, with the clock already running."""

    engine: str = "auto"
    solver: str = DEFAULT_SOLVER
    cardinality: str = DEFAULT_CARDINALITY
    deadline: Deadline = field(default_factory=Deadline)


def checked_cardinality(name: str | None) -> str:
    if name is not None and name not in CARDINALITY_ENCODINGS:
        raise InputError(f"unknown --cardinality {name!r}; use {', '.join(CARDINALITY_ENCODINGS)}")
    return name or DEFAULT_CARDINALITY


def start_run(**options: Unpack[EngineOptions]) -> Run:
    if unknown := options.keys() - EngineOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    engine = options.get("engine", "auto")
    solver, cardinality = options.get("solver"), options.get("cardinality")
    if engine not in ENGINES:
        raise InputError(f"unknown --engine {engine!r}; use {', '.join(ENGINES)}")
    if solver is not None or cardinality is not None:
        if engine in ("flow", "ilp"):
            option = "--cardinality" if solver is None else "--solver"
            raise InputError(
                f"{option} is for the sat engine, so it clashes with --engine {engine}"
            )
        # Whoever names a SAT solver or encoding means it to be used.
        engine = "sat" if engine == "auto" else engine
    return Run(
        engine,
        DEFAULT_SOLVER if solver is None else str(solver),
        checked_cardinality(cardinality),
        Deadline.after(options.get("time_limit")),
    )
