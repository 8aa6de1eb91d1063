"""Hall certificates: the worst sample with its witness, and an orientation for every sample."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from oigsat.classes.core import HypothesisClass
from oigsat.engine.certificates import Statement, statements_of
from oigsat.engine.choice import Engine
from oigsat.errors import EngineError
from oigsat.graphs.one_inclusion import build_graph, graph_cells
from oigsat.graphs.setting import Setting
from oigsat.questions.hall.stages import stages_of
from oigsat.questions.sample.question import SampleQuestion
from oigsat.support.bounds import Bounds
from oigsat.support.deadline import NEVER
from oigsat.support.limits import limit, require_within

# However small a graph is, solving and storing it costs about what this many cells do.
_LEAST_CELLS = 1000

_log = logging.getLogger("oigsat")


@dataclass(frozen=True)
class _Stored:
    value: Fraction
    content: dict[str, Any]

    def to_json(self) -> dict[str, Any]:
        return self.content


@dataclass(frozen=True)
class Finding:
    """What the sweep says about one size."""

    n: int
    lower: Fraction
    worst_sample: tuple[int, ...]
    # Whether there is an upper bound worth an orientation of every sample.
    bounded: bool


@dataclass(frozen=True)
class HallEvidence:
    hypotheses: HypothesisClass
    setting: Setting
    distinct: bool

    def require_room(self, sizes: Sequence[int]) -> int:
        """The cells that the worst samples take; refuses if even those pass the limit."""
        cells = sum(self._cells(n) + n for n in sizes)
        require_within("max_certificate_size", cells, "the certificate")
        return cells

    def statements(
        self, findings: Sequence[Finding], alpha: Fraction | None, engine: Engine
    ) -> list[Statement]:
        """Both bounds for each size in turn while the limits allow; after that, the lower one."""
        room = limit("max_certificate_size") - self.require_room([each.n for each in findings])
        statements, lower_only = [], []
        for finding in findings:
            n, every_sample = finding.n, None
            stages = stages_of(n, len(self.hypotheses.points), self.distinct, self.setting.agnostic)
            if finding.bounded:
                cells = sum(stage.count for stage in stages) * max(self._cells(n), _LEAST_CELLS)
                if cells <= room:
                    samples = (s.sample(choice, n) for s in stages for choice in s.choices())
                    every_sample = self._every_sample(samples, engine)
                    room -= cells
                if every_sample is None:
                    lower_only.append(str(n))
            bounds = Bounds.of("", self._worst_sample(finding), every_sample)
            claimed = finding.lower if alpha is None else alpha
            if every_sample is not None and every_sample.value > claimed:
                raise EngineError(f"the sweep missed a sample with α = {every_sample.value}")
            question = {"kind": "hall", "n": n, "distinct": self.distinct, **self.setting.to_json()}
            statements += statements_of(question, bounds, alpha)
        if lower_only:
            _log.warning(
                "the certificate holds the lower bound only for n = %s: orienting every sample "
                "would pass %s",
                ", ".join(lower_only),
                "the time limit" if engine.run.deadline.expired else "--max-certificate-size",
            )
        return statements

    def _cells(self, n: int) -> int:
        return graph_cells(self.hypotheses, n, self.setting)

    def _question(self, sample: tuple[int, ...]) -> SampleQuestion:
        return SampleQuestion(build_graph(self.hypotheses, sample, self.setting), self.setting)

    def _worst_sample(self, finding: Finding) -> _Stored | None:
        witness = self._question(finding.worst_sample).kernel_bounds(NEVER).refutation
        if witness is None:
            return None
        sample = list(finding.worst_sample)
        content = {"type": "worst sample", "sample": sample, "evidence": witness.to_json()}
        return _Stored(witness.value, content)

    def _every_sample(self, samples: Iterable[tuple[int, ...]], engine: Engine) -> _Stored | None:
        worst, entries = Fraction(0), []
        for sample in samples:
            answer = engine.answer(self._question(sample))
            if engine.run.deadline.expired or (orientation := answer.learner) is None:
                return None
            worst = max(worst, orientation.value)
            entries.append({"sample": list(sample), "evidence": orientation.to_json()})
        return _Stored(worst, {"type": "every sample", "samples": entries})
