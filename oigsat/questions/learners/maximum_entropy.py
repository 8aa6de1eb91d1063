"""``entropy``: the maximum-entropy learner on one sample."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Literal, NamedTuple, Self, Unpack

import numpy as np

from oigsat.classes.core import Labelling
from oigsat.classes.load import Source
from oigsat.errors import InputError, OigsatError
from oigsat.graphs.evidence import DenseSet
from oigsat.graphs.one_inclusion import Edge
from oigsat.graphs.setting import ListAndEngineOptions, Setting, takes_options
from oigsat.questions.learners.base import Seed, draw_label, generator
from oigsat.questions.learners.dual import TOLERANCE
from oigsat.questions.learners.edges import find_edge
from oigsat.questions.learners.prior import Prior, find_prior, infeasible
from oigsat.questions.sample.job import SampleJob
from oigsat.questions.sample.results import Decision, Solution
from oigsat.support.files import PathLike
from oigsat.support.finishing import job, so_far
from oigsat.support.notation import Exact, exact_number
from oigsat.support.result import Provenance, Result, exact
from oigsat.support.run import start_run
from oigsat.support.table import Cell, Table

Status = Literal["converged", "did not converge", "unknown"]


class Weight(NamedTuple):
    """One vertex of the prior. ``expected_error`` counts mistakes beyond the vertex's credit."""

    tier: int
    log_weight: float
    expected_error: float


@dataclass(frozen=True)
class MaximumEntropy(Result):
    """The distribution on orientations with the most entropy, in nats, that meets ``alpha``.

    ``alpha`` and the tiers are exact; ``entropy``, ``violation`` and ``gap`` are floats. All are
    None if the time ran out before α was known to suffice. If it ran out later, the status is
    "unknown" too, and the prior is the last one tried. The least α is between ``lower`` and
    ``upper``. An *edge* is a labelling with None at the hidden position.
    """

    status: Status
    sample: tuple[str, ...]
    lower: Fraction
    upper: Fraction
    alpha: Fraction | None = None
    entropy: float | None = None
    violation: float | None = None
    gap: float | None = None
    _prior: Prior | None = field(default=None, repr=False)
    _most_rows: int | None = field(default=None, repr=False)

    def _first_rows(self, count: int) -> Self:
        return replace(self, _most_rows=count)

    @property
    def _row_count(self) -> int:
        return len(self._prior.tier[: self._most_rows]) if self._prior else 0

    @property
    def exit_status(self) -> int:
        return 0 if self.status == "converged" else 3

    def prior(self) -> dict[Labelling, Weight]:
        """Each vertex's tier (0 wins), log weight within that tier, and expected error."""
        if (prior := self._prior) is None:
            return {}
        listed = np.arange(self._row_count)
        rows = prior.graph.labellings(listed)
        numbers = (each[listed].tolist() for each in (prior.tier, prior.log_weight, prior.error))
        return {labels: Weight(*weight) for labels, *weight in zip(rows, *numbers, strict=True)}

    def posterior(self, edge: Sequence[object]) -> dict[str, float]:
        """For each label that completes the edge, the probability that it is said, or listed."""
        prior, (codes, slots) = self._found, self._edge(edge)
        chances = [1.0] * len(codes) if slots is None else prior.chance[slots].tolist()
        return dict(zip(prior.graph.hypotheses.spell(codes), chances, strict=True))

    def _edge(self, edge: Sequence[object]) -> tuple[list[int], slice | None]:
        graph, labels = self._found.graph, list(edge)
        if len(labels) != len(self.sample) or labels.count(None) != 1:
            raise InputError(
                f"an edge has {len(self.sample)} labels, of which the hidden one is None"
            )
        shown = [graph.hypotheses.label_index(label) for label in labels if label is not None]
        return find_edge(graph, shown, labels.index(None))

    def draw_prediction(self, edge: Sequence[object], seed: Seed = None) -> str | tuple[str, ...]:
        """A label drawn from the edge's posterior, or with a list size a tuple of them."""
        if self._has_lists:
            return self._found.draw_list(*self._edge(edge), generator(seed))
        return draw_label(self.posterior(edge), seed)

    def draw_orientation(self, seed: Seed = None) -> dict[Edge, str | tuple[str, ...]]:
        """The same for each edge with a choice, drawn independently."""
        drawn = self._found.draw(generator(seed)).predictions()
        if self._has_lists:
            return {edge: tuple(labels) for edge, labels in drawn.items()}
        return {edge: next(iter(labels)) for edge, labels in drawn.items()}

    @property
    def _has_lists(self) -> bool:
        return self._found.graph.list_size > 1

    def psi(self, distribution: Mapping[Sequence[object], float], scale: float = 1.0) -> float:
        """The relative-entropy regularizer of a distribution P on vertices.

        It is (arctan KL(P ‖ ρ) + t·π/2) / ``scale``, where ρ gives each tier the same mass and t is
        the last tier that P uses. Of the distributions on an edge, the posterior has the least.
        """
        if self._has_lists:
            raise InputError("psi is about distributions on vertices, and a list is no vertex")
        prior = self._found
        mass = np.array([float(chance) for chance in distribution.values()])
        if not (abs(mass.sum() - 1) <= 1e-9 and mass.min() >= 0):
            raise InputError("a distribution's probabilities are at least 0 and sum to 1")
        if not scale > 0:
            raise InputError(f"scale must be above 0, not {scale}")
        mass = np.bincount(list(map(self._vertex, distribution)), mass)
        used = np.flatnonzero(mass)
        log_prior = prior.log_weight[used] - math.log(prior.tier.max() + 1)
        divergence = float(mass[used] @ (np.log(mass[used]) - log_prior))
        return (math.atan(max(divergence, 0)) + int(prior.tier[used].max()) * math.pi / 2) / scale

    def _vertex(self, labelling: Sequence[object]) -> int:
        graph = self._found.graph
        codes = list(map(graph.hypotheses.label_index, labelling))
        vertex = graph.find(codes) if len(codes) == len(self.sample) else None
        if vertex is None:
            raise InputError(f"{labelling!r} is not a vertex of this sample's graph")
        return vertex

    @property
    def _found(self) -> Prior:
        if self._prior is None:
            raise OigsatError("the time ran out before there was a prior")
        return self._prior

    def _json_fields(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "alpha": exact(self.alpha),
            "lower": exact(self.lower),
            "upper": exact(self.upper),
            "entropy": self.entropy,
            "violation": self.violation,
            "gap": self.gap,
            "sample": list(self.sample),
            "prior": [
                {"labels": list(labels), **weight._asdict()}
                for labels, weight in self.prior().items()
            ],
        }

    def _summary(self) -> list[str]:
        if self._prior is None:
            return [f"unknown: no prior yet; the least α is from {self.lower} to {self.upper}"]
        setting = "agnostic" if self._prior.graph.agnostic else "realizable"
        setting += Setting.of(self.provenance.conventions).extensions_text
        lead = f"{self.status}:"
        if self.status == "unknown":
            lead += " the time ran out; the last prior has"
        rule = "a list fills" if self._has_lists else "an edge draws"
        return [
            f"{lead} entropy {self.entropy:.8f} nats (numerical) at α = {self.alpha} "
            f"({setting}, n = {len(self.sample)})",
            f"largest violation {self.violation:.1e}, duality gap {self.gap:.1e} "
            f"(each must be at most {TOLERANCE:.0e})",
            f"tiers: {self._prior.tier.max(initial=-1) + 1} (exact); {rule} from its lowest",
        ]

    def table(self) -> Table:
        rows: Iterable[tuple[Cell, ...]] = (
            # Adding 0.0 turns −0.0 into 0.0.
            (*labels, tier, round(log_weight, 8) + 0.0, round(error, 8) + 0.0)
            for labels, (tier, log_weight, error) in self.prior().items()
        )
        return Table((*self.sample, "tier", "log weight", "expected error"), tuple(rows))

    def _details(self) -> Table | None:
        return None if self._prior is None else self.table()


@takes_options
@job
def entropy(
    hypotheses: Source,
    *,
    alpha: Exact | None = None,
    sample: Iterable[object] | None = None,
    fractional: bool = False,
    certificate: PathLike | None = None,
    **options: Unpack[ListAndEngineOptions],
) -> MaximumEntropy:
    """The maximum-entropy learner at ``alpha``; by default, at the α that ``solve`` gives.

    >>> entropy(["00", "01", "10", "11", "20"]).posterior([None, 0])
    {'0': 0.5, '1': 0.5, '2': 0.0}
    """
    run = start_run(options, certificate)
    wanted = None if alpha is None else exact_number(alpha, "--alpha")
    setting = Setting.of(options, fractional=fractional or bool(wanted and wanted.denominator > 1))
    if run.engine == "sat" and setting.fractional and not fractional:
        raise InputError(f"the sat engine needs a whole --alpha, not {wanted}; use flow or ilp")
    loaded = setting.load(hypotheses)

    def unknown(answer: Solution | Decision) -> MaximumEntropy:
        assert answer.upper is not None
        provenance = replace(answer.provenance, exactness="bound")
        return MaximumEntropy(
            "unknown", answer.sample, answer.lower, answer.upper, provenance=provenance
        )

    points = loaded.sample_indices(sample)
    asked = SampleJob(loaded, points, setting, run, watch=lambda answer: so_far(unknown(answer)))
    answer = asked.solve() if wanted is None else asked.check(wanted)
    assert answer.upper is not None
    known, conventions = (answer.sample, answer.lower, answer.upper), answer.provenance.conventions

    dense, feasible = answer._answer.refutation, answer._oriented
    if (
        wanted is not None
        and answer._question
        and isinstance(dense, DenseSet)
        and dense.density > wanted
    ):
        raise infeasible(wanted, answer._question.graph, dense)
    bound = answer.lower if wanted is None else wanted
    if feasible is None or feasible.value > bound:
        return unknown(answer)
    prior = find_prior(feasible, bound, run.deadline)
    status: Status = "converged"
    if not prior.converged:
        status = "unknown" if run.deadline.expired else "did not converge"
    return MaximumEntropy(
        status,
        *known,
        bound,
        prior.entropy,
        prior.violation,
        prior.gap,
        prior,
        provenance=Provenance.of(loaded, "numerical", **conventions),
    )
