"""A learner's errors as a user would measure them, and loss + ψ minimized by trying every row."""

import random
from fractions import Fraction

import brute


def names(sample):
    return [f"x{point + 1}" for point in sample]


def text(labelling):
    return tuple(map(str, labelling))


def cases(count, points=3, rows=7):
    """``(rows, sample, labels, options)``; samples are unsorted, and half of them have repeats."""
    for seed in range(count):
        rng, agnostic = random.Random(seed), seed % 3 == 0
        table = brute.random_rows(seed, points=points, rows=rows)
        sample = rng.sample(range(len(table[0])), len(table[0]))
        if seed % 2:
            sample = [*sample[:3], rng.choice(sample[:3])]
        labels = max(2, 1 + max(map(max, table))) if agnostic else None
        options = {"agnostic": True, "labels": range(labels)} if agnostic else {}
        yield table, sample, labels, options


def errors(mistake, rows, sample, labels, shuffled=True):
    """For each labelling, the sum of ``mistake(train, at, position, truth)`` less its credit."""
    rng, points = random.Random(0), names(sample)
    found = {}
    for vertex, credit in brute.graph(rows, sample, labels)[0].items():
        found[text(vertex)] = -credit
        for position, at in enumerate(points):
            train = list(zip(points, text(vertex), strict=True))
            _, truth = train.pop(position)
            if shuffled:
                rng.shuffle(train)
            found[text(vertex)] += mistake(train, at, position, truth)
    return found


def by_predict(learner):
    return lambda train, at, _, truth: learner.predict(train, at) != truth


def by_probability(learner):
    return lambda train, at, _, truth: 1 - learner.predict_proba(train, at).get(truth, 0)


def minimizers(psi, shown, position):
    """The labels at ``position`` of the rows with the least training loss + ψ."""

    def score(row):
        wrong = sum(
            a != b for a, b in zip(row[:position] + row[position + 1 :], shown, strict=True)
        )
        return Fraction(wrong, max(len(shown), 1)) + psi[row]

    scores = {row: score(row) for row in psi}
    least = min(scores.values())
    return {row[position] for row in psi if scores[row] == least}


def psi_errors(psi_at, rows, sample, labels):
    """The errors of minimizing loss + ``psi_at(position)``, where a tie is a mistake."""
    tables = [psi_at(position) for position in range(len(sample))]

    def mistake(train, _, position, truth):
        return minimizers(tables[position], [label for _, label in train], position) != {truth}

    return errors(mistake, rows, sample, labels, shuffled=False)
