"""Lower bounds on a kind of learner that come from counting."""

from __future__ import annotations

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

from .graphs import Labels
from .learners import REFUTATIONS, Learner, chooses
from .predicting import Training
from .shapes import indices, listed, require, subset, weighting
from .work import spend


def open_to(question: Learner, training: Training, x: int) -> list[Labels]:
    """Rows that between them give all that the learner can predict at one choice, the test x."""
    rows, kind, setting = question.rows, question.kind, question.setting
    if kind.orients and not question.is_plain:
        return [(y,) * len(rows[0]) for y in setting.labels]
    if not kind.must_fit:
        return rows
    if kind.key == "training" or question.one_pick:
        return [rows[h] for h in question.best(training)]
    losses = {
        h: loss for h, loss in question.contenders(training).items() if rows[h][x] != setting.mark
    }
    least = min(losses.values(), default=0)
    return [rows[h] for h, loss in losses.items() if loss == least] or rows


@REFUTATIONS.add("weights", when=chooses)
def weighted_cases(question: Learner, cases: Any, weights: Any) -> Fraction:
    """Some case pays the weighted mean, and each choice costs at least its cheapest option."""
    cases, kind, size = question.cases(cases, [question.n]), question.kind, question.setting.size
    sees_x = kind.sees_x or (kind.key == "nothing" and not question.one_pick)
    asked, weights = question.tests(cases, sees_x), weighting(weights, len(cases))
    lost = -sum(
        weight * question.credit(*case) for case, weight in zip(cases, weights, strict=True)
    )
    for (points, labels, _), tests in asked.items():
        if size > 1 and sees_x:
            # At best the list has the heaviest labels.
            by_label = Counter[int]()
            for case, _, y in tests:
                by_label[y] += weights[case]
            lost += sum(sorted(by_label.values())[:-size])
            continue
        fit = question.fitting(points)[labels] if question.fit_is_best else []
        rows = open_to(question, Training(points, labels, fit), tests[0][1])
        spend(len(rows) * len(tests))
        costs = {
            tuple([weights[c] * question.loss(row[x], y) for c, x, y in tests]) for row in rows
        }
        spend(math.comb(len(costs), min(size, len(costs))) * len(tests) * size, briefly=True)
        options = combinations(costs, min(size, len(costs)))
        lost += min(sum(map(min, zip(*option, strict=True))) for option in options)
    return question.setting.rounded(Fraction(lost, sum(weights)))


def has_one_order(question: Learner) -> bool:
    """Whether the learner follows one order of each sample's cases, which are its vertices."""
    are_vertices = question.by_position or not (question.setting.agnostic and question.repeats)
    return question.name in ("acyclic", "global") and are_vertices and not question.setting.loss


@REFUTATIONS.add("core", when=has_one_order)
def core_of_cases(question: Learner, cases: Any) -> Fraction:
    """On each sample, the last case in the order loses every edge that the others can fill."""
    cases = question.cases(cases, [question.n])
    edges = question.tests(cases, sees_x=True).values()
    full = (tests for tests in edges if len(set(tests)) > question.setting.size)
    lost = Counter(case for tests in full for case, _, _ in tests)
    return Fraction(min(lost[i] - question.credit(*case) for i, case in enumerate(cases)))


@REFUTATIONS.add("hollow", when=lambda q: q.name == "global" and q.is_plain)
def hollow(question: Learner, points: Any, labels: Any) -> Fraction:
    """No hypothesis fits all these labels, but any n of them are fitted.

    Take the shortest prefix of the order that no n - 1 of them rule out. Some n do rule it out,
    so with any one of those held out the learner picks from the prefix, and errs.
    """
    points, n = tuple(question.hypotheses.sample(points)), question.n
    labels = tuple(indices(labels, "labels", len(question.hypotheses.labels)))
    require(len(set(points)) == len(points) == len(labels) > n, "the points are wrong")
    require(labels not in question.fitting(points), "a hypothesis fits the hollow labelling")
    for some, theirs in zip(combinations(points, n), combinations(labels, n), strict=True):
        require(theirs in question.fitting(some), "no hypothesis fits n of the hollow labels")
    return Fraction(n)


class Slot(NamedTuple):
    """One held-out point of a case. Its contenders have their training mistakes."""

    key: Labels
    edge: tuple[Labels, Labels, int]
    label: int
    supporters: dict[int, int]
    opponents: dict[int, int]


@REFUTATIONS.add("clashes", when=lambda q: q.kind.key == "nothing" and q.is_plain)
def counted_clashes(question: Learner, cases: Any, clashes: Any, weights: Any) -> Fraction:
    """Each clash holds a wrong slot, and each case weighs as much as its most loaded slot.

    So the weighted mistakes of the cases add up to at least the weight of the clashes.
    """
    n, rows, kind = question.n, question.rows, question.kind
    cases, weights = question.cases(cases, [n]), weighting(weights, len(listed(clashes, "clashes")))
    giving: dict[tuple[int, int], set[int]] = {}
    for h, row in enumerate(rows):
        for pair in enumerate(row):
            giving.setdefault(pair, set()).add(h)

    @cache
    def contenders(points: Labels, labels: Labels) -> dict[int, int]:
        if kind.soft or not points:
            return dict(enumerate(question.losses(points, labels, rows)))
        fits = (giving[pair] for pair in zip(points, labels, strict=True))
        return dict.fromkeys(set.intersection(*fits), 0)

    @cache
    def slot(number: int) -> Slot:
        (sample, labels), i = cases[number // n], number % n
        x, y = sample[i], labels[i]
        training = sample[:i] + sample[i + 1 :], labels[:i] + labels[i + 1 :]
        supporters, opponents = dict[int, int](), dict[int, int]()
        for h, loss in contenders(*training).items():
            side = supporters if rows[h][x] == y else opponents
            side[h] = loss
        key = question.key(Training(*training, []), x, i)
        return Slot(key, (*training, x), y, supporters, opponents)

    mistakes, load = 0, [0] * (n * len(cases))
    for clash, weight in zip(clashes, weights, strict=True):
        slots = list(map(slot, subset(clash, "slots", len(load))))
        spend(sum(len(each.supporters) + len(each.opponents) for each in slots), briefly=True)
        require(len({each.key for each in slots}) == 1, "a clash is under several keys")
        if len({each.edge for each in slots}) == 1:
            # One prediction answers them all.
            mistakes += weight * (len({each.label for each in slots}) - 1)
        else:
            is_clash = defeats_weights(slots, len(rows)) if kind.soft else bool(stuck(slots))
            require(is_clash, "slots that are said to clash do not")
            mistakes += weight
        for number in clash:
            load[number] += weight
    total = sum(max(load[i : i + n]) for i in range(0, len(load), n))
    return Fraction(math.ceil(Fraction(mistakes, total)))


def stuck(slots: list[Slot]) -> set[int]:
    """The opponents of the largest set of these slots in which each supporter is an opponent.

    In any order, the first of them has no supporter before it, so a slot that it opposes is wrong.
    """
    while True:
        opposed = set[int]().union(*(each.opponents for each in slots))
        left = [each for each in slots if opposed.issuperset(each.supporters)]
        if len(left) == len(slots):
            return opposed
        slots = left


def defeats_weights(slots: list[Slot], count: int) -> bool:
    """Any psi >= 0 that gets the slots right is at least ``level``, counted in mistakes.

    An opponent must exceed the best supporter. Among those that tie with it, the stuck one whose
    psi is least above its level would lose to no supporter, unless it is a whole level higher.
    Shifting psi changes nothing, so there is none once no level is 0.
    """
    level = [0] * count
    while 0 in level:
        spend(count * len(slots), briefly=True)
        before, tied = level.copy(), []
        for each in slots:
            best = min(before[h] + loss for h, loss in each.supporters.items())
            for h, loss in each.opponents.items():
                level[h] = max(level[h], best - loss)
            sides = (
                {h: 0 for h, loss in side.items() if before[h] + loss == best} for side in each[3:]
            )
            tied.append(Slot(*each[:3], *sides))
        if level == before:
            raised = stuck(tied)
            if not raised:
                return False
            for h in raised:
                level[h] += 1
    return True
