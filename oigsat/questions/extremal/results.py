"""The answer to a question about every class."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Literal, Self

from oigsat.classes.core import HypothesisClass
from oigsat.classes.readers.notices import counted
from oigsat.classes.writing import ClassTable
from oigsat.questions.extremal.conditions import Classes
from oigsat.questions.extremal.implied import in_words
from oigsat.questions.extremal.own import name_of
from oigsat.questions.extremal.question import Refutation
from oigsat.support.result import Provenance, Result, exact
from oigsat.support.table import Table
from oigsat.version import __version__

Status = Literal["optimal", "found", "none", "unknown"]

TRIVIAL = "no class on these points and labels goes further"
TRIVIAL_WITHIN = "no class within that one goes further"
UNCHECKED = "the solver's word, which trusts the encoder and its symmetry breaking"
CHECKED = "a checked DRAT proof, which trusts the encoder and its symmetry breaking"


def grounds(refutation: Refutation) -> dict[str, Any]:
    """The fields of a result that say what a refutation rests on."""
    if refutation.lemmas:
        return {"refutation": in_words(refutation.lemmas), "lemmas": refutation.lemmas}
    classes, words = refutation.classes, CHECKED if refutation.proofs else UNCHECKED
    if not classes.symmetry_breaking:
        words = words.removesuffix(" and its symmetry breaking")
    if tests := " and ".join(map(name_of, classes.own.tests)):
        words += f", and the answers of {tests} on the classes that the solver proposed"
    return {"refutation": words}


def _rows(hypotheses: HypothesisClass) -> list[tuple[str, ...]]:
    return list(map(hypotheses.row, range(len(hypotheses))))


@dataclass(frozen=True)
class Extremal(Result):
    """``hypotheses`` is the best class found, and ``value`` its value of the objective.

    The optimum is from ``lower`` to ``upper``. ``refutation`` says what it rests on that no class
    meets the conditions; or, if one does, that none also meets ``refuted``. ``classes`` are those
    that were enumerated. All of it holds ``within`` that universe and among the classes that are
    ``invariant`` so. ``found_under`` is a further group that the search tried by itself.
    ``lemmas`` names those that gave the refutation, if it needed no search.
    """

    status: Status
    _asked: Classes = field(repr=False)
    hypotheses: HypothesisClass | None = None
    refutation: str | None = None
    objective: str | None = None
    value: Fraction | None = None
    lower: Fraction | None = None
    upper: Fraction | None = None
    classes: tuple[HypothesisClass, ...] | None = None
    enumerated_all: bool | None = None
    refuted: str | None = None
    found_under: tuple[str, ...] = ()
    lemmas: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, status: Status, asked: Classes, found: HypothesisClass | None, **more: Any
    ) -> "Extremal":
        conventions = asked.to_json() | {"objective": more.get("objective")}
        if asked.own.tests:
            conventions["functions"] = list(map(name_of, asked.own.tests))
        digest, exactness = found.digest if found else "", status != "unknown"
        provenance = Provenance(digest, __version__, conventions, "exact" if exactness else "bound")
        return cls(status, asked, found, **more, provenance=provenance)

    @property
    def _says_something(self) -> bool:
        return self.status != "unknown" or self.hypotheses is not None

    @property
    def within(self) -> str | None:
        universe = self._asked.universe
        if universe.within is None:
            return None
        return universe.name or f"the given class of {counted(universe.count, 'hypothesis')}"

    @property
    def invariant(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.name for each in self._asked.universe.group))

    def _json_fields(self) -> dict[str, Any]:
        fields = {
            "status": self.status,
            "objective": self.objective,
            **{name: exact(getattr(self, name)) for name in ("value", "lower", "upper")},
            "hypotheses": self.hypotheses and _rows(self.hypotheses),
            "refutation": self.refutation,
            "lemmas": list(self.lemmas),
            "refuted": self.refuted,
            "within": self.within,
            "invariant": list(self.invariant),
            "found_under": list(self.found_under),
        }
        if self.classes is None:
            return fields
        listed = list(map(_rows, self.classes))
        return fields | {"classes": listed, "enumerated_all": self.enumerated_all}

    def _summary(self) -> list[str]:
        asked, found = self._asked, self.hypotheses
        scope = f"on {counted(asked.points, 'point')} and {asked.labels} labels"
        scope = f"within {self.within}" if self.within else scope
        if asked.list_size > 1:
            scope += f", with lists of {asked.list_size}"
        if self.invariant:
            scope += f", invariant under {' and '.join(self.invariant)}"
        if asked.list_size > 1 or self.invariant:
            scope += ","
        where = asked.in_words or "size>=1"
        if found is None:
            headline = "no class" if self.status == "none" else "it is undecided whether a class"
            lines = [f"{self.status}: {headline} {scope} has {where}"]
        elif self.objective is None:
            lines = [f"{self.status}: a class {scope} has {where}"]
        else:
            sense, quantity = self.objective.split()
            value = self.value if self.lower == self.upper else f"from {self.lower} to {self.upper}"
            best = "greatest" if sense == "maximize" else "least"
            lines = [f"{self.status}: the {best} {quantity} {scope} where {where} is {value}"]
        if self.refutation:
            which = f"class with {self.refuted}" if self.refuted else "better class"
            lines.append(f"no {which if found else 'class'}: {self.refutation}")
        if self.found_under:
            lines.append(f"found among those invariant under {' and '.join(self.found_under)}")
        if self.classes is not None:
            count = "1 class" if len(self.classes) == 1 else f"{len(self.classes):,} classes"
            others = "there are no more" if self.enumerated_all else "there may be more"
            if asked.own.tests:
                lines.append(f"{count}; {others}")
            elif asked.own:
                lines.append(f"{count} up to renamings that keep your constraints; {others}")
            else:
                lines.append(f"{count} up to renaming; {others}")
        elif found is not None:
            lines.append(f"a class of {counted(len(found), 'hypothesis')}, measured again:")
        return lines

    def table(self) -> Table:
        """The class; or those that were enumerated, by number."""
        if self.classes:
            rows = [(str(i), *row) for i, each in enumerate(self.classes, 1) for row in _rows(each)]
            return Table(("class", *self._asked.universe.names[0]), tuple(rows))
        if self.hypotheses is None:
            return Table(("status",), ((self.status,),))
        return ClassTable.of(self.hypotheses)

    def _details(self) -> Table | None:
        return None if self.hypotheses is None else self.table()

    def _first_rows(self, count: int) -> Self:
        if len(self.classes or ()) <= count:
            return self
        return replace(self, classes=self.classes and self.classes[:count], enumerated_all=False)
