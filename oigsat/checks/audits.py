"""The error of one given learner."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import combinations, permutations, product
from itertools import combinations_with_replacement as multisets
from typing import Any

from .graphs import EXTENSIONS, Class, Labels
from .predicting import Predicting, Regularizer, Training
from .rules import CLAIMS, Rules
from .shapes import (
    Json,
    boolean,
    fields,
    index,
    indices,
    listed,
    number,
    positive,
    ranks,
    require,
    shown,
)
from .work import spend

# What the learner expects to pay, in steps, at one position of a labelled sample.
Cost = Callable[[Labels, Labels, int], Fraction | int]
AUDITED = Rules("learner")


@AUDITED.add("answers")
def by_answers(on: Predicting, table: Any) -> Cost:
    """For each sample with one label hidden, the chance of each label to be predicted."""
    answers, count, size = {}, len(on.hypotheses.labels), on.setting.size
    for entry in listed(table, "the table"):
        require(len(listed(entry, "an entry")) == 5, "an entry has the wrong length")
        sample, seen = on.hypotheses.sample(entry[0]), indices(entry[2], "labels", count)
        key = tuple(sample), index(entry[1], "a position", len(sample)), tuple(seen)
        said = ranks(entry[3], "labels", count)
        chances = [number(chance, "a chance") for chance in listed(entry[4], "chances")]
        is_full = sum(chances) == 1 if size == 1 else sum(chances) <= size
        are_chances = len(said) == len(chances) and all(chance <= 1 for chance in chances)
        require(is_full and are_chances, "chances are wrong")
        answers[key] = dict(zip(said, chances, strict=True))
    require(len(answers) == len(table), "the table has a repeat")

    def cost(sample: Labels, labels: Labels, i: int) -> Fraction | int:
        key = sample, i, labels[:i] + labels[i + 1 :]
        require(key in answers, "the learner has no answer for some training set")
        if size > 1:
            return 1 - answers[key].get(labels[i], 0)
        return sum(chance * on.loss(said, labels[i]) for said, chance in answers[key].items())

    return cost


@AUDITED.add("psi")
def by_regularizer(on: Predicting, denominator: Any, table: Any, rows: Any) -> Cost:
    """It may also predict by further ``rows``, which come after those of the class."""
    count, width = len(on.hypotheses.labels), len(on.hypotheses.points)
    further = [tuple(indices(row, "a row", count)) for row in listed(rows, "rows")]
    require(all(len(row) == width for row in further), "a row has the wrong length")
    psi = Regularizer(on, on.rows + further, denominator, table)

    def cost(sample: Labels, labels: Labels, i: int) -> int:
        training = Training(sample[:i] + sample[i + 1 :], labels[:i] + labels[i + 1 :], [])
        ((_, said),) = psi.says(training, sample[i], i)
        return on.cost(said, labels[i])

    return cost


def audited_samples(hypotheses: Class, question: Json) -> tuple[Iterable[Labels], str]:
    """They, and the words for them."""
    if "sample" in question:
        sample = tuple(hypotheses.sample(question["sample"]))
        return [sample], f"the sample {json.dumps([hypotheses.points[x] for x in sample])}"
    n, distinct = positive(question["n"], "n"), boolean(question["distinct"], "distinct")
    spend(n)
    points = range(len(hypotheses.points))
    scope = f"{n} {'distinct points' if distinct else 'points with repeats'}"
    if boolean(question["every_order"], "every_order"):
        samples = permutations(points, n) if distinct else product(points, repeat=n)
        return samples, f"{scope}, in every order"
    increasing = combinations(points, n) if distinct else multisets(points, n)
    return increasing, f"{scope}, in the order of the class"


@CLAIMS.add("errs")
def audited(hypotheses: Class, statement: Json) -> str:
    """The error of one given learner, which may see the order of a sample."""
    question = fields(statement, "a statement", "question claim alpha learner")["question"]
    has_sample = isinstance(question, dict) and "sample" in question
    keys = "kind sample" if has_sample else "kind n distinct every_order"
    fields(question, "the question", keys, f"agnostic {EXTENSIONS}")
    require(question["kind"] == "audit", "the question is of no known kind")
    on = Predicting(hypotheses, question)
    samples, scope = audited_samples(hypotheses, question)
    cost, setting = AUDITED.apply(on, statement["learner"]), on.setting
    worst: Fraction | int = 0
    for sample in samples:
        for labels in hypotheses.graph(list(sample), setting).vertices:
            paid = sum(cost(sample, labels, i) for i in range(len(sample)))
            worst = max(worst, paid - on.credit(sample, labels))
    alpha, error = number(statement["alpha"]), worst * setting.step
    require(error == alpha, f"the learner's error is {shown(error)}, not {alpha}")
    mode = f"{'agnostic' if setting.agnostic else 'realizable'}{setting.words}"
    return f"the error of the stored learner ({mode}) on {scope} is exactly {alpha}"
