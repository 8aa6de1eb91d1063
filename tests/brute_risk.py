"""The risk from its definition: every sequence of draws, in fractions. It shares no code."""

from collections import defaultdict
from fractions import Fraction
from itertools import combinations, permutations, product
from math import prod

import numpy as np
from scipy.optimize import linprog


class World:
    """Rows are words. A task maps (point, label) to a weight. A predictor has a set a point."""

    def __init__(self, rows, tasks, m, *, mean=False, above=None, **setting):
        self.rows = sorted(rows, key=lambda row: row.replace("*", "~"))
        self.m, self.mean, self.above = m, mean, above
        self.tasks = [{e: Fraction(w, sum(t.values())) for e, w in t.items()} for t in tasks]
        self.size, self.mark = setting.get("list_size", 1), setting.get("undefined")
        self.absolute, self.agnostic = "loss" in setting, setting.get("agnostic", False)
        self.points = range(len(self.rows[0]))
        self.labels = sorted(set("".join(rows)) - {self.mark})

    def loss(self, said, truth):
        return abs(int(said) - int(truth)) if self.absolute else int(said != truth)

    def training_loss(self, row, train):
        return sum(self.loss(row[x], y) for x, y in train)

    def least(self, train):
        best = min(self.training_loss(row, train) for row in self.rows)
        return [row for row in self.rows if self.training_loss(row, train) == best]

    def of_rows(self, rows):
        return [{row[x] for row in rows} for x in self.points]

    def error(self, predictor, task):
        return sum(
            p * min((self.loss(said, y) for said in predictor[x]), default=1)
            for (x, y), p in task.items()
        )

    def score(self, predictor, task):
        best = min(self.error(self.of_rows([row]), task) for row in self.rows)
        excess = self.error(predictor, task) - best
        return excess if self.above is None else int(excess > self.above)

    def draws(self, task):
        for train in product(task, repeat=self.m):
            yield train, prod(task[example] for example in train)

    def risk(self, options):
        """Of the learner that takes the worst of its options."""
        risks = [
            sum(
                p * max(self.score(each, task) for each in options(train))
                for train, p in self.draws(task)
            )
            for task in self.tasks
        ]
        return Fraction(sum(risks), len(risks)) if self.mean else max(risks)

    def lists(self, rows):
        return [self.of_rows(some) for some in combinations(rows, min(self.size, len(rows)))]

    def majority(self, train):
        parts = np.array_split(np.arange(self.m), 3)
        votes = [self.least([train[i] for i in part])[0] for part in parts]
        return [[{max(said, key=said.count)} for said in zip(*votes, strict=True)]]

    def ranked(self, train, psi_at):
        def said(x):
            rows = sorted(self.rows, key=lambda r: self.training_loss(r, train) + psi_at(x)[r])
            labels = dict.fromkeys(row[x] for row in rows if row[x] != self.mark)
            return set(list(labels)[: self.size])

        return [[said(x) for x in self.points]]

    def every_psi(self, soft):
        """An order of the fractional parts, with whole parts if soft."""
        count, top = len(self.rows), 2 * self.m + 2 if soft else 1
        for order in permutations(range(count)):
            for levels in product(range(top), repeat=count):
                if min(levels) == 0:
                    values = (n + Fraction(i, count) for n, i in zip(levels, order, strict=True))
                    yield dict(zip(self.rows, values, strict=True))

    def best_ranked(self, local, soft):
        """Test points add up, so each keeps only the different risks that its ψ can give."""
        credits = [min(self.error(self.of_rows([r]), t) for r in self.rows) for t in self.tasks]
        found = []
        for psi in self.every_psi(soft):
            paid = np.zeros((len(self.points), len(self.tasks)), object)
            for t, task in enumerate(self.tasks):
                for train, chance in self.draws(task):
                    (predictor,) = self.ranked(train, lambda _, psi=psi: psi)
                    for example, p in task.items():
                        paid[example[0], t] += chance * self.error(predictor, {example: p})
            found.append(paid)
        if local:
            by_point = [{tuple(paid[x]) for paid in found} for x in self.points]
            found = [np.array(each) for each in product(*by_point)]
        totals = (paid.sum(axis=0) - credits for paid in found)
        return min(Fraction(sum(own), len(own)) if self.mean else max(own) for own in totals)

    def best_randomized(self, kind):
        """In floats, by an LP on whole predictors."""
        chances = defaultdict(lambda: np.zeros(len(self.tasks)))
        for t, task in enumerate(self.tasks):
            for train, p in self.draws(task):
                chances[tuple(sorted(train))][t] += p
        sets = [set(some) for some in combinations(self.labels, min(self.size, len(self.labels)))]
        free = (
            list(product(sets, repeat=len(self.points)))
            if kind == "optimal"
            else self.lists(self.rows)
        )
        scores = [[float(self.score(each, task)) for task in self.tasks] for each in free]
        blocks = []
        for train, own in chances.items():
            if kind == "erm":
                options = self.lists(self.least(train))
                scores = [
                    [float(self.score(each, task)) for task in self.tasks] for each in options
                ]
            blocks.append(np.array(scores) * own)
        if self.mean:
            return sum(block.mean(axis=1).min() for block in blocks)
        costs = np.vstack(blocks).T
        sums = np.eye(len(blocks)).repeat(list(map(len, blocks)), axis=1)
        return linprog(
            np.append(np.zeros(costs.shape[1]), 1),
            np.column_stack((costs, -np.ones(len(costs)))),
            np.zeros(len(costs)),
            np.column_stack((sums, np.zeros(len(sums)))),
            np.ones(len(sums)),
            [(0, None)] * costs.shape[1] + [(None, None)],
        ).fun

    def value(self, name):
        given = {
            "first-fit": lambda train: [self.of_rows(self.least(train)[: self.size])],
            "worst-erm": lambda train: self.lists(self.least(train)),
            "majority": self.majority,
        }
        if name in given:
            return self.risk(given[name])
        if name in ("optimal", "proper", "erm"):
            return self.best_randomized(name)
        return self.best_ranked(name.endswith("local"), name.startswith("weighted"))
