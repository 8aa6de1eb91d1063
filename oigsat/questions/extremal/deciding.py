"""Deciding whether a class exists: by one solver, or a cube at a time on threads or Dask."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from oigsat.engine.workers import Workers, start_workers
from oigsat.errors import EngineError
from oigsat.model.constraints import Groups
from oigsat.questions.extremal.conditions import Classes
from oigsat.questions.extremal.encoding import Style
from oigsat.questions.extremal.question import Cut, Example, Existence, Refutation
from oigsat.solvers import ilp
from oigsat.solvers.proofs import refute
from oigsat.solvers.sat import SatSolver
from oigsat.support.deadline import NEVER, Deadline, OutOfTime
from oigsat.support.limits import limit, limits
from oigsat.support.run import Run

# A cube that takes longer is split on this many more labellings. Deeper cubes get longer.
_SECONDS = 2.0
_SPLIT = 2


def _examples(
    question: Existence, solver: SatSolver, deadline: Deadline, cuts: list[Cut]
) -> Iterator[Example]:
    """The class of each solution, once. A set that turns out too dense joins ``cuts``."""
    model, classes = question.model(), question.classes
    most = classes.bounds("<").get("alpha")
    decide = ilp.decide if question.style.linear else solver.decide
    while (values := decide(model, 0, deadline)) is not None:
        member = question.member(values)
        if most is not None and member["alpha"] > most:
            dense: Any = member.optimum(acyclic=False).refutation
            cuts.append(tuple(member.labellings[v] for v in dense.vertices))
            clause = [-1 - v for v in cuts[-1]]
        else:
            yield Example(member)
            own = np.arange(1, classes.count + 1)
            clause = np.where(values[own], -own, own).tolist()
        model.add_clauses(Groups.of([clause]))


def _decide(
    question: Existence, solver: SatSolver, run: Run, patience: Deadline
) -> Example | Refutation:
    """The search ends with ``patience``; the proof, if the run wants one, with its deadline."""
    cuts: list[Cut] = []
    if example := next(_examples(question, solver, patience, cuts), None):
        return example
    if run.certificate is None:
        return Refutation(question.classes)
    proof = refute(replace(question, style=Style(lazy=True), cuts=tuple(cuts)).model(), 0, run)
    if proof is None and question.style.linear:
        # The ILP may have done without cuts that the clauses need.
        return _decide(replace(question, style=Style(lazy=True)), solver, run, patience)
    if proof is None:
        raise EngineError("the solvers disagree on whether there is such a class")
    stored = proof.to_json() | {"cube": question.cube, "cuts": list(map(list, cuts))}
    return Refutation(question.classes, (stored,))


def _attempt(
    question: Existence, run: Run, formula_size: int, deadline: Deadline = NEVER
) -> Example | Refutation | list[Existence]:
    """A worker's answer for one cube; or, if that takes long, the cubes to split it into."""
    more = min(_SPLIT, question.classes.count - len(question.cube))
    patience = deadline.sooner(_SECONDS * (1 + len(question.cube) / 8)) if more else deadline
    with limits(max_formula_size=formula_size), SatSolver(run) as solver:
        try:
            return _decide(question, solver, replace(run, deadline=deadline), patience)
        except OutOfTime:
            deadline.check()
    tails = map("".join, product("10", repeat=more))
    return [replace(question, cube=question.cube + tail) for tail in tails]


class Decider(ExitStack):
    """Answers the questions of one run; use it in a ``with`` block."""

    def __init__(self, run: Run, threads: int | None, scheduler: str | None, client: Any) -> None:
        super().__init__()
        self._run, self._solver = run, self.enter_context(SatSolver(run))
        self._linear = {"ilp": (True,), "all": (False, True)}.get(run.engine, (False,))
        self._threads, self._workers = threads, None
        # A pool starts no thread until it gets work, so with threads this only checks the options.
        if (threads, scheduler, client) not in ((None, None, None), (1, None, None)):
            self._workers = self.enter_context(start_workers(threads, scheduler, client, NEVER))

    def decide(self, classes: Classes, deadline: Deadline) -> Example | Refutation:
        answers = []
        for linear in self._linear:
            question = Existence(classes, Style(linear=linear, lazy=True))
            if self._workers is None:
                answers.append(_decide(question, self._solver, self._run, deadline))
            elif self._threads is None:
                answers.append(self._by_cubes(question, self._workers, deadline))
            else:
                # Threads of its own for each question, so that they can be called off.
                with closing(Workers(self._threads, self._run.deadline)) as threads:
                    answers.append(self._by_cubes(question, threads, deadline))
        if len(set(map(type, answers))) > 1:
            raise EngineError("the engines disagree on whether there is such a class")
        return answers[0]

    def _by_cubes(
        self, question: Existence, workers: Workers, deadline: Deadline
    ) -> Example | Refutation:
        waiting, running, proofs = [question], list[Any](), list[dict[str, Any]]()
        run = replace(self._run, deadline=NEVER)
        while waiting or running:
            while waiting and len(running) < workers.count():
                cube = waiting.pop(0)
                running.append(workers.submit(_attempt, cube, run, limit("max_formula_size")))
            deadline.check()
            future = next((each for each in running if each.done()), running[0])
            if (answer := workers.outcome(future)) is None:
                continue
            running.remove(future)
            if isinstance(answer, Example):
                return answer
            if isinstance(answer, Refutation):
                proofs += answer.proofs
            else:
                waiting += answer
        return Refutation(question.classes, tuple(proofs))

    def every(self, classes: Classes) -> Iterator[Example]:
        """At least one class of each orbit."""
        style = Style(linear=self._linear[0], lazy=True, every=True)
        return _examples(Existence(classes, style), self._solver, self._run.deadline, [])
