"""The risk at worst over every distribution."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from fractions import Fraction
from operator import add, mul
from typing import Any

from .draws import Example, View, drawn
from .graphs import Labels
from .risk import PLAYERS, RISK_ABOVE, RISK_BELOW, Player, Risk, signed
from .shapes import chosen, listed, ranks, require
from .work import spend

# A homogeneous polynomial, as the coefficient for each tuple of exponents.
Form = dict[Labels, Any]


def supports(question: Risk) -> list[list[Example]]:
    """Every task is a distribution on the examples of one of these lists."""
    setting, rows = question.setting, question.rows
    if "target" in question.stored:
        require(not setting.agnostic, "an agnostic task has no target")
        rows = [chosen(question.stored["target"], "the target", rows)]
    if setting.agnostic:
        return [[(x, y) for x in range(len(rows[0])) for y in setting.labels]]
    defined = ([(x, y) for x, y in enumerate(row) if y != setting.mark] for row in rows)
    return [examples for examples in defined if examples]


@RISK_BELOW.add("hard tasks", when=lambda question: not question.tasks)
def hard_tasks(question: Risk, tasks: Any, evidence: Any) -> Fraction:
    """The worst of all tasks is no easier than the worst of some."""
    stored = {key: value for key, value in question.stored.items() if key != "target"}
    some = Risk(question.hypotheses, stored | {"tasks": listed(tasks, "tasks")})
    allowed = list(map(set, supports(question)))
    is_allowed = all(any(own.issuperset(task) for own in allowed) for task in some.tasks)
    require(is_allowed, "a task does not have the question's target")
    return Fraction(RISK_BELOW.apply(some, evidence))


def excess_risk(
    question: Risk, player: Player, examples: list[Example], bound: Fraction
) -> tuple[Form, dict[Any, Form]]:
    """The risk less the bound, in steps, as a function of the examples' weights D.

    It is the first form, plus each other form times the largest product of D with one of the
    vectors in its key. These stand for the worst choice and for the best hypothesis.
    """
    view, count = player.view, len(examples)
    units = {e: tuple(int(e == other) for other in examples) for e in examples}
    counted = View(
        ((0,) * count, view.start),
        lambda example: (units[example], view.trace(example)),
        lambda seen, new: (tuple(map(add, seen[0], new[0])), view.join(seen[1], new[1])),
        view.losses,
        view.key,
    )
    rows = question.rows if question.setting.agnostic else []
    credits = frozenset(tuple(-question.loss(row[x], y) for x, y in examples) for row in rows)
    linear: Form = Counter()
    convex = defaultdict[Any, Form](Counter)
    for (powers, seen), ways in drawn(dict.fromkeys(examples, 1), question.m, counted).items():
        lots = [(player.says(seen, x), y) for x, y in examples]
        costs: list[Fraction | int] = [0] * count
        if player.is_worst:
            by_example = ([question.cost(said, y) for _, said in own] for own, y in lots)
            convex[frozenset(zip(*by_example, strict=True))][powers] += ways
        else:
            costs = [question.expected_cost(own, y) for own, y in lots]
        if credits:
            convex[credits][powers] += ways
        for unit, cost in zip(units.values(), costs, strict=True):
            linear[tuple(map(add, powers, unit))] += ways * (cost - bound / question.setting.step)
    scale = math.lcm(*(value.denominator for value in linear.values()))
    scaled = {key: {p: c * scale for p, c in form.items()} for key, form in convex.items()}
    return {powers: int(value * scale) for powers, value in linear.items()}, scaled


def halved(form: Form, i: int, j: int, degree: int) -> Form:
    """In the new weights, where corner i moves to the middle of i and j; times 2 ** degree."""
    spend(4 * len(form) * degree, briefly=True)
    moved: Form = Counter()
    for powers, value in form.items():
        # The old weight of i is half the new one, and the other half goes to that of j.
        for t in range(powers[j] + 1):
            new = list(powers)
            new[i], new[j] = powers[i] + t, powers[j] - t
            moved[tuple(new)] += value * math.comb(powers[j], t) << degree - new[i]
    return moved


def is_never_positive(linear: Form, convex: dict[Any, Form], corners: list[Labels]) -> bool:
    """A largest product is convex, so it is at most the weighted mean of those at the corners."""
    total = Counter(linear)
    for vectors, form in convex.items():
        spend(4 * len(corners) * (len(form) + len(corners) * len(vectors)), briefly=True)
        for i, corner in enumerate(corners):
            largest = max(sum(map(mul, vector, corner)) for vector in vectors)
            for powers, value in form.items():
                total[(*powers[:i], powers[i] + 1, *powers[i + 1 :])] += value * largest
    return max(total.values()) <= 0


@RISK_ABOVE.add("subdivision", when=lambda question: not question.tasks)
def subdivision(question: Risk, learner: Any, bound: Any, splits: Any) -> Fraction:
    """A form without a positive coefficient is nowhere positive on its simplex."""
    player, nodes, m = PLAYERS.apply(question, learner), listed(splits, "splits")[::-1], question.m
    for examples in supports(question):
        units = [tuple(int(e == other) for other in examples) for e in examples]
        waiting = [(*excess_risk(question, player, examples, signed(bound)), units)]
        while waiting:
            require(nodes, "the subdivision ends too early")
            (linear, convex, corners), split = waiting.pop(), nodes.pop()
            if split == []:
                require(is_never_positive(linear, convex, corners), "a simplex exceeds the bound")
                continue
            require(len(ranks(split, "corners", len(examples))) == 2, "a split is not two corners")
            for i, j in (split[::-1], split):
                doubled = [tuple(map(add, corner, corner)) for corner in corners]
                doubled[i] = tuple(map(add, corners[i], corners[j]))
                forms = {key: halved(form, i, j, m) for key, form in convex.items()}
                waiting.append((halved(linear, i, j, m + 1), forms, doubled))
    require(not nodes, "the subdivision goes on too long")
    return signed(bound)
