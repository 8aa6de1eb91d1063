"""``extremal``: a class that meets some conditions, or the best one, or that there is none."""

import logging
import math
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from numbers import Integral
from typing import Any, Unpack

from oigsat.classes.core import HypothesisClass
from oigsat.classes.load import Source
from oigsat.classes.renamings import Generator, Renaming
from oigsat.classes.writing import require_csv_name
from oigsat.engine.certificates import write_certificate
from oigsat.errors import InputError, LimitError
from oigsat.graphs.setting import takes_options
from oigsat.questions.extremal import sauer
from oigsat.questions.extremal.climb import large_class
from oigsat.questions.extremal.conditions import Classes, Condition, Files, Member, Where
from oigsat.questions.extremal.deciding import Decider
from oigsat.questions.extremal.implied import SAUER
from oigsat.questions.extremal.listing import Seen
from oigsat.questions.extremal.question import Example, Existence, Refutation, stored_with
from oigsat.questions.extremal.results import TRIVIAL, TRIVIAL_WITHIN, Extremal, Status, grounds
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.files import PathLike, require_writable, write_text
from oigsat.support.finishing import (
    accompany,
    job,
    so_far,
    then_saving,
    winding_up,
)
from oigsat.support.run import EngineOptions, Run, start_run

_log = logging.getLogger("oigsat")


@dataclass(frozen=True)
class _Objective:
    sense: str
    quantity: str

    @property
    def better(self) -> str:
        return ">" if self.sense == "maximize" else "<"


class _Search:
    """What is known so far. No class is better than ``limit``; ``refutation`` may show that."""

    def __init__(self, classes: Classes, objective: _Objective | None, run: Run) -> None:
        self.classes, self.objective, self.run = classes, objective, run
        self.best: Member | None = None
        self.found_under: tuple[Renaming, ...] = ()
        self.refutation: Refutation | None = None
        # The last refutation whose proofs were finished in time.
        self.proved: Refutation | None = None
        self.listed: list[HypothesisClass] | None = None
        self.listed_all = self.finished = False
        self.limit = Fraction(0)
        if objective:
            self.limit = classes.extreme(objective.quantity, highest=objective.better == ">")

    @property
    def value(self) -> Fraction | None:
        return self.best.measure(self.objective.quantity) if self.best and self.objective else None

    @property
    def attaining(self) -> Classes:
        """The classes that are as good as the best one."""
        if self.objective is None or self.value is None:
            return self.classes
        return self.classes.given(Condition(self.objective.quantity, "=", self.value))

    def result(self) -> Extremal:
        best, objective, more = self.best, self.objective, dict[str, Any]()
        status: Status = "found" if best else "none" if self.refutation else "unknown"
        if objective:
            more |= {"objective": f"{objective.sense} {objective.quantity}", "value": self.value}
        if objective and status != "none":
            status = "optimal" if self.value == self.limit else "unknown"
            ends = (self.value, self.limit) if objective.better == ">" else (self.limit, self.value)
            more |= {"lower": ends[0], "upper": ends[1]}
        if self.refutation:
            more |= grounds(self.refutation)
            more["refuted"] = str(self.refutation.classes.where[-1]) if best else None
        elif status == "optimal":
            more["refutation"] = TRIVIAL_WITHIN if self.classes.universe.within else TRIVIAL
        more["found_under"] = tuple(each.name for each in self.found_under)
        if self.listed is not None:
            more |= {"classes": tuple(self.listed), "enumerated_all": self.listed_all}
            status = status if self.finished else "unknown"
        return Extremal.of(status, self.classes, best.hypotheses if best else None, **more)

    def optimize(self, decider: Decider) -> None:
        objective, deadline = self.objective, self.run.deadline
        # A class that was built without regard to the user's own conditions would seldom meet them.
        wants_a_start = objective and objective.better == ">" and not self.classes.own
        if self.run.engine == "auto" and wants_a_start:
            start = sauer.ball(self.classes) or large_class(self.classes, deadline.share(0.2))
            if start and not start.broken(deadline.with_grace()):
                self._take(Example(start))
        grows = objective == _Objective("maximize", "size")
        with decider.growing(self.classes) if grows else nullcontext():
            if self.best is None:
                self._take(decider.decide(self.classes, deadline))
            if self.best is None or objective is None:
                return
            if grows and self.run.engine == "auto" and self.run.certificate is None:
                self._limit_by_sauer()
            with suppress(OutOfTime):
                self._narrow(decider, objective, Fraction(0), deadline.share(0.8))
        # Values far from the optimum are refuted fast, so the last of the time goes to those.
        self._narrow(decider, objective, Fraction(3, 4), deadline)

    def _limit_by_sauer(self) -> None:
        most = sauer.most_rows(self.classes)
        if most is not None and most < self.limit:
            larger = self.classes.given(Condition("size", ">", most))
            self.refutation, self.limit = Refutation(larger, lemmas=(SAUER,)), most

    def _narrow(
        self, decider: Decider, objective: _Objective, part: Fraction, deadline: Deadline
    ) -> None:
        """Ask again and again for a class that is this part of the way to the limit, and more."""
        quantity, better = objective.quantity, objective.better
        while (value := self.value) is not None and value != self.limit:
            no_better = "<=" if better == ">" else ">="
            bar = self.classes.nearest(quantity, no_better, value + part * (self.limit - value))
            answer = decider.decide(self.classes.given(Condition(quantity, better, bar)), deadline)
            self._take(answer)
            if isinstance(answer, Refutation):
                self.limit = bar

    def _take(self, answer: Example | Refutation) -> None:
        if isinstance(answer, Refutation):
            self.refutation = answer
            if answer.proofs:
                self.proved = answer
            return
        if self.objective:
            answer.member.measure(self.objective.quantity, self.run.deadline.with_grace())
        self.best, self.found_under = answer.member, answer.group

    def enumerate(self, decider: Decider, most: float) -> None:
        """The list begins with the class that is known, so it has one wherever it is cut off."""
        if self.best is None:
            self.listed, self.listed_all = [], True
            return
        self.listed = [self.best.hypotheses]
        seen = Seen(self.classes, self.run.deadline)
        seen.add(self.best)
        for example in decider.every(self.attaining):
            if not seen.add(example.member):
                continue
            if len(self.listed) == most:
                return
            self.listed.append(example.member.hypotheses)
        self.listed_all = True

    def certify(self, decider: Decider) -> None:
        if self.run.certificate is None:
            return
        objective, refutation = self.objective, self.refutation
        if objective and not refutation and self.value == self.limit:
            beyond = Condition(objective.quantity, objective.better, self.limit)
            with suppress(OutOfTime):
                self._take(
                    decider.decide(self.classes.given(beyond), winding_up(self.run.deadline))
                )
        example = self.best and Example(replace(self.best, classes=self.attaining))
        statements = [each.to_json() for each in (example, self.proved) if each]
        if self.refutation is not self.proved:
            _log.warning("the time ran out before the last refutation had a proof to store")
        hypotheses = stored_with(self.classes, self.best.hypotheses if self.best else None)
        model_of = partial(Existence.stored_model, hypotheses)
        write_certificate(self.run, hypotheses, statements, model_of)


def _checked_objective(
    classes: Classes, maximize: str | None, minimize: str | None
) -> _Objective | None:
    given = {"maximize": maximize, "minimize": minimize}
    objectives = [_Objective(sense, str(name)) for sense, name in given.items() if name is not None]
    if len(objectives) > 1:
        raise InputError("--maximize and --minimize clash; give one of them")
    for objective in objectives:
        classes.require_known(objective.quantity)
    return objectives[0] if objectives else None


@takes_options
@job
def extremal(
    *,
    points: int | None = None,
    labels: int | None = None,
    within: Source | None = None,
    as_written: bool = False,
    invariant: Generator | Iterable[Generator] = (),
    where: Where = (),
    clauses: Files = (),
    maximize: str | None = None,
    minimize: str | None = None,
    list_size: int = 1,
    enumerate: bool | int = False,
    symmetry_breaking: bool = True,
    output: PathLike | None = None,
    certificate: PathLike | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    client: Any = None,
    **options: Unpack[EngineOptions],
) -> Extremal:
    """A class that meets the conditions in ``where``, with the best value of a quantity if asked.

    A condition is a text such as "rtd>vc+1", a constraint built on ``has``, or a function of a
    class; ``clauses`` names files of constraints. The quantities are size, vc, natarajan, ds,
    alpha, acyclic, teaching, rtd, nctd, littlestone and graph. ``enumerate`` lists all such classes
    up to renaming, or that many of them. ``output`` gets the class as CSV. The class is made of
    rows of ``within``, if that is given, and the group ``invariant`` maps it to itself.

    >>> extremal(points=2, labels=4, where="natarajan<=1", maximize="alpha").value
    Fraction(10, 9)
    """
    run = start_run(options, certificate)
    classes = Classes.of(
        points, labels, list_size, where, within, invariant, as_written, clauses, symmetry_breaking
    )
    search = _Search(classes, _checked_objective(classes, maximize, minimize), run)
    if run.engine == "flow":
        raise InputError("the flow engine cannot answer this question; use --engine sat or ilp")
    if not (isinstance(enumerate, bool) or (isinstance(enumerate, Integral) and enumerate > 0)):
        raise InputError(f"--enumerate takes a whole number, 1 or more, not {enumerate!r}")
    require_csv_name(output)
    require_writable(output)

    def write_class(result: Extremal) -> None:
        if result.hypotheses is not None and output is not None:
            write_text(output, replace(result, classes=None).table().to_csv())

    accompany(write_class)
    so_far(search.result)
    with (
        Decider(run, threads, scheduler, client) as decider,
        then_saving(lambda: search.certify(decider)),
        suppress(OutOfTime),
    ):
        try:
            search.optimize(decider)
            if enumerate:
                search.enumerate(decider, math.inf if enumerate is True else enumerate)
            search.finished = True
        except LimitError as error:
            if search.best is None:
                raise
            _log.warning("the search ends with what it has found, as %s", error)
    return search.result()
