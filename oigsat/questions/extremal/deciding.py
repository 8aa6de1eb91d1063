"""Deciding whether a class exists: by one solver, or a cube at a time on threads or Dask."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from oigsat.classes.renamings import Renaming
from oigsat.engine.cubes import Cubes, Splittable, start_cubes
from oigsat.errors import EngineError, InputError, LimitError
from oigsat.model.constraints import Groups
from oigsat.questions.extremal.clauses import TRUE
from oigsat.questions.extremal.conditions import Classes, Member
from oigsat.questions.extremal.constraints import Style
from oigsat.questions.extremal.cuts import AnyCut, cuts_in, cuts_to_json, in_stored_order
from oigsat.questions.extremal.groups import small_groups
from oigsat.questions.extremal.implied import refuting_lemmas
from oigsat.questions.extremal.question import Example, Existence, Refutation
from oigsat.questions.extremal.relaxing import relaxations
from oigsat.solvers import ilp
from oigsat.solvers.proofs import refute
from oigsat.solvers.sat import SatSolver, Undecided
from oigsat.support.deadline import NEVER, Deadline, OutOfTime
from oigsat.support.run import Run
from oigsat.support.waiting import wait_for

# With ``auto`` the formula gets this many conflicts, then the small groups a share of that between
# them, and then both get more.
_FIRST_TURN, _GROUPS_SHARE, _GROWTH = 20_000, 1 / 2, 3
# What a round of cuts counts as, and what an easy class may take.
_CONFLICTS_PER_ROUND, _EASY = 100, 2000
# A count of every size grows with the square of the orbits.
_MOST_COUNTED = 400


def measured(member: Member, deadline: Deadline, group: tuple[Renaming, ...] = ()) -> Example:
    """A class that was found at the last moment still gets a moment to be measured."""
    member.broken(deadline.with_grace())
    return Example(member, group)


class _Solving:
    """One formula in one solver, with the cuts that its solutions have called for."""

    def __init__(self, question: Existence, solver: SatSolver, deadline: Deadline) -> None:
        self.question, self._solver = question, solver
        self.encoding = question.encoded(deadline)
        self.cuts: list[AnyCut] = []

    def member(self, deadline: Deadline, conflicts: int | None = None) -> Member | None:
        """A class that has not been given yet. It may pause with ``Undecided``."""
        question, encoding, model = self.question, self.encoding, self.encoding.model
        while True:
            if question.style.linear:
                values = ilp.decide(model, 0, deadline)
            else:
                values = self._solver.decide(model, 0, deadline, conflicts)
            if values is None:
                return None
            member = question.member(values)
            if not (cuts := cuts_in(member, encoding, values, deadline.with_grace())):
                model.add_clauses(Groups.of([encoding.other_than(member.labellings)]))
                return member
            clauses = {frozenset(each): cut for cut in cuts for each in encoding.clauses(cut)}
            self.cuts += dict.fromkeys(clauses.values())
            model.add_clauses(Groups.of(map(sorted, clauses)))
            if conflicts is not None and (conflicts := conflicts - _CONFLICTS_PER_ROUND) <= 0:
                raise Undecided

    def answer(
        self, asked: Classes, run: Run, patience: Deadline, conflicts: int | None = None
    ) -> Example | Refutation:
        """The search ends with ``patience``; the proof, if the run wants one, with its deadline."""
        if member := self.member(patience, conflicts):
            return measured(replace(member, classes=asked), run.deadline)
        if run.certificate is None:
            return Refutation(asked)
        cuts = in_stored_order(self.cuts)
        question = replace(self.question, classes=asked, style=Style(lazy=True))
        try:
            proof = refute(replace(question, cuts=cuts).encoded(run.deadline).model, 0, run)
        except OutOfTime:
            return Refutation(asked)
        if proof is None and self.question.style != question.style:
            # Another formula may have done without cuts that this one needs.
            return _decide(question, self._solver, run, patience)
        if proof is None:
            raise EngineError("the solvers disagree on whether there is such a class")
        stored = proof.to_json() | {"cube": question.cube} | cuts_to_json(cuts)
        return Refutation(asked, (stored,))


class _Growing(_Solving):
    """For ever larger classes, the solver keeps what it has learnt."""

    def __init__(self, classes: Classes, solver: SatSolver, deadline: Deadline) -> None:
        super().__init__(Existence(classes, Style(lazy=True, counted=True)), solver, deadline)
        self.least = 1

    def demand(self, least: int) -> None:
        model, sizes = self.encoding.model, self.encoding.sizes
        if sizes is not None and least > self.least:
            literal = int(sizes[min(least, len(sizes) - 1)])
            model.add_clauses(Groups.of([[] if literal == -TRUE else [literal]]))
        self.least = max(least, self.least)

    def member(self, deadline: Deadline, conflicts: int | None = None) -> Member | None:
        """The last of those that come easily. Only that one has to be measured."""
        best = super().member(deadline, conflicts)
        with suppress(Undecided, OutOfTime):
            while best:
                self.demand(len(best.labellings) + 1)
                if not (larger := super().member(deadline, _EASY)):
                    break
                best = larger
        return best


def _decide(
    question: Existence, solver: SatSolver, run: Run, patience: Deadline
) -> Example | Refutation:
    return _Solving(question, solver, run.deadline).answer(question.classes, run, patience)


def _decide_cube(
    question: Existence, run: Run, cube: str, patience: Deadline, deadline: Deadline
) -> Example | Refutation:
    with SatSolver(run) as solver:
        return _decide(
            replace(question, cube=cube), solver, replace(run, deadline=deadline), patience
        )


class Decider(ExitStack):
    """Answers the questions of one run; use it in a ``with`` block."""

    def __init__(self, run: Run, threads: int | None, scheduler: str | None, client: Any) -> None:
        super().__init__()
        self._run, self._solver = run, self.enter_context(SatSolver(run))
        self._linear = {"ilp": (True,), "all": (False, True)}.get(run.engine, (False,))
        self._cubes = self.enter_context(start_cubes(threads, scheduler, client))
        self._growing: _Growing | None = None

    def decide(self, classes: Classes, deadline: Deadline) -> Example | Refutation:
        lemmas = refuting_lemmas(classes)
        if lemmas and self._run.certificate is None:
            return Refutation(classes, lemmas=lemmas)
        answer = self._by_one_engine(classes, self._linear[0], deadline)
        for linear in self._linear[1:]:
            try:
                second_opinion = self._by_one_engine(classes, linear, deadline)
            except OutOfTime:
                # A class has been measured, and needs none.
                if isinstance(answer, Example):
                    return answer
                raise
            if type(second_opinion) is not type(answer):
                raise EngineError("the engines disagree on whether there is such a class")
        return replace(answer, lemmas=lemmas) if isinstance(answer, Refutation) else answer

    def _by_one_engine(
        self, classes: Classes, linear: bool, deadline: Deadline
    ) -> Example | Refutation:
        question = Existence(classes, Style(linear=linear, lazy=True))
        if self._cubes is None:
            return self._in_turns(question, deadline)
        return self._by_cubes(question, self._cubes, deadline)

    @property
    def _takes_turns(self) -> bool:
        return self._run.engine == "auto" and self._solver.can_pause

    def _groups(self, classes: Classes) -> list[tuple[Renaming, ...]]:
        return list(small_groups(classes.points, classes.labels)) if self._takes_turns else []

    @contextmanager
    def growing(self, classes: Classes) -> Iterator[None]:
        """In the block, each question is this one with a least size above the last class's."""
        universe = classes.universe
        # A whole grid has better counts of its own, by slices, and a large class to start from.
        has_slices = universe.is_plain and not classes.own
        if self._solver.can_pause and self._linear == (False,) and not has_slices:
            sizes = np.bincount(universe.orbit)
            if universe.count // np.gcd.reduce(sizes) <= _MOST_COUNTED:
                self._growing = _Growing(classes, self._solver, self._run.deadline)
        try:
            yield
        finally:
            self._growing = None

    def _solving(self, question: Existence, deadline: Deadline) -> _Solving:
        if self._growing is None:
            return _Solving(question, self._solver, deadline)
        self._growing.demand(int(question.classes.bounds(">").get("size", 1)))
        return self._growing

    def _in_turns(self, question: Existence, deadline: Deadline) -> Example | Refutation:
        classes, solving = question.classes, self._solving(question, deadline)
        groups, conflicts = self._groups(classes), _FIRST_TURN
        with ExitStack() as stack:
            easier = [
                stack.enter_context(closing(self._through(relaxed, classes, groups, deadline)))
                for relaxed in (relaxations(classes) if self._takes_turns else ())
            ]
            while groups or easier:
                if answer := self._turn(solving, classes, groups, conflicts, deadline):
                    return answer
                for turns in easier.copy():
                    try:
                        if answer := next(turns):
                            return answer
                    except (StopIteration, LimitError):
                        easier.remove(turns)
                conflicts *= _GROWTH
        return solving.answer(classes, self._run, deadline)

    def _turn(
        self,
        solving: _Solving,
        classes: Classes,
        groups: list[tuple[Renaming, ...]],
        conflicts: int,
        deadline: Deadline,
    ) -> Example | Refutation | None:
        with suppress(Undecided):
            return solving.answer(classes, self._run, deadline, conflicts)
        return self._under_some(groups, classes, conflicts, deadline)

    def _through(
        self,
        relaxed: Classes,
        classes: Classes,
        groups: list[tuple[Renaming, ...]],
        deadline: Deadline,
    ) -> Generator[Example | Refutation | None, None, None]:
        """Turns at a relaxed question, until it is answered. That may answer ``classes`` too.

        They share ``groups``, as one without a relaxed class has none of ``classes`` either.
        """
        conflicts = _FIRST_TURN
        with SatSolver(self._run) as solver:
            solving = _Solving(Existence(relaxed, Style(lazy=True)), solver, deadline)
            while not (answer := self._turn(solving, relaxed, groups, conflicts, deadline)):
                # As it is the easier question, it stays one turn ahead.
                if conflicts > _FIRST_TURN:
                    yield None
                conflicts *= _GROWTH
        if isinstance(answer, Refutation):
            yield replace(answer, classes=classes, relaxed=relaxed)
        elif member := self._around(answer.member, classes, deadline):
            yield measured(member, self._run.deadline)

    def _around(self, part: Member, classes: Classes, deadline: Deadline) -> Member | None:
        """One of the classes that holds all rows of ``part``, if that comes easily."""
        # Symmetry breaking might allow only a renaming of such a class.
        question = Existence(replace(classes, symmetry_breaking=False), Style(lazy=True))
        with suppress(Undecided), SatSolver(self._run) as solver:
            solving = _Solving(question, solver, deadline)
            held = solving.encoding.has[list(part.labellings)].tolist()
            solving.encoding.model.add_clauses(Groups.of([[literal] for literal in held]))
            if member := solving.member(deadline, _FIRST_TURN):
                return replace(member, classes=classes)
        return None

    def _under_some(
        self,
        groups: list[tuple[Renaming, ...]],
        classes: Classes,
        conflicts: int,
        deadline: Deadline,
    ) -> Example | None:
        """A group that has no such class, or does not suit the universe, leaves the list."""
        for group in groups.copy():
            share = int(conflicts * _GROUPS_SHARE) // len(groups)
            with suppress(Undecided), SatSolver(self._run) as solver:
                with suppress(InputError, LimitError):
                    universe = wait_for(partial(classes.universe.under, group), deadline)
                    narrow = replace(classes, universe=universe)
                    solving = _Solving(Existence(narrow, Style(lazy=True)), solver, deadline)
                    if found := solving.member(deadline, share):
                        return measured(replace(found, classes=classes), self._run.deadline, group)
                groups.remove(group)
        return None

    def _by_cubes(
        self, question: Existence, cubes: Cubes, deadline: Deadline
    ) -> Example | Refutation:
        classes, refuted = question.classes, list[Refutation]()
        solve = partial(_decide_cube, question, replace(self._run, deadline=NEVER))
        whole = Splittable(solve, len(classes.universe.firsts))
        groups, splits = self._groups(classes), 0
        with closing(cubes.answers(whole, [""], deadline)) as answers:
            for answer in answers:
                if isinstance(answer, Example):
                    return answer
                if isinstance(answer, Refutation):
                    refuted.append(answer)
                # The groups get a turn whenever the number of splits has doubled.
                elif answer and (splits := splits + 1).bit_count() == 1:
                    conflicts = _FIRST_TURN * splits
                    if example := self._under_some(groups, classes, conflicts, deadline):
                        return example
        if not all(cube.proofs for cube in refuted):
            return Refutation(question.classes)
        return Refutation(question.classes, tuple(each for cube in refuted for each in cube.proofs))

    def every(self, classes: Classes) -> Iterator[Example]:
        """At least one class of each orbit."""
        style = Style(linear=self._linear[0], lazy=True, every=True)
        deadline = self._run.deadline
        solving = _Solving(Existence(classes, style), self._solver, deadline)
        while member := solving.member(deadline):
            yield measured(member, deadline)
