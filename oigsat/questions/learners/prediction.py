"""One prediction as a result, for the ``predict`` command."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from oigsat.classes.core import HypothesisClass
from oigsat.errors import InputError, TimeLimitError
from oigsat.graphs.setting import Setting
from oigsat.questions.learners.base import Chance, Learner, Training
from oigsat.support.finishing import job, so_far
from oigsat.support.notation import join_list
from oigsat.support.result import Exactness, Provenance, Result
from oigsat.support.table import Table


@dataclass(frozen=True)
class PredictedLabel(Result):
    """``label`` is drawn from ``probabilities``; with a list size it is a tuple.

    It is None if the time ran out.
    """

    at: str
    label: str | tuple[str, ...] | None
    probabilities: dict[str, Chance]

    def _json_fields(self) -> dict[str, Any]:
        chances = {
            label: str(chance) if isinstance(chance, Fraction) else chance
            for label, chance in self.probabilities.items()
        }
        return {
            "status": "unknown" if self.label is None else "predicted",
            "at": self.at,
            "prediction": list(self.label) if isinstance(self.label, tuple) else self.label,
            "probabilities": chances,
        }

    @property
    def _is_random(self) -> bool:
        return len(self.probabilities) > (len(self.label) if isinstance(self.label, tuple) else 1)

    def _summary(self) -> list[str]:
        if self.label is None:
            return ["unknown: the time ran out before there was a prediction"]
        said = self.label if isinstance(self.label, str) else join_list(self.label)
        if not self._is_random:
            return [said]
        numerical = " (numerical)" if self.provenance.exactness == "numerical" else ""
        return [said, f"drawn at random from these probabilities{numerical}:"]

    def table(self) -> Table:
        return Table(("label", "probability"), tuple(self.probabilities.items()))

    def _details(self) -> Table | None:
        return self.table() if self._is_random else None


def require_as_stored(
    learner: Learner, path: str, hypotheses: HypothesisClass, options: dict[str, Any]
) -> None:
    """A stored learner is already made, so the class and the options may only repeat its own."""
    own, asked = learner._setting, Setting.of(options)
    labels = learner.hypotheses.labels
    if asked.labels is not None or not set(hypotheses.labels) <= set(labels):
        labels = replace(asked, undefined=own.undefined, loss=None).load(hypotheses).labels
    if hypotheses.with_labels(labels).digest != learner.hypotheses.digest:
        raise InputError(f"{path} is about another class, other labels or another order of columns")
    differing = [name for name, value in asked.in_use.items() if own.in_use.get(name) != value]
    if options["alpha"] is not None:
        differing.append("alpha")
    if differing:
        option = differing[0].replace("_", "-")
        raise InputError(f"--stored clashes with --{option}: that learner is already made ({own})")


@job
def predict(
    learner: Learner,
    /,
    train: Training,
    at: str,
    position: int | None,
    seed: int | None,
    time_limit: float | None,
    **conventions: object,
) -> PredictedLabel:
    """``conventions`` say, for the record, how the learner was made."""
    conventions = {
        "agnostic": learner.agnostic,
        "seed": seed,
        **learner._setting.extensions,
        **conventions,
    }

    def provenance(exactness: Exactness) -> Provenance:
        return Provenance.of(learner.hypotheses, exactness, **conventions)

    query = learner._query(train, at, position)
    unknown = PredictedLabel(at, None, {}, provenance=provenance("bound"))
    so_far(unknown)
    try:
        chances = learner._probabilities(query, time_limit)
    except TimeLimitError:
        return unknown
    is_exact = all(isinstance(chance, Fraction) for chance in chances.values())
    label = learner._draw(query, chances, seed)
    return PredictedLabel(
        at, label, chances, provenance=provenance("exact" if is_exact else "numerical")
    )
