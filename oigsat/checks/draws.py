"""Training sets that are drawn at random, and what a learner may see of one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from functools import cache
from itertools import chain
from operator import add, and_
from typing import Any, NamedTuple

from .graphs import Labels
from .predicting import Predicting
from .shapes import index, listed, positive, require
from .work import spend

# A point with a label. A task gives some of these a whole weight each.
Example = tuple[int, int]
Task = dict[Example, int]


class View(NamedTuple):
    """A summary of a training set. From ``start``, it is joined with each example's ``trace``."""

    start: Any
    trace: Callable[[Example], Any]
    join: Callable[[Any, Any], Any]
    # From a summary: the rows that can matter, each with its training loss; and its stored form.
    losses: Callable[[Any], dict[int, int]]
    key: Callable[[Any], Labels]


def read_task(on: Predicting, stored: Any) -> Task:
    task: Task = {}
    for entry in listed(stored, "a task"):
        require(len(listed(entry, "an example")) == 3, "an example is not [point, label, weight]")
        x = index(entry[0], "a point", len(on.hypotheses.points))
        y = index(entry[1], "a label", len(on.hypotheses.labels))
        require(y != on.setting.mark and (x, y) not in task, "an example is undefined or repeated")
        task[x, y] = positive(entry[2], "a weight")
    require(task, "a task is empty")
    spend(len(task) * len(on.rows), briefly=True)
    has_target = any(all(row[x] == y for x, y in task) for row in on.rows)
    require(has_target or on.setting.agnostic, "no hypothesis gives the labels of a task")
    return task


def as_sequence(on: Predicting) -> View:
    def losses(seen: tuple[Example, ...]) -> dict[int, int]:
        spend(len(on.rows) * len(seen), briefly=True)
        return {h: sum(on.loss(row[x], y) for x, y in seen) for h, row in enumerate(on.rows)}

    return View((), lambda example: (example,), add, losses, lambda seen: tuple(chain(*seen)))


def as_multiset(on: Predicting) -> View:
    return as_sequence(on)._replace(join=lambda seen, new: tuple(sorted(seen + new)))


def as_version_space(on: Predicting) -> View:
    """The hypotheses without a training loss, as bits. The target is always one of them."""
    require(not on.setting.agnostic, "an agnostic training set has no version space")

    def fitting(example: Example) -> int:
        x, y = example
        return sum(1 << h for h, row in enumerate(on.rows) if on.loss(row[x], y) == 0)

    def members(space: int) -> Labels:
        spend(len(on.rows), briefly=True)
        return tuple(h for h in range(len(on.rows)) if space >> h & 1)

    everyone = (1 << len(on.rows)) - 1
    return View(everyone, cache(fitting), and_, lambda s: dict.fromkeys(members(s), 0), members)


def as_losses(on: Predicting, rows: list[Labels]) -> View:
    def of_one(example: Example) -> Labels:
        return tuple(on.loss(row[example[0]], example[1]) for row in rows)

    def summed(seen: Labels, new: Labels) -> Labels:
        return tuple(map(add, seen, new))

    return View((0,) * len(rows), cache(of_one), summed, lambda seen: dict(enumerate(seen)), tuple)


def for_least_loss(on: Predicting) -> View:
    """Enough for a learner that never prefers a hypothesis to one of less training loss."""
    return as_losses(on, on.rows) if on.setting.agnostic else as_version_space(on)


VIEWS = {"sequence": as_sequence, "multiset": as_multiset, "version space": as_version_space}


def drawn(task: Task, size: int, view: View) -> Counter[Any]:
    """For each summary, the total over its sequences of the product of their examples' weights."""
    traces: Counter[Any] = Counter()
    for example, weight in task.items():
        traces[view.trace(example)] += weight
    reached = Counter({view.start: 1})
    for _ in range(size):
        spend(4 * len(reached) * len(traces), briefly=True)
        before, reached = reached, Counter()
        for seen, chance in before.items():
            for trace, weight in traces.items():
                reached[view.join(seen, trace)] += chance * weight
        spend(len(reached))
    return reached
