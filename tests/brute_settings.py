"""Lists, undefined cells and losses from their definitions, sharing nothing with the package."""

import random
from collections import defaultdict
from fractions import Fraction
from itertools import combinations, permutations, product

import numpy as np
from scipy.optimize import linprog

MARK = "*"


def zero_one(prediction, truth):
    return int(prediction != truth)


LOSSES = {
    "absolute": lambda p, y: abs(Fraction(p) - Fraction(y)),
    "squared": lambda p, y: (Fraction(p) - Fraction(y)) ** 2,
}


class Sample:
    """One sample of some rows of text. ``options`` are oigsat's; the mark is always ``MARK``."""

    def __init__(self, rows, sample=None, *, labels, agnostic=False, list_size=1, **options):
        sample = range(len(rows[0])) if sample is None else sample
        loss = options.get("loss")
        self.loss = (
            (lambda p, y: Fraction(loss[p][y])) if isinstance(loss, dict) else LOSSES.get(loss)
        ) or zero_one
        self.answers = list(combinations(labels, min(list_size, len(labels))))
        self.list_size = list_size
        seen = {tuple(row[x] for x in sample) for row in rows}
        if agnostic:
            everything = product(labels, repeat=len(sample))
            self.credit = {v: min(sum(map(self.loss, h, v)) for h in seen) for v in everything}
        else:
            self.credit = dict.fromkeys(sorted(v for v in seen if MARK not in v), 0)
        edges = defaultdict(list)
        for v, i in product(self.credit, range(len(sample))):
            edges[(*v[:i], None, *v[i + 1 :])].append(v)
        self.edges = dict(edges)

    def paid(self, edge, answer, v):
        return min(self.loss(label, v[edge.index(None)]) for label in answer)

    def integer(self):
        """A search through all answers, which leaves a branch once it cannot be better."""
        edges, best = list(self.edges), [float("inf")]

        def search(done, error):
            worst = max([0, *error.values()])
            if worst >= best[0]:
                return
            if done == len(edges):
                best[0] = worst
                return
            edge, members = edges[done], self.edges[edges[done]]
            costs = {tuple(self.paid(edge, each, v) for v in members) for each in self.answers}
            for cost in sorted(costs, key=sum)[: 1 if (0,) * len(members) in costs else None]:
                more = {v: error[v] + each for v, each in zip(members, cost, strict=True)}
                search(done + 1, error | more)

        search(0, {v: -credit for v, credit in self.credit.items()})
        return best[0]

    def fractional(self):
        """In floats: every edge has a distribution on whole answers."""
        costs = [
            [{v: self.paid(edge, each, v) for v in members} for each in self.answers]
            for edge, members in self.edges.items()
        ]
        return game_value(costs, self.credit)

    def acyclic(self):
        def error(order):
            lost = {v: -credit for v, credit in self.credit.items()}
            for members in self.edges.values():
                for v in sorted(members, key=order.index)[self.list_size :]:
                    lost[v] += 1
            return max([0, *lost.values()])

        return min(map(error, permutations(self.credit)))

    def replay(self, chances):
        """The worst error, where ``chances(edge)`` gives each label's chance of being named."""
        error = {v: -credit for v, credit in self.credit.items()}
        for edge, members in self.edges.items():
            named = chances(edge)
            assert sum(named.values()) <= self.list_size and max(named.values()) <= 1
            for v in members:
                truth = v[edge.index(None)]
                if self.loss is zero_one:
                    error[v] += 1 - named.get(truth, 0)
                else:
                    assert sum(named.values()) == 1
                    error[v] += sum(chance * self.loss(p, truth) for p, chance in named.items())
        return max([0, *error.values()])


def game_value(choices, credit):
    """Each choice is a list of options, and an option says what some of the rows pay."""
    options = [(c, option) for c, choice in enumerate(choices) for option in choice]
    if not options:
        return 0
    paid = [[-1] + [float(option.get(row, 0)) for _, option in options] for row in credit]
    sums = [[0] + [c == own for own, _ in options] for c in range(len(choices))]
    cost, limits = np.eye(len(options) + 1)[0], list(map(float, credit.values()))
    return linprog(cost, paid, limits, sums, [1] * len(choices)).fun


def randomized_learner(rows, n, kind):
    """In floats: the best ``optimal``, ``proper`` or ``erm`` learner on all sets of n points."""
    asked = defaultdict(list)
    for sample in combinations(range(len(rows[0])), n):
        for case in {tuple((x, row[x]) for x in sample) for row in rows}:
            for test in case:
                train = tuple(each for each in case if each != test)
                asked[train, kind == "optimal" and test[0]].append((case, *test))
    choices = [
        [
            {case: h[x] != y for case, x, y in tests}
            for h in rows
            if kind != "erm" or all(h[x] == y for x, y in train)
        ]
        for (train, _), tests in asked.items()
    ]
    return game_value(choices, {case: 0 for tests in asked.values() for case, _, _ in tests})


def random_question(seed, kind, points=3, rows=8):
    """Rows of text, and options for ``lists``, ``partial``, ``both``, ``numbers`` or ``table``."""
    rng = random.Random(f"{kind}{seed}")
    labels = ["0", "1", "2", "3"][: rng.randint(2 + (kind in ("lists", "both")), 3 + seed % 2)]
    options = {}
    if kind in ("lists", "both"):
        options["list_size"] = rng.randint(2, len(labels) - 1)
    if kind in ("partial", "both"):
        options["undefined"] = MARK
        # The mark's code then lies between those of the labels.
        labels[-1] = rng.choice([labels[-1], "z"])
    if kind == "numbers":
        labels = rng.sample(["-1", "0", "0.5", "1", "2", "4", "7"], len(labels))
        options["loss"] = rng.choice(list(LOSSES))
    if kind == "table":
        losses = ["0", "1", "1", "2", "3", "1/2", "5/3"]
        options["loss"] = {
            p: {y: "0" if p == y else rng.choice(losses) for y in labels} for p in labels
        }
    cells = labels * 2 + [MARK] * rng.randint(1, 3) * ("undefined" in options)
    drawn = {tuple(rng.choice(cells) for _ in range(points)) for _ in range(rows)}
    return sorted(drawn), options | {"labels": labels}
