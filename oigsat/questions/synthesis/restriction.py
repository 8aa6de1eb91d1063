"""``--invariant`` and ``--levels``: reading them, and saying what they keep to."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from oigsat.classes.renamings import Generator, Renaming, read_group
from oigsat.errors import InputError
from oigsat.graphs.setting import Setting
from oigsat.problem.group import Group
from oigsat.problem.kind import Kind
from oigsat.problem.kinds import KINDS
from oigsat.problem.kinds.restricted import Restricted
from oigsat.problem.scoring import Scoring


@dataclass(frozen=True)
class Restriction:
    renamings: tuple[Renaming, ...]
    levels: int | None

    @classmethod
    def of(
        cls, scoring: Scoring, invariant: Generator | Iterable[Generator] | None, levels: int | None
    ) -> "Restriction | None":
        is_whole = isinstance(levels, Integral) and not isinstance(levels, bool)
        if levels is not None and not (is_whole and levels >= 1):
            raise InputError(f"--levels must be a whole number, 1 or more, not {levels!r}")
        hypotheses = scoring.hypotheses
        given = () if invariant is None else invariant
        renamings = read_group(given, hypotheses.points, hypotheses.labels)
        return cls(renamings, levels and int(levels)) if renamings or levels else None

    def refuse(self, learner: str, setting: Setting, *, explain: bool, proof: bool) -> None:
        """Raise an ``InputError`` if it has no meaning beside the other options."""
        option = "--invariant" if self.renamings else "--levels"
        with_tables = [name for name, kind in KINDS.items() if kind.layout.spans_sizes]
        if learner not in with_tables:
            raise InputError(f"{option} is for the kinds with a ψ: {', '.join(with_tables)}")
        others = {"--list-size": setting.list_size > 1, "--explain": explain, "--proof": proof}
        for other, is_given in others.items():
            if is_given:
                raise InputError(f"{option} cannot be combined with {other}")

    def applied(self, kind: Kind, scoring: Scoring) -> Kind:
        return Restricted(kind, Group.of(self.renamings, scoring), self.levels)

    def to_json(self) -> dict[str, Any]:
        """For a result's conventions."""
        given = {"invariant": [each.to_json() for each in self.renamings], "levels": self.levels}
        return {name: value for name, value in given.items() if value}


def in_words(conventions: Mapping[str, Any]) -> str | None:
    """
    >>> in_words({"invariant": ["rotate-points"], "levels": 2})
    'ψ invariant under rotate-points and with at most 2 levels'
    """
    parts = []
    if generators := conventions.get("invariant"):
        names = (each if isinstance(each, str) else "the given generators" for each in generators)
        parts.append(f"invariant under {', '.join(dict.fromkeys(names))}")
    if levels := conventions.get("levels"):
        parts.append(f"with at most {levels} level{'s' * (levels > 1)}")
    return f"ψ {' and '.join(parts)}" if parts else None
