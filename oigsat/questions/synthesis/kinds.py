"""The kinds of restricted learner. They differ in what a choice of hypothesis may depend on."""

from dataclasses import dataclass

from oigsat.errors import InputError

Key = tuple[int, ...]


@dataclass(frozen=True)
class Kind:
    """A learner is a table from keys to lists of preferred hypotheses; the kind says which keys."""

    name: str
    # Whether the hypothesis may change with the test point.
    sees_test_point: bool = False
    # Whether one list, an order, serves many training sets.
    ordered: bool = False

    @property
    def spans_sizes(self) -> bool:
        """Whether the same table serves every sample size."""
        return self in (GLOBAL, LOCAL)

    def key(self, points: Key, labels: Key, test_point: int) -> Key:
        """Where to look for a training set, whose points are in increasing order."""
        if self is ACYCLIC:
            return tuple(sorted((*points, test_point)))
        known = () if self.ordered else (*points, *labels)
        return (*known, test_point) if self.sees_test_point else known


OPTIMAL = Kind("optimal", sees_test_point=True)
PROPER = Kind("proper")
ERM = Kind("erm")
GLOBAL = Kind("global", ordered=True)
LOCAL = Kind("local", sees_test_point=True, ordered=True)
ACYCLIC = Kind("acyclic", sees_test_point=True, ordered=True)
WORST_ERM = Kind("worst-erm")
KINDS = {kind.name: kind for kind in (OPTIMAL, PROPER, ERM, GLOBAL, LOCAL, ACYCLIC, WORST_ERM)}


def kind_named(name: object) -> Kind:
    if not isinstance(name, str) or name not in KINDS:
        raise InputError(f"unknown kind of learner {name!r}; use {', '.join(KINDS)}")
    return KINDS[name]


# The hierarchy: each kind, and the next ones that can do no better.
_ABOVE = {
    OPTIMAL: (PROPER, LOCAL, ACYCLIC),
    PROPER: (ERM,),
    ERM: (GLOBAL,),
    LOCAL: (GLOBAL,),
    ACYCLIC: (GLOBAL,),
    GLOBAL: (WORST_ERM,),
    WORST_ERM: (),
}


def never_worse(kind: Kind, other: Kind) -> bool:
    """Whether the hierarchy says that ``kind`` has at most the α of ``other`` on every class."""
    return kind is other or any(never_worse(above, other) for above in _ABOVE[kind])
