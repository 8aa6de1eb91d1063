"""One prediction as a result, for the ``predict`` command."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from oigsat.questions.learners.base import Chance, Learner, Training, draw_label
from oigsat.support.result import Provenance, Result
from oigsat.support.table import Table


@dataclass(frozen=True)
class PredictedLabel(Result):
    """``label`` is drawn from ``probabilities``."""

    at: str
    label: str
    probabilities: dict[str, Chance]

    def _json_fields(self) -> dict[str, Any]:
        chances = {
            label: str(chance) if isinstance(chance, Fraction) else chance
            for label, chance in self.probabilities.items()
        }
        return {"at": self.at, "prediction": self.label, "probabilities": chances}

    def _summary(self) -> list[str]:
        if len(self.probabilities) == 1:
            return [self.label]
        numerical = " (numerical)" if self.provenance.exactness == "numerical" else ""
        return [self.label, f"drawn at random from these probabilities{numerical}:"]

    def table(self) -> Table:
        return Table(("label", "probability"), tuple(self.probabilities.items()))

    def _details(self) -> Table | None:
        return self.table() if len(self.probabilities) > 1 else None


def predict(
    learner: Learner,
    /,
    train: Training,
    at: str,
    position: int | None,
    seed: int | None,
    **conventions: object,
) -> PredictedLabel:
    """``conventions`` say, for the record, how the learner was made."""
    chances = learner.predict_proba(train, at, position=position)
    is_exact = all(isinstance(chance, Fraction) for chance in chances.values())
    provenance = Provenance.of(
        learner.hypotheses,
        "exact" if is_exact else "numerical",
        agnostic=learner.agnostic,
        seed=seed,
        **conventions,
    )
    return PredictedLabel(at, draw_label(chances, seed), chances, provenance=provenance)
