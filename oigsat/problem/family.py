"""The tables that a search keeps to: those that a group preserves, or those with few values.

In such a table hypotheses tie, and ties count against the learner.
"""

from dataclasses import dataclass, field
from fractions import Fraction

from oigsat.problem.cases import Cases
from oigsat.problem.group import Group
from oigsat.problem.layout import Layout
from oigsat.problem.psi import Psi
from oigsat.problem.rules import Rule, Tiers
from oigsat.support.arrays import Floats


@dataclass(frozen=True)
class Family:
    # Whether its values are added to the training loss, or only break the ties in that.
    soft: bool
    group: Group = field(default_factory=Group)
    # How many different values the whole table may have.
    most_values: int | None = None

    def rule(self, layout: Layout, table: Floats, cases: Cases, level: Fraction) -> Rule:
        """From a row of values for each key, among which 1 is a mean loss of ``level``."""
        keys = layout.every_key(len(cases.hypotheses.points))
        if self.soft:
            return Psi.with_ties(layout, keys, table, level)
        return Tiers.of(layout, keys, table)
