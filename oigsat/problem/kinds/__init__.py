"""The kinds of learner, by name. A new one is a module here, and an entry below."""

from oigsat.errors import InputError
from oigsat.problem.kind import Kind
from oigsat.problem.kinds.ordered import Global, Local
from oigsat.problem.kinds.orienting import Acyclic, Optimal
from oigsat.problem.kinds.picking import Erm, Proper, WorstErm
from oigsat.problem.kinds.weighted import WeightedGlobal, WeightedLocal

_ALL: tuple[Kind, ...] = (Optimal(), Proper(), Erm(), Global(), Local(), Acyclic(), WorstErm())
_ALL += (WeightedGlobal(), WeightedLocal())
KINDS: dict[str, Kind] = {kind.name: kind for kind in _ALL}


def kind_named(name: object) -> Kind:
    if not isinstance(name, str) or name not in KINDS:
        raise InputError(f"unknown kind of learner {name!r}; use {', '.join(KINDS)}")
    return KINDS[name]


def never_worse(kind: Kind, other: Kind, one_pick_answers_all: bool) -> bool:
    """Whether ``kind`` has at most the α of ``other`` on every class."""
    below = other.at_least + (other.at_least_by_one_pick if one_pick_answers_all else ())
    return kind is other or any(never_worse(kind, KINDS[b], one_pick_answers_all) for b in below)
