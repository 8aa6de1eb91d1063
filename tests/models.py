"""Small models for the tests of lowerings and solvers, and their meaning by brute force."""

import random
from itertools import combinations, permutations, product

import numpy as np

from oigsat.model.constraints import AtMost, Clauses, Groups, Model, Order


def blank(count):
    model = Model()
    model.add_variables("x", count, str)
    return model


def random_model(seed):
    """Any kind of constraint; groups may be empty, and may repeat or negate a variable."""
    rng = random.Random(seed)
    model = blank(rng.randint(1, 4))
    if rng.random() < 0.6:
        pairs = np.array(rng.sample(list(permutations(range(4), 2)), rng.randint(1, 6)))
        model.order("order", 4, pairs[:, 0], pairs[:, 1], str)

    def groups(count, shortest, longest):
        def literal():
            return rng.choice((1, -1)) * rng.randint(1, model.variable_count)

        sizes = [rng.randint(shortest, longest) for _ in range(count)]
        return Groups.of([literal() for _ in range(size)] for size in sizes)

    model.add_clauses(groups(rng.randint(0, 2), int(rng.random() < 0.9), 3))
    model.exactly_one(groups(rng.randint(0, 1), 1, 4))
    model.at_most(groups(3, 0, 8), np.array(rng.choices(range(-1, 3), k=3)), plus_alpha=True)
    model.at_most(groups(1, 0, 6), np.array([rng.randint(1, 4)]), plus_alpha=False)
    return model


def holds(constraint, values, alpha):
    if isinstance(constraint, Order):
        wanted = list(zip(constraint.pairs.tolist(), constraint.variables, strict=True))
        return any(
            all((rank[a] < rank[b]) == values[variable] for (a, b), variable in wanted)
            for rank in permutations(range(constraint.size))
        )
    counts = [sum(int(values[abs(x)]) == (x > 0) for x in group) for group in constraint.groups]
    if isinstance(constraint, AtMost):
        return all(counts <= constraint.bounds + alpha * constraint.plus_alpha)
    return all(count >= 1 if isinstance(constraint, Clauses) else count == 1 for count in counts)


def solutions(model, alpha):
    candidates = ((0, *bits) for bits in product((0, 1), repeat=model.variable_count))
    cheap_first = model.constraints[::-1]
    return {v for v in candidates if all(holds(c, v, alpha) for c in cheap_first)}


def pigeons(count, holes):
    """Each pigeon has a hole and each hole at most α pigeons."""
    model = blank(count * holes)
    table = np.arange(1, count * holes + 1, dtype=np.int32).reshape(count, holes)
    model.exactly_one(Groups.of_rows(table))
    model.at_most(Groups.of_rows(table.T), np.zeros(holes, int), plus_alpha=True)
    return model


def ordered(size, pairs=None):
    pairs = np.array(list(combinations(range(size), 2)) if pairs is None else pairs)
    model = Model()
    model.order("order", size, pairs[:, 0], pairs[:, 1], str)
    return model
