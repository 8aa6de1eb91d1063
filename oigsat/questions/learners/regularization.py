"""``regularizer``: an optimal orientation as a function ψ to minimize along with the loss."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Literal, Self, Unpack

import numpy as np

from oigsat.classes.core import HypothesisClass, Labelling
from oigsat.classes.load import Source
from oigsat.errors import InputError
from oigsat.graphs import flow
from oigsat.graphs.evidence import Orientation
from oigsat.graphs.one_inclusion import Graph
from oigsat.graphs.setting import PLAIN, ListAndEngineOptions, Setting, takes_options
from oigsat.questions.learners import fewest
from oigsat.questions.learners.levels import blind_to_copies, psi_values
from oigsat.questions.sample.job import SampleJob
from oigsat.questions.sample.results import Decision, Solution
from oigsat.support.arrays import Ints
from oigsat.support.bounds import Least
from oigsat.support.files import PathLike
from oigsat.support.finishing import job, so_far
from oigsat.support.limits import require_within
from oigsat.support.result import Provenance, Result, exact
from oigsat.support.run import Run, start_run
from oigsat.support.table import Table

# A label in a list, and then in its text, takes the memory of this many cells of a graph.
_CELLS_PER_LABEL = 12


@dataclass(frozen=True)
class Regularizer(Result, Least):
    """A ψ on the labellings of a sample, whose learner makes at most ``upper`` mistakes.

    No ψ of its kind does better than ``lower``. ``optimum`` and ``fractional_optimum`` are the
    least α of all deterministic and of all randomized learners, or None if the time ran out.
    ``levels`` counts ψ's distinct values; after ``fewest_levels``, no ψ that is as good has fewer
    than ``levels_lower``, which rests on ``levels_evidence``.
    """

    lower: Fraction
    upper: Fraction
    engine: str
    sample: tuple[str, ...]
    by_test_point: bool
    optimum: Fraction | None = None
    fractional_optimum: Fraction | None = None
    levels: int | None = None
    levels_lower: int | None = None
    levels_evidence: str | None = None
    # On the sorted sample, where position i of ``sample`` is position ``_places[i]``.
    _orientation: Orientation[Graph] | None = field(default=None, repr=False)
    _places: tuple[int, ...] = field(default=(), repr=False)
    _setting: Setting = field(default=PLAIN, repr=False)
    _most_rows: int | None = field(default=None, repr=False)

    def _first_rows(self, count: int) -> Self:
        return replace(self, _most_rows=count)

    @property
    def _row_count(self) -> int:
        return len(self._orientation.graph.credit[: self._most_rows]) if self._orientation else 0

    @property
    def status(self) -> Literal["optimal", "unknown"]:
        return "optimal" if self.provenance.exactness == "exact" else "unknown"

    def psi(self, position: int | None = None) -> dict[Labelling, Fraction]:
        """ψ of each vertex, when the test point is ``sample[position]``.

        Only a regularizer ``by_test_point`` needs the position. Empty if none was found in time.
        """
        n = len(self.sample)
        if (self.by_test_point or position is not None) and position not in range(n):
            raise InputError(f"give the test point's position, from 0 to {n - 1}")
        return dict(zip(self._labellings(), self._values(position), strict=True))

    def _labellings(self) -> list[Labelling]:
        if self._orientation is None or not self._row_count:
            return []
        rows = self._orientation.graph.labellings(np.arange(self._row_count))
        if self._places == tuple(range(len(self.sample))):
            return rows
        return [tuple(row[place] for place in self._places) for row in rows]

    def _values(self, position: int | None) -> list[Fraction]:
        if (orientation := self._orientation) is None or not self._row_count:
            return []
        if position is None or not self.by_test_point:
            return psi_values(orientation.levels, len(self.sample), self._row_count)
        graph, place = orientation.graph, self._places[position]
        slots = slice(*graph.edge_start[graph.position_start[place : place + 2]])
        level: Ints = np.zeros(graph.vertex_count, np.int32)
        level[graph.members[slots]] = 1 - orientation.share[slots]
        return psi_values(level, len(self.sample), self._row_count)

    def _json_fields(self) -> dict[str, Any]:
        places: list[dict[str, Any]] = [{}]
        if self.by_test_point:
            places = [{"position": i, "at": point} for i, point in enumerate(self.sample)]
            cells = _CELLS_PER_LABEL * self._row_count * len(self.sample) ** 2
            what = "the JSON of ψ at every test point, unlike its --format csv,"
            require_within("max_graph_size", cells, what)
        labellings = self._labellings()
        numbers = ("alpha", "lower", "upper", "optimum", "fractional_optimum")
        plain = ("engine", "by_test_point", "levels", "levels_lower", "levels_evidence")
        return {
            "status": self.status,
            **{name: exact(getattr(self, name)) for name in numbers},
            **{name: getattr(self, name) for name in plain},
            "sample": list(self.sample),
            "psi": [
                {"labels": list(labels), "value": exact(value), **place}
                for place in places
                for labels, value in zip(
                    labellings, self._values(place.get("position")), strict=True
                )
            ],
        }

    def _summary(self) -> list[str]:
        n = len(self.sample)
        value = f"{self.lower} ≤ α ≤ {self.upper}"
        if self.alpha is not None:
            value = f"α = {self.alpha}, error rate {self.alpha / n}"
        setting = "agnostic" if self._setting.agnostic else "realizable"
        setting += self._setting.extensions_text
        kind = "ψ by test point" if self.by_test_point else "one ψ for all test points"
        lines = [f"{self.status}: {value} ({setting}, {kind}, n = {n})"]
        others = {"deterministic": self.optimum, "randomized": self.fractional_optimum}
        for learners, optimum in others.items():
            if optimum is not None:
                factor = f" (factor {self.alpha / optimum})" if self.alpha and optimum else ""
                lines.append(f"best {learners} learner: α = {optimum}{factor}")
        if self.levels is not None:
            least = ""
            if self.levels_lower == self.levels:
                least = f", the fewest (evidence: {self.levels_evidence})"
            elif self.levels_lower is not None:
                least = (
                    f"; the time ran out, and the fewest is at least {self.levels_lower} "
                    f"(evidence: {self.levels_evidence})"
                )
            lines.append(f"levels: {self.levels}{least}")
        return [*lines, f"engine: {self.engine}"]

    def table(self) -> Table:
        heads = [f"psi at {point}" for point in self.sample] if self.by_test_point else ["psi"]
        columns = map(self._values, range(len(heads)))
        rows = [(*row, *values) for row, *values in zip(self._labellings(), *columns, strict=True)]
        return Table((*self.sample, *heads), tuple(rows))

    def _details(self) -> Table | None:
        return None if self._orientation is None else self.table()


@takes_options
@job
def regularizer(
    hypotheses: Source,
    *,
    sample: Iterable[object] | None = None,
    fewest_levels: bool = False,
    by_test_point: bool = False,
    certificate: PathLike | None = None,
    **options: Unpack[ListAndEngineOptions],
) -> Regularizer:
    """A ψ with values in [0, 1/n) such that minimizing loss + ψ makes the fewest mistakes.

    >>> star = regularizer("ball:3,1", fewest_levels=True)
    >>> star.alpha, star.levels, star.psi()["0", "0", "0"]
    (Fraction(1, 1), 2, Fraction(0, 1))
    """
    if fewest_levels and by_test_point:
        raise InputError("--fewest-levels clashes with --by-test-point, whose ψ has two levels")
    run, setting = start_run(options, certificate), Setting.of(options, acyclic=not by_test_point)
    if fewest_levels:
        setting.refuse("--fewest-levels", "list_size")
    loaded = setting.load(hypotheses)
    return regularize(loaded, loaded.sample_indices(sample), setting, run, fewest_levels)


def regularize(
    loaded: HypothesisClass,
    points: tuple[int, ...],
    setting: Setting,
    run: Run,
    fewest_levels: bool = False,
) -> Regularizer:
    by_test_point = not setting.acyclic
    names = tuple(loaded.points[point] for point in points)

    def watch(known: Solution | Decision) -> None:
        upper = known.upper if known.upper is not None else Fraction(len(points))
        provenance = Provenance.of(loaded, "bound", **setting.to_json(), sample=names)
        fields = known.lower, upper, known.engine, names, by_test_point
        so_far(Regularizer(*fields, _setting=setting, provenance=provenance))

    # The learners sort their sample, and this is to be the ψ that they use.
    answer = SampleJob(loaded, tuple(sorted(points)), setting, run, watch=watch).solve()
    orientation = answer._oriented

    found: dict[str, Any] = {}
    if orientation is not None and orientation.graph.vertex_count:
        for name, fractional in (("optimum", False), ("fractional_optimum", True)):
            bounds = flow.optimize(
                orientation.graph,
                replace(setting, acyclic=False, fractional=fractional),
                run.deadline,
            )
            found[name] = bounds.upper if bounds.closed else None
        if by_test_point:
            found["levels"] = 2 if orientation.graph.edge_count else 1
        else:
            ranking = fewest.Ranking(blind_to_copies(orientation))
            if fewest_levels:
                ranking, found["levels_lower"], found["levels_evidence"] = fewest.fewest_levels(
                    ranking, run
                )
            orientation, found["levels"] = ranking.orientation, int(ranking.value) + 1
    upper = Fraction(len(points)) if orientation is None else orientation.value
    settled = orientation is not None and upper == answer.lower
    if settled and fewest_levels:
        settled = found.get("levels") == found.get("levels_lower")
    return Regularizer(
        answer.lower,
        upper,
        answer.engine,
        names,
        by_test_point,
        **found,
        _orientation=orientation,
        _setting=setting,
        _places=tuple(np.argsort(np.argsort(points, kind="stable")).tolist()),
        provenance=Provenance.of(
            loaded, "exact" if settled else "bound", **setting.to_json(), sample=names
        ),
    )
