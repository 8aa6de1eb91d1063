"""``search``: the smallest class on which one kind of learner is strictly worse than another."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from numbers import Integral
from typing import Any, Unpack

import numpy as np

from oigsat.classes.canonical import Rows
from oigsat.classes.core import HypothesisClass, from_codes
from oigsat.classes.writing import ClassTable, require_csv_name
from oigsat.engine.choice import Engine
from oigsat.errors import InputError, LimitError
from oigsat.graphs.setting import SearchOptions, Setting, takes_options
from oigsat.problem.kind import Kind
from oigsat.problem.kinds import kind_named, never_worse
from oigsat.problem.samples import require_enumerable
from oigsat.problem.scoring import Scoring
from oigsat.questions.synthesis.board import certify_steps
from oigsat.questions.synthesis.question import Questions
from oigsat.questions.synthesis.refutation import Restater
from oigsat.questions.synthesis.search import needs_no_search
from oigsat.questions.synthesis.small_classes import Naming, grown
from oigsat.questions.synthesis.steps import Step, Stepper
from oigsat.support.deadline import OutOfTime
from oigsat.support.files import PathLike, require_writable, write_text
from oigsat.support.finishing import (
    accompany,
    job,
    so_far,
    then_saving,
)
from oigsat.support.limits import capped_power, require_within
from oigsat.support.notation import sample_sizes, split_list
from oigsat.support.result import Provenance, Result, exact
from oigsat.support.run import start_run
from oigsat.support.table import Table
from oigsat.version import __version__

_log = logging.getLogger("oigsat")


@dataclass(frozen=True)
class Separation(Result):
    """No class of up to ``exhausted`` hypotheses has the gap; ``hypotheses`` has it, if found.

    ``status`` is "found"; "none" if every class asked about was tried; otherwise "unknown".
    """

    status: str
    gap: tuple[str, str]
    n: int
    exhausted: int
    classes_tried: int
    hypotheses: HypothesisClass | None
    # The least α of the two kinds on ``hypotheses``.
    alphas: tuple[Fraction, Fraction] | None

    @property
    def _says_something(self) -> bool:
        return self.status != "unknown" or self.exhausted > 1

    def _json_fields(self) -> dict[str, Any]:
        found = self.hypotheses
        return {
            "status": self.status,
            "gap": list(self.gap),
            "n": self.n,
            "exhausted": self.exhausted,
            "classes_tried": self.classes_tried,
            "hypotheses": found and list(map(found.row, range(len(found)))),
            "alphas": self.alphas and list(map(exact, self.alphas)),
        }

    def _summary(self) -> list[str]:
        worse, better = self.gap
        tried = f"{self.classes_tried:,} classes tried"
        asked = self.provenance.conventions
        size = f"n = {self.n}" if asked["distinct"] else f"n = {self.n} with repeats"
        if (setting := Setting.of(asked | {"labels": None})).in_use:
            size += f" ({setting}; labels 0 to {asked['labels'] - 1})"
        if self.hypotheses is None or self.alphas is None:
            return [
                f"{self.status}: {worse} is no worse than {better} at {size} "
                f"on any class of up to {self.exhausted} hypotheses ({tried})"
            ]
        return [
            f"found: {worse} has α = {self.alphas[0]} and {better} has α = {self.alphas[1]} "
            f"at {size}",
            f"no class of fewer than {len(self.hypotheses)} hypotheses has a gap ({tried})",
        ]

    def table(self) -> Table:
        """The class that was found."""
        if self.hypotheses is None:
            return Table(("status", "exhausted"), ((self.status, self.exhausted),))
        return ClassTable.of(self.hypotheses)

    def _details(self) -> Table | None:
        return None if self.hypotheses is None else self.table()


def _checked_gap(gap: str | Iterable[str], setting: Setting) -> tuple[Kind, Kind]:
    names = split_list(gap) if isinstance(gap, str) else list(gap)
    if len(names) != 2:
        raise InputError("--gap takes two kinds, the worse one first, such as local,optimal")
    worse, better = map(kind_named, names)
    if reason := worse.refusal(setting) or better.refusal(setting):
        raise InputError(reason)
    if never_worse(worse, better, setting.list_size == 1 and setting.undefined is None):
        raise InputError(f"{worse.name} is never worse than {better.name}, on any class")
    return worse, better


def _scoring(rows: Rows, labels: int, setting: Setting) -> Scoring:
    """The code after the labels is the mark."""
    codes = np.array(rows)
    names = list(map(str, range(labels if setting.in_use else codes.max() + 1)))
    marks = [] if setting.undefined is None else [setting.undefined]
    return Scoring(from_codes(codes, names + marks), setting)


def _separating(
    steps: Stepper, worse: Kind, better: Kind, n: int, is_plain: bool
) -> tuple[Step, Step] | None:
    """The two optima, if they have the gap. Raises ``OutOfTime`` rather than guess."""
    # In the plain setting every kind has α = 0 if any has, so a gap needs α ≥ 2.
    steps.begin(worse, n)
    steps.try_quickly()
    most = steps.begin(worse, n).answer.upper
    if most is not None and most <= (1 if is_plain else 0):
        return None
    low = steps.alone(better, n)
    if not low.answer.closed:
        raise OutOfTime
    if steps.alone(worse, n, low.answer.lower).status == "holds":
        return None
    high = steps.alone(worse, n)
    if not high.answer.closed:
        raise OutOfTime
    return high, low


@takes_options
@job
def search(
    *,
    points: int,
    labels: int,
    gap: str | Iterable[str],
    n: int | str,
    repeats: bool = False,
    max_hypotheses: int | None = None,
    output: PathLike | None = None,
    certificate: PathLike | None = None,
    **options: Unpack[SearchOptions],
) -> Separation:
    """A class with the fewest hypotheses on which the first kind of ``gap`` is strictly worse.

    ``output`` gets the class as CSV, and ``certificate`` the evidence for both of its values.

    >>> found = search(points=3, labels=2, gap="global,local", n=2)
    >>> len(found.hypotheses), found.alphas
    (3, (Fraction(2, 1), Fraction(1, 1)))
    """
    run, setting = start_run(options, certificate), Setting.of(options)
    worse, better = _checked_gap(gap, setting)
    counts = {"points": points, "labels": labels, "max-hypotheses": max_hypotheses}
    for name, count in counts.items():
        optional = count is None and name == "max-hypotheses"
        if not optional and not (isinstance(count, Integral) and int(count) >= 1):
            raise InputError(f"--{name} takes a whole number, 1 or more, not {count!r}")
    size, *others = sample_sizes(n)
    if others:
        raise InputError("search takes one sample size")
    require_within("max_graph_size", points * capped_power(min(labels, 2), points), "the search")
    names = list(map(str, range(labels if setting.in_use else 1)))
    if setting.undefined in names:
        raise InputError(f"--undefined {setting.undefined} is a label here, as they count from 0")
    if setting.loss is not None:
        setting = replace(setting, loss=setting.loss.tabulated(tuple(names)))
    naming = Naming(points, labels, setting.undefined is not None, setting.loss is None)
    level, first = naming.single_rows(), _scoring(((0,) * points,), labels, setting)
    require_enumerable(first, size, repeats, worse.orients or better.orients)
    require_csv_name(output)
    require_writable(output)
    if run.engine == "flow" and not all(needs_no_search(k, first) for k in (worse, better)):
        raise InputError("the flow engine cannot answer this question; use --engine sat or ilp")

    most = min(capped_power(naming.codes, points), max_hypotheses or 2**63)
    # One hypothesis leaves nothing to learn.
    exhausted, tried = 1, len(level)
    found: Scoring | None = None
    pair: tuple[Step, Step] | None = None

    def reached() -> Separation:
        status = "found" if found else "none" if exhausted == most else "unknown"
        provenance = Provenance(
            found.hypotheses.digest if found else "",
            __version__,
            {"points": int(points), "labels": int(labels), "distinct": not repeats}
            | setting.in_use,
            "bound" if status == "unknown" else "exact",
        )
        alphas = pair and (pair[0].answer.lower, pair[1].answer.lower)
        kinds = worse.name, better.name
        counts, hypotheses = (size, exhausted, tried), found.hypotheses if found else None
        return Separation(status, kinds, *counts, hypotheses, alphas, provenance=provenance)

    def write_class(result: Separation) -> None:
        if result.hypotheses is not None and output is not None:
            write_text(output, result.table().to_csv())

    accompany(write_class)
    so_far(reached())
    with Engine(run, need_evidence=True) as engine, suppress(OutOfTime):
        try:
            while exhausted < most and not pair:
                smaller, level = level, []
                for rows in grown(smaller, naming, run.deadline):
                    so_far(reached())
                    level.append(rows)
                    scoring = _scoring(rows, labels, setting)
                    steps = Stepper(Questions(scoring, repeats, run.deadline), engine)
                    pair = _separating(steps, worse, better, size, scoring.is_plain)
                    tried += 1
                    if pair:
                        found = scoring
                        break
                else:
                    exhausted += 1
                    _log.info("no gap with %d hypotheses; classes tried: %d", exhausted, len(level))
        except LimitError as error:
            _log.warning("the search stops here: %s", error)
        except KeyboardInterrupt:
            _log.warning("the search was interrupted")

    so_far(result := reached())
    if found and pair:
        certified, restated = list(pair), Restater(run).restated
        with then_saving(partial(certify_steps, run, found, certified)):
            if run.certificate is not None:
                certified[:] = map(restated, pair)
    return result
