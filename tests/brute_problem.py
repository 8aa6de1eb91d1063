"""Every kind of learner in every setting, from the definitions, by trying all its members."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, permutations, product

import numpy as np

ABSENT = 10**9


@dataclass(frozen=True)
class World:
    """Rows are strings of digits, in which ``*`` is undefined. ``loss[p][y]`` is a whole number."""

    rows: tuple
    labels: str
    agnostic: bool = False
    size: int = 1
    loss: tuple | None = None
    repeats: bool = False

    @property
    def options(self):
        """For oigsat."""
        table = self.loss and {
            p: dict(zip(self.labels, row, strict=True))
            for p, row in zip(self.labels, self.loss, strict=True)
        }
        mark = "*" if any("*" in row for row in self.rows) else None
        fixed = {"agnostic": self.agnostic, "labels": list(self.labels), "list_size": self.size}
        return fixed | {"undefined": mark, "loss": table}

    def cost(self, said, truth):
        return self.loss[int(said)][int(truth)] if self.loss else int(said != truth)

    def total(self, row, pairs):
        return sum(self.cost(row[x], y) for x, y in pairs)

    def cases(self, n, ordered=False):
        """Each labelled sample, as a tuple of (point, label), with its credit."""
        points = range(len(self.rows[0]))
        found = {}
        for sample in (combinations_with_replacement if self.repeats else combinations)(points, n):
            shown = {tuple(row[x] for x in sample) for row in self.rows}
            for labels in product(self.labels, repeat=n):
                case = tuple(zip(sample, labels, strict=True))
                if self.agnostic or labels in shown:
                    credit = min(self.total(row, case) for row in self.rows)
                    found[case if ordered else tuple(sorted(case))] = credit
        return found

    def best(self, train):
        least = min(self.total(row, train) for row in self.rows)
        return [row for row in self.rows if self.total(row, train) == least]


def by_psi(world, psi, mistake, train, x, truth):
    """The cost under each column of ``psi``, where one step of training loss counts ``mistake``."""
    totals = psi + mistake * np.array([[world.total(row, train)] for row in world.rows])
    says = np.array([row[x] for row in world.rows])
    score = {y: totals[says == y].min(axis=0, initial=ABSENT) for y in world.labels}
    if not world.loss:
        others = sum((score[y] <= score[truth]).astype(int) for y in world.labels if y != truth)
        return ((others >= world.size) | (score[truth] == ABSENT)).astype(int)
    least = np.min(list(score.values()), axis=0)
    return np.max([(score[y] == least) * world.cost(y, truth) for y in world.labels], axis=0)


def _every_psi(world, n, soft, count):
    """Whole levels, each with every order of the rows. No gap need exceed the largest loss."""
    most = (n - 1) * max(map(max, world.loss or [[1]]))
    orders = np.array(list(permutations(range(count))))
    levels = [(0,) * count]
    if soft:
        every = product(range((count - 1) * (most + 1) + 1), repeat=count)
        levels = [a for a in every if min(a) == 0 and np.diff(sorted(a)).max(initial=0) <= most + 1]
    return (np.array(levels)[:, None] * count + orders).reshape(-1, count).T, count


def _costs(world, kind, n, tests):
    """For tests (case, training, point, truth) under one key: a row of costs for each option."""
    if kind.endswith(("global", "local")):
        psi, mistake = _every_psi(world, n, kind.startswith("weighted"), len(world.rows))
        return np.array([by_psi(world, psi, mistake, *test[1:]) for test in tests]).T
    constants = [label * len(world.rows[0]) for label in world.labels]
    rows = {"optimal": constants, "proper": world.rows}.get(kind) or world.best(tests[0][1])
    picks = combinations(rows, min(world.size, len(rows)))
    return np.array(
        [[min(world.cost(row[x], y) for row in pick) for *_, x, y in tests] for pick in picks]
    )


def choices(world, kind, n, cases):
    """For each thing that the learner chooses freely: what each option costs each case."""
    asked = {}
    for case in cases:
        for i, (x, y) in enumerate(case):
            train = case[:i] + case[i + 1 :]
            key = (train, x, i) if kind == "optimal" else train
            key = x if kind.endswith("local") else None if kind.endswith("global") else key
            asked.setdefault(key, []).append((case, train, x, y))
    found = []
    for tests in asked.values():
        found.append([])
        for costs in np.unique(_costs(world, kind, n, tests), axis=0).tolist():
            paid = Counter()
            for (case, *_), cost in zip(tests, costs, strict=True):
                paid[case] += cost
            found[-1].append(+paid)
    return found


def _extends(choices, room):
    fitting = [
        [paid for paid in options if all(room[case] >= cost for case, cost in paid.items())]
        for options in choices
    ]
    if not fitting:
        return True
    first, *rest = sorted(fitting, key=len)
    return any(
        _extends(rest, room | {case: room[case] - cost for case, cost in paid.items()})
        for paid in first
    )


def _has_order(world, cases, alpha):
    """Some case can come last, among the others that are left."""
    left = dict(cases)
    while left:

        def loses(case, i):
            rivals = ((*case[:i], (case[i][0], y), *case[i + 1 :]) for y in world.labels)
            return sum(rival in left for rival in rivals) > world.size

        last = [c for c in left if sum(loses(c, i) for i in range(len(c))) - left[c] <= alpha]
        if not last:
            return False
        del left[last[0]]
    return True


def serves(world, kind, n, cases, alphas):
    """For each α in turn: whether a learner keeps these cases within it; for worst-erm, all do."""
    if kind == "acyclic":
        # A repeated point has no edge unless its copies may differ.
        yield from (_has_order(world, cases, alpha) for alpha in alphas)
        return
    every = choices(world, kind, n, cases)
    if kind == "worst-erm":
        worst = {case: sum(max(paid[case] for paid in each) for each in every) for case in cases}
        yield from (all(worst[case] - cases[case] <= alpha for case in cases) for alpha in alphas)
        return
    # An option that costs at least as much as another everywhere is never needed.
    every = [[a for a in each if not any(b < a for b in each)] for each in every]
    for alpha in alphas:
        yield _extends(every, {case: credit + alpha for case, credit in cases.items()})


def least(world, kind, n):
    cases = world.cases(n, ordered=kind in ("optimal", "acyclic"))
    parts = [cases]
    if kind == "optimal":
        samples = {tuple(x for x, _ in case) for case in cases}
        parts = [{c: cases[c] for c in cases if tuple(x for x, _ in c) == s} for s in samples]
    answers = (serves(world, kind, n, part, range(100)) for part in parts)
    return max((next(a for a, ok in enumerate(each) if ok) for each in answers), default=0)


def least_restricted(world, kind, n, renaming=None, levels=None):
    """Over the tables that a renaming (points, labels) preserves, with at most that many values."""
    rows, is_local = world.rows, kind.endswith("local")
    points, labels = renaming or (range(len(rows[0])), world.labels)
    renamed = str.maketrans(world.labels, labels)

    def orbit(x, row):
        seen = set()
        while (x, row) not in seen:
            seen.add((x, row))
            row = "".join(label for _, label in sorted(zip(points, row, strict=True)))
            x, row = points[x] if is_local else x, row.translate(renamed)
        return min(seen)

    table = [[orbit(x * is_local, row) for row in rows] for x in range(len(rows[0]))]
    orbits = sorted({entry for line in table for entry in line})
    values, mistake = _every_psi(world, n, kind.startswith("weighted"), levels or len(orbits))
    if levels:
        taken = np.array(list(product(range(levels), repeat=len(orbits))))
        values = values[taken.T].reshape(len(orbits), -1)
    psi = [values[[orbits.index(entry) for entry in line]] for line in table]
    worst = np.zeros(values.shape[1], int)
    for case, credit in world.cases(n).items():
        tests = ((case[:i] + case[i + 1 :], x, y) for i, (x, y) in enumerate(case))
        paid = sum(by_psi(world, psi[x], mistake, train, x, y) for train, x, y in tests)
        worst = np.maximum(worst, paid - credit)
    return worst.min()


def error(world, n, chances):
    """Of a learner that gives ``chances(train, at, position)`` for each label."""
    worst = Fraction(0)
    for case, credit in world.cases(n, ordered=True).items():
        paid = 0
        for i, (x, y) in enumerate(case):
            said = chances(
                [(f"x{z + 1}", label) for z, label in case[:i] + case[i + 1 :]], f"x{x + 1}", i
            )
            if world.loss:
                paid += sum(chance * world.cost(label, y) for label, chance in said.items())
            else:
                paid += 1 - said.get(y, 0)
        worst = max(worst, paid - credit)
    return worst
