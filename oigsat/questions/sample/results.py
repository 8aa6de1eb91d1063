"""What ``solve`` and ``check`` return for one sample."""

from dataclasses import asdict, dataclass, field, replace
from fractions import Fraction
from typing import Any, Literal, Self

from oigsat.classes.core import Labelling
from oigsat.engine.choice import Answer
from oigsat.graphs.evidence import Orientation, VertexSet
from oigsat.graphs.one_inclusion import Edge, Graph
from oigsat.graphs.setting import Setting
from oigsat.questions.sample.alternatives import Clash, Listing
from oigsat.questions.sample.losses import Weighting
from oigsat.questions.sample.predictions import spell
from oigsat.questions.sample.question import SampleLearner, SampleQuestion
from oigsat.support.bounds import Bounded, Least, Verdict
from oigsat.support.result import Result, exact
from oigsat.support.table import Table


@dataclass(frozen=True)
class _SampleResult(Bounded, Result):
    """Bounds on the least α of one sample, with their evidence.

    ``upper`` is None only under side constraints, if no orientation that obeys them was found.
    ``clash`` names the side constraints to blame, if the answer is "no" because of them.
    """

    engine: str
    sample: tuple[str, ...]
    clash: Clash | None
    _question: SampleQuestion | None = field(repr=False)
    _setting: Setting = field(repr=False)
    _listing: Listing | None = field(repr=False)
    _answer: Answer[SampleLearner] = field(repr=False)

    @property
    def _oriented(self) -> Orientation[Graph] | None:
        """The learner, for a caller that takes no loss."""
        learner = self._answer.learner
        assert learner is None or isinstance(learner, Orientation)
        return learner

    @property
    def _infeasible(self) -> bool:
        return self._question is not None and self.lower > self._question.ceiling

    def _first_rows(self, count: int) -> Self:
        if (listing := self._listing) is None:
            return self
        kept = listing.orientations[:count]
        return replace(
            self, _listing=replace(listing, orientations=kept, complete=False, cut_short=True)
        )

    def orientation(self) -> dict[Edge, dict[str, Fraction]] | None:
        """The learner behind ``upper``: for each edge with a choice, each label's probability.

        An edge is a labelling of the sample with None at the hidden position. With lists, these
        are the probabilities of being listed.
        """
        learner = self._answer.learner
        return None if learner is None else learner.predictions()

    def orientations(self) -> list[dict[Edge, str]]:
        """The distinct valid orientations that ``enumerate`` asked for: a label for each edge."""
        listed = self._listing.orientations if self._listing else []
        return [{edge: label for edge, (label,) in each.predictions().items()} for each in listed]

    @property
    def enumerated_all(self) -> bool:
        """Whether the solver found that there are no more than ``orientations()``."""
        return self._listing is not None and self._listing.complete

    def _spelt_orientations(self) -> list[list[str]]:
        return [[spell(*pair) for pair in each.items()] for each in self.orientations()]

    def witness(self) -> list[Labelling] | None:
        """The vertex set behind ``lower``, if that is what it rests on."""
        refutation = self._answer.refutation
        if not (self._question and isinstance(refutation, VertexSet | Weighting)):
            return None
        return self._question.graph.labellings(refutation.vertices)

    def _bounds_json(self) -> dict[str, Any]:
        listing = {
            "orientations": self._spelt_orientations(),
            "enumerated_all": self.enumerated_all,
        }
        return {
            **super()._bounds_json(),
            "engine": self.engine,
            "agreeing": list(self._answer.agreeing),
            "lower_evidence": self._answer.lower_evidence,
            "sample": list(self.sample),
            **({"clash": asdict(self.clash)} if self.clash else {}),
            **(listing if self._listing else {}),
        }

    def _evidence_lines(self) -> list[str]:
        answer, lines = self._answer, []
        learner, refutation = answer.learner, answer.refutation
        if learner is not None:
            graph = learner.graph
            what = "predictions for" if self._setting.loss else "an orientation of"
            lines.append(
                f"α ≤ {self.upper}: {what} {graph.edge_count:,} edges "
                f"on {graph.vertex_count:,} vertices"
            )
        if self._infeasible:
            lines.append(f"evidence: {answer.lower_evidence}")
        elif self.lower > 0:
            size = ""
            if isinstance(refutation, VertexSet | Weighting) and refutation.value == self.lower:
                size = f", {len(refutation.vertices):,} vertices"
            lines.append(f"α ≥ {self.lower}: {answer.lower_evidence}{size}")
        agreeing = f" ({', '.join(answer.agreeing)} finished and agree)" if answer.agreeing else ""
        lines.append(f"engine: {self.engine}{agreeing}; {self._sources_text()}")
        return lines + self._alternative_lines()

    def _alternative_lines(self) -> list[str]:
        if clash := self.clash:
            size = "none can be left out" if clash.minimal else "time ran out while shrinking them"
            return [
                f"these side constraints clash ({size}):",
                *(f"  --require {text}" for text in clash.require),
                *(f"  --forbid {text}" for text in clash.forbid),
            ]
        if not (listing := self._listing):
            return []
        rest = "time ran out" if listing.cut_short else "there may be more"
        rest = "the solver finds no more" if listing.complete else rest
        rows = ("  " + " ".join(texts) for texts in self._spelt_orientations())
        return [f"valid orientations: {len(listing.orientations):,} ({rest})", *rows]

    @property
    def exit_status(self) -> int:
        return 3 if self._listing and self._listing.cut_short else super().exit_status


@dataclass(frozen=True)
class Solution(_SampleResult, Least):
    """The least α on one sample. If the bounds differ, ``alpha`` is None.

    The status is "infeasible" if side constraints leave no orientation at any α.
    """

    @property
    def status(self) -> Literal["optimal", "unknown", "infeasible"]:
        if self._infeasible:
            return "infeasible"
        return "unknown" if self.alpha is None else "optimal"

    @property
    def error_rate(self) -> Fraction | None:
        return None if self.alpha is None else self.alpha / len(self.sample)

    def _json_fields(self) -> dict[str, Any]:
        numbers = {"alpha": exact(self.alpha), "error_rate": exact(self.error_rate)}
        return {"status": self.status, **numbers, **self._bounds_json()}

    def _summary(self) -> list[str]:
        value = f"α = {self.alpha}, error rate {self.error_rate}"
        if self.status == "infeasible":
            value = "no orientation obeys the side constraints"
        elif self.alpha is None:
            value = f"{self.lower} ≤ α" + ("" if self.upper is None else f" ≤ {self.upper}")
        where = f"({self._setting}, n = {len(self.sample)})"
        return [f"{self.status}: {value} {where}", *self._evidence_lines()]

    def table(self) -> Table:
        row = (len(self.sample), self.status, self.alpha, self.error_rate, self.lower, self.upper)
        return Table(("n", "status", "alpha", "error rate", "lower", "upper"), (row,))


@dataclass(frozen=True)
class Decision(_SampleResult):
    """Whether one sample's graph is ``alpha``-coorientable."""

    alpha: Fraction
    status: Verdict

    def _json_fields(self) -> dict[str, Any]:
        return {"status": self.status, "alpha": exact(self.alpha), **self._bounds_json()}

    def _summary(self) -> list[str]:
        verb = {"holds": "is", "fails": "is not", "unknown": "may or may not be"}[self.status]
        where = f"({self._setting}, n = {len(self.sample)})"
        headline = f"{self.status}: the graph {verb} {self.alpha}-coorientable {where}"
        return [headline, *self._evidence_lines()]

    def table(self) -> Table:
        return Table(("n", "alpha", "status"), ((len(self.sample), self.alpha, self.status),))
