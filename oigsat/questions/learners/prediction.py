"""One prediction as a result, for the ``predict`` command."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from oigsat.questions.learners.base import Chance, Learner, Training
from oigsat.support.notation import join_list
from oigsat.support.result import Provenance, Result
from oigsat.support.table import Table


@dataclass(frozen=True)
class PredictedLabel(Result):
    """``label`` is drawn from ``probabilities``; with a list size it is a tuple."""

    at: str
    label: str | tuple[str, ...]
    probabilities: dict[str, Chance]

    def _json_fields(self) -> dict[str, Any]:
        chances = {
            label: str(chance) if isinstance(chance, Fraction) else chance
            for label, chance in self.probabilities.items()
        }
        said = self.label if isinstance(self.label, str) else list(self.label)
        return {"at": self.at, "prediction": said, "probabilities": chances}

    @property
    def _is_random(self) -> bool:
        return len(self.probabilities) > (1 if isinstance(self.label, str) else len(self.label))

    def _summary(self) -> list[str]:
        said = self.label if isinstance(self.label, str) else join_list(self.label)
        if not self._is_random:
            return [said]
        numerical = " (numerical)" if self.provenance.exactness == "numerical" else ""
        return [said, f"drawn at random from these probabilities{numerical}:"]

    def table(self) -> Table:
        return Table(("label", "probability"), tuple(self.probabilities.items()))

    def _details(self) -> Table | None:
        return self.table() if self._is_random else None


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
        **learner._setting.extensions,
        **conventions,
    )
    return PredictedLabel(at, learner._drawn(chances, seed), chances, provenance=provenance)
