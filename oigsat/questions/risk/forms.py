"""One learner's risk as a function of the distribution D on the examples of one task.

It is a homogeneous polynomial, a *form*, of degree m + 1. The worst choice of an ERM and the best
hypothesis each add forms of degree m, times the largest product of D with one of some vectors.
"""

from collections import defaultdict
from fractions import Fraction
from functools import lru_cache, partial
from itertools import combinations_with_replacement as multisets
from math import comb, factorial, lcm, prod
from typing import NamedTuple

import numpy as np

from oigsat.problem.cases import Cases, Key
from oigsat.problem.tasks import Draws, Example, Tasks, cases_of, slot_by_slot
from oigsat.questions.learners.subjects import Subject
from oigsat.questions.risk.picks import Picks
from oigsat.support.arrays import Ints, Wholes
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within
from oigsat.support.ragged import opens


class Monomials:
    """Those of one degree in some variables, in a fixed order."""

    def __init__(self, variables: int, degree: int) -> None:
        every = multisets(range(variables), degree)
        self.powers = np.array(
            [list(map(each.count, range(variables))) for each in every], np.int64
        )
        self.degree, self._number = degree, {row.tobytes(): i for i, row in enumerate(self.powers)}
        self.factorials = np.array(
            [prod(map(factorial, row)) for row in self.powers.tolist()], object
        )
        self._halvings: dict[tuple[int, int], tuple[Ints, Ints, Wholes]] = {}

    def __len__(self) -> int:
        return len(self.powers)

    def numbers(self, powers: Ints) -> Ints:
        return np.array([self._number[row.tobytes()] for row in powers.astype(np.int64)], np.int64)

    def halved(self, forms: Wholes, i: int, j: int) -> Wholes:
        """In the new weights, where corner i moves to the middle of i and j; times 2 ** degree."""
        if (i, j) not in self._halvings:
            # The old weight of i is half the new one, and the other half goes to that of j.
            source: Ints = np.arange(len(self)).repeat(self.powers[:, j] + 1)
            power, new = self.powers[source, j], self.powers[source]
            moved = np.arange(len(source)) - source.searchsorted(source)
            new[:, i] += moved
            new[:, j] -= moved
            terms = zip(power.tolist(), moved.tolist(), new[:, i].tolist(), strict=True)
            factor = np.array([comb(b, t) << self.degree - a for b, t, a in terms], object)
            order = (target := self.numbers(new)).argsort(kind="stable")
            self._halvings[i, j] = (
                opens(target[order]).nonzero()[0][:-1],
                source[order],
                factor[order],
            )
        first, source, factor = self._halvings[i, j]
        return np.asarray(np.add.reduceat(forms[..., source] * factor, first, axis=-1))


@lru_cache(8)
def monomials(variables: int, degree: int) -> Monomials:
    return Monomials(variables, degree)


def require_forms(supports: Tasks, m: int) -> None:
    """A coefficient is a long number, and each halving is a table as long as the degree."""
    count = int(np.diff(supports.start).max())
    cells = comb(count + m, m + 1) * (m + count + 50) * count * len(supports)
    require_within(
        "max_graph_size", cells, f"the risk at m = {m} over any marginal, not a given one,"
    )


class Forms(NamedTuple):
    """The risk in steps, times ``denominator``."""

    examples: list[Example]
    m: int
    linear: Wholes
    # A row of coefficients for each table of vectors.
    convex: Wholes
    vectors: list[Wholes]
    denominator: int
    is_numerical: bool = False


def _training_powers(draws: Draws, task: int, training: Ints) -> Ints:
    """How often each of these training sets has each example of the task."""
    place = _places(
        draws.tasks, task, draws.trainings.points[training], draws.trainings.labels[training]
    )
    powers = np.zeros((len(training), len(draws.tasks[task])), np.int64)
    np.add.at(powers, (np.arange(len(training))[:, None], place), 1)
    return powers


def _places(tasks: Tasks, task: int, points: Ints, labels: Ints) -> Ints:
    own, radix = slice(*tasks.start[task : task + 2]), len(tasks.scoring.hypotheses.labels)
    codes = tasks.point[own] * radix + tasks.label[own]
    return codes.searchsorted(points.astype(np.int64) * radix + labels)


def slot_terms(draws: Draws, cases: Cases, task: int) -> tuple[Ints, Ints, Wholes]:
    """The task's slots; and for each, its monomial and how many sequences it stands for."""
    tasks, slots = draws.tasks, cases.slots
    own, count = np.flatnonzero(cases.number[slots.case] == task), len(tasks[task])
    powers = _training_powers(draws, task, slots.training[own])
    powers[np.arange(len(own)), _places(tasks, task, slots.point[own], slots.label[own])] += 1
    ways = slots.weight[own].astype(object) // (tasks.total // count) ** (draws.m + 1)
    return own, monomials(count, draws.m + 1).numbers(powers), ways


def credit_vectors(tasks: Tasks, task: int) -> Wholes:
    """Less the loss of each hypothesis at each example. A target needs none."""
    own, scoring = slice(*tasks.start[task : task + 2]), tasks.scoring
    if not scoring.setting.agnostic:
        return np.zeros((0, own.stop - own.start), object)
    losses = scoring.cost(scoring.hypotheses.columns.T[:, tasks.point[own]], tasks.label[own])
    return np.asarray(-losses.astype(object))


def _with_credit(tasks: Tasks, task: int, forms: Forms) -> Forms:
    if not len(vectors := credit_vectors(tasks, task)):
        return forms
    one = factorial(forms.m) // monomials(len(forms.examples), forms.m).factorials
    convex = np.vstack((forms.convex, one * forms.denominator))
    return forms._replace(convex=convex, vectors=[*forms.vectors, vectors])


def forms_of_paid(draws: Draws, cases: Cases, paid: Wholes, denominator: int) -> list[Forms]:
    """For each task, if each slot costs this much, over the denominator."""
    found = []
    for task in range(len(draws.tasks)):
        examples = list(draws.tasks[task])
        own, monomial, ways = slot_terms(draws, cases, task)
        linear = np.zeros(len(monomials(len(examples), draws.m + 1)), object)
        np.add.at(linear, monomial, ways * paid[own])
        convex = np.zeros((0, len(monomials(len(examples), draws.m))), object)
        forms = Forms(examples, draws.m, linear, convex, [], denominator)
        found.append(_with_credit(draws.tasks, task, forms))
    return found


def paid_in_play(subject: Subject, cases: Cases, deadline: Deadline) -> tuple[Wholes, int, bool]:
    """What each slot costs, with the denominator; and whether floats went into it."""
    loads = subject.play(slot_by_slot(cases), deadline).loads
    exact = {load: Fraction(load) for load in set(loads)}
    denominator = lcm(*(each.denominator for each in exact.values()))
    whole = {load: int(each * denominator) for load, each in exact.items()}
    is_numerical = any(isinstance(load, float) for load in loads)
    return np.array([whole[load] for load in loads], object), denominator, is_numerical


def forms_of_play(draws: Draws, subject: Subject, deadline: Deadline) -> list[Forms]:
    cases = cases_of(draws, deadline)
    paid, denominator, is_numerical = paid_in_play(subject, cases, deadline)
    found = forms_of_paid(draws, cases, paid, denominator)
    return [each._replace(is_numerical=is_numerical) for each in found]


def forms_of_worst(draws: Draws, picks: Picks, deadline: Deadline) -> list[Forms]:
    """For the learner that takes the worst of its picks."""
    tasks, found = draws.tasks, []
    for task in range(len(tasks)):
        examples, pairs = list(tasks[task]), np.flatnonzero(draws.task == task)
        (points, labels), training = np.array(examples).T, draws.training[pairs]
        basis = monomials(len(examples), draws.m)
        monomial = basis.numbers(_training_powers(draws, task, training))
        ways = draws.chance[pairs].astype(object) // (tasks.total // len(examples)) ** draws.m
        terms = defaultdict[frozenset[Key], Wholes](partial(np.zeros, len(basis), object))
        for own, place, count in zip(training, monomial, ways, strict=True):
            deadline.check()
            said = picks.says.T[picks.picked[picks.start[own] : picks.start[own + 1]]][:, :, points]
            costs = tasks.scoring.cost(said, labels).min(axis=1)
            terms[frozenset(map(tuple, costs.tolist()))][place] += count
        linear = np.zeros(len(monomials(len(examples), draws.m + 1)), object)
        vectors = [np.array(sorted(each), object) for each in terms]
        forms = Forms(examples, draws.m, linear, np.array(list(terms.values())), vectors, 1)
        found.append(_with_credit(tasks, task, forms))
    return found
