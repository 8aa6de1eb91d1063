"""Whether some class meets the conditions, as a model. encodings/extremal.md has the proofs."""

import math
from itertools import groupby

import numpy as np

from oigsat.model.constraints import Model
from oigsat.questions.dimensions.no_clash import clashes
from oigsat.questions.extremal.clauses import TRUE
from oigsat.questions.extremal.conditions import Classes, Comparison
from oigsat.questions.extremal.constraints import Constraints, Style
from oigsat.questions.extremal.cuts import AnyCut, Cut, Rejected, Teacher
from oigsat.questions.extremal.implied import Lemmas, Limits, cases, contradiction, refuting_lemmas
from oigsat.questions.extremal.layout import Row
from oigsat.questions.extremal.own import Gate
from oigsat.questions.extremal.quantities import QUANTITIES
from oigsat.questions.extremal.symmetry import comparisons
from oigsat.support.arrays import Ints
from oigsat.support.deadline import NEVER, Deadline

# Rows compare classes as binary numbers, which must stay small.
_BITS_IN_A_ROW = 6


class Encoding(Constraints):
    """Each step of building it raises ``OutOfTime`` once the deadline has passed."""

    def __init__(self, classes: Classes, style: Style, deadline: Deadline = NEVER) -> None:
        is_lone = classes.demands == 1 and not classes.is_lopsided
        super().__init__(classes.universe, style, is_lone, deadline)
        self.classes, self.needs_tests = classes, bool(classes.own.tests)
        self.sizes: Ints | None = None

    @property
    def lemmas(self) -> Lemmas:
        """Those by which the formula has the empty clause, if it has."""
        return refuting_lemmas(self.classes)

    def build(self) -> Model:
        if self._is_contradictory():
            self.add(-TRUE)
            return self.finish()
        for quantity, bound in self._upper_bounds().items():
            QUANTITIES[quantity].at_most(self, bound)
        for quantity, bound in self.classes.bounds(">").items():
            QUANTITIES[quantity].at_least(self, bound)
        for comparison in self.classes.comparisons:
            self._compare(comparison)
        self._add_own()
        if self.style.counted:
            self.sizes = self.size_digits(self.has)
        if self.classes.symmetry_breaking:
            self._break_symmetry()
        else:
            self.add(rest=self.variables)
        return self.finish()

    def _is_contradictory(self) -> bool:
        lower, upper = self.classes.bounds(">"), self.classes.bounds("<")
        return bool(contradiction(self.universe, lower, upper))

    def _upper_bounds(self) -> Limits:
        upper = self.classes.bounds("<")
        if upper.get("ds", math.inf) < upper.get("natarajan", math.inf):
            # A box is the pseudo-cube that propagation finds soonest.
            upper["natarajan"] = upper["ds"]
        return upper

    def _compare(self, comparison: Comparison) -> None:
        """Some case holds. Each has a copy of the class, empty unless chosen."""
        greater, smaller = QUANTITIES[comparison.greater], QUANTITIES[comparison.smaller]
        has, chosen = self.has, []
        for (most, least), ruled_out in cases(self.classes, comparison).items():
            if ruled_out:
                continue
            self.premise = int(self.fresh("between", 1)[0])
            copy = self.fresh("copy", len(self.variables))
            self.add(-self.premise, -self.variables, copy)
            self.add(-copy, self.variables)
            self.add(-copy, self.premise)
            self.has = copy[self.universe.orbit]
            chosen.append(self.premise)
            if most < smaller.extremes(self.universe).highest:
                smaller.at_most(self, most)
            if least > greater.extremes(self.universe).lowest:
                greater.at_least(self, least)
        self.has, self.premise = has, TRUE
        self.add(rest=np.array(chosen, np.int32))

    def _add_own(self) -> None:
        own = self.classes.own
        own = own.on_orbits(self.universe.orbit) if self.universe.group else own
        for size, alike in groupby(sorted(own.clauses, key=len), len):
            if size:
                self.add(rest=np.array(list(alike), np.int32))
            else:
                self.add(-TRUE)
        for gate in own.gates:
            self._demand(gate, TRUE)

    def _demand(self, gate: Gate, premise: int) -> None:
        """No gate is negated, so an inner one has only to follow from its variable."""
        literals = np.empty(len(gate.terms), np.int32)
        for place, (_, term) in enumerate(gate.terms):
            if isinstance(term, int):
                literals[place] = term
            else:
                literals[place] = self.fresh("gate", 1)[0]
                self._demand(term, int(literals[place]))
        weights = np.array([weight for weight, _ in gate.terms])
        if gate.least == 1:
            self.add(-premise, rest=literals)
        elif gate.least == weights.sum():
            self.add(-premise, literals)
        else:
            self.enough(literals, weights, gate.least, premise)

    def _break_symmetry(self) -> None:
        leading, exchanges, fronts = comparisons(self.universe, self.classes.own, self.deadline)
        self.add(rest=self.variables[leading])
        if not self.linear:
            self.not_less([(one + 1, other + 1) for one, other in (*exchanges, *fronts)])
            return
        for one, other in exchanges:
            one, other = one[:_BITS_IN_A_ROW] + 1, other[:_BITS_IN_A_ROW] + 1
            powers = 2 ** np.arange(len(one))[::-1]
            # A variable may stand on both sides, which one row of a file cannot say.
            if not np.intersect1d(one, other).size:
                self.weighs_at_most(np.append(-one, other), np.tile(powers, 2), int(powers.sum()))

    def clauses(self, cut: AnyCut) -> list[list[int]]:
        if isinstance(cut, Rejected):
            return [self.other_than(cut.rows)]
        if isinstance(cut, Teacher):
            return self._clashing(cut)
        return [self._without(cut)]

    def other_than(self, rows: Row) -> list[int]:
        inside = np.isin(self.variables, self.has[list(rows)])
        return list(np.where(inside, -self.variables, self.variables).tolist())

    def _clashing(self, teacher: Teacher) -> list[list[int]]:
        """Where sets of that size must not suffice, the witness has two rows whose sets clash."""
        rows, orbit = self.universe.layout.rows, self.universe.orbit
        one, other = np.nonzero(clashes(rows, teacher.chosen(self.universe.points)))
        size, found = max(map(len, teacher.sets)), []
        for premise, bound, both in self.unteachable:
            if size < bound:
                pairs = np.unique(both[orbit[one], orbit[other]]).tolist()
                found.append(pairs if premise == TRUE else [-premise, *pairs])
        return found

    def _without(self, cut: Cut) -> list[int]:
        """The class does not have all the cut's rows, or their labels on the cut's points."""
        literals = self.has[list(cut.rows)]
        if cut.points in self._shadows:
            cells = self.universe.layout.project(cut.points)[0]
            literals = self._shadows[cut.points][
                cells.find(self.universe.rows(cut.rows)[:, cut.points])
            ]
        return list(dict.fromkeys((-literals).tolist()))
