"""The kind ``optimal`` is ``hall --distinct``, whose search reaches where no table of picks can."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from oigsat.problem.scoring import Scoring
from oigsat.questions.hall.job import HallJob
from oigsat.questions.hall.results import HallRow
from oigsat.questions.learners.oriented import GraphLearner
from oigsat.questions.synthesis.results import Row, Synthesis
from oigsat.support.bounds import TRIVIAL
from oigsat.support.result import Provenance
from oigsat.support.run import Run


def optimal_by_search(
    scoring: Scoring, goals: Mapping[int, Fraction | None], run: Run, unfinished: Provenance
) -> Synthesis:
    """Its learner orients a sample's graph when asked, so it has no preferences to list."""
    hypotheses, setting = scoring.hypotheses, scoring.setting
    job = HallJob(hypotheses, setting, unfinished.conventions["distinct"], False, run)

    def row(found: HallRow) -> Row:
        goal = goals[found.n]
        status: str = found.status if goal is None else found.verdict(goal)
        witness = "α is never negative" if found.lower_from == TRIVIAL else "a Hall witness"
        alpha = found.alpha if goal is None else goal
        return Row("optimal", found.n, status, alpha, job.engine, witness, **found._bounds())

    def result(found: list[HallRow]) -> Synthesis:
        rows = tuple(map(row, found))
        settled = all(each.status != "unknown" for each in rows)
        serves = all(each.status in ("optimal", "holds") for each in rows)
        learners = {"optimal": GraphLearner(hypotheses, "optimal", setting, None)} if serves else {}
        return Synthesis(
            rows,
            learners,
            provenance=replace(unfinished, exactness="exact") if settled else unfinished,
        )

    return job.decide(goals, result)
