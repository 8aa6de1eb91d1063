"""The error of one given learner."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import combinations, permutations, product
from itertools import combinations_with_replacement as multisets
from typing import Any

from .graphs import EXTENSIONS, Class, Labels, Setting
from .predicting import Predicting, Regularizer, Training
from .rules import CLAIMS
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
    type_of,
)
from .work import spend


def by_answers(
    hypotheses: Class, setting: Setting, table: Any
) -> Callable[..., dict[int, Fraction]]:
    """For each sample with one label hidden, the chance of each label to be predicted."""
    answers, labels = {}, len(hypotheses.labels)
    for entry in listed(table, "the table"):
        require(len(listed(entry, "an entry")) == 5, "an entry has the wrong length")
        sample, seen = (
            tuple(hypotheses.sample(entry[0])),
            tuple(indices(entry[2], "labels", labels)),
        )
        said, chances = ranks(entry[3], "labels", labels), listed(entry[4], "chances")
        chances = [number(chance, "a chance") for chance in chances]
        is_full = sum(chances) == 1 if setting.size == 1 else sum(chances) <= setting.size
        require(
            len(said) == len(chances) and is_full and max([0, *chances]) <= 1, "chances are wrong"
        )
        answers[sample, index(entry[1], "a position", len(sample)), seen] = dict(
            zip(said, chances, strict=True)
        )
    require(len(answers) == len(table), "the table has a repeat")

    def answer(*key: Any) -> dict[int, Fraction]:
        require(key in answers, "the learner has no answer for some training set")
        return answers[key]

    return answer


@CLAIMS.add("errs")
def audited(hypotheses: Class, statement: Json) -> str:
    """The error of one given learner, which may see the order of a sample."""
    fields(statement, "a statement", "question claim alpha learner")
    question, points = statement["question"], range(len(hypotheses.points))
    keys = (
        "sample"
        if isinstance(question, dict) and "sample" in question
        else "n distinct every_order"
    )
    fields(question, "the question", f"kind {keys}", f"agnostic {EXTENSIONS}")
    require(question["kind"] == "audit", "the question is of no known kind")
    on, learner = Predicting(hypotheses, question), statement["learner"]
    setting = on.setting
    samples: Iterable[Labels]
    if "sample" in question:
        samples = [tuple(hypotheses.sample(question["sample"]))]
        scope = f"the sample {json.dumps([hypotheses.points[x] for x in question['sample']])}"
    else:
        n, distinct = positive(question["n"], "n"), boolean(question["distinct"], "distinct")
        spend(n)
        scope = f"{n} {'distinct points' if distinct else 'points with repeats'}"
        if boolean(question["every_order"], "every_order"):
            samples = permutations(points, n) if distinct else product(points, repeat=n)
            scope += ", in every order"
        else:
            samples = (combinations if distinct else multisets)(points, n)
            scope += ", in the order of the class"

    if type_of(learner) == "psi":
        fields(learner, "the learner", "type denominator table rows")
        rows = [
            tuple(indices(r, "a row", len(hypotheses.labels)))
            for r in listed(learner["rows"], "rows")
        ]
        require(all(len(row) == len(points) for row in rows), "a row has the wrong length")
        psi = Regularizer(on, on.rows + rows, learner["denominator"], learner["table"])
    else:
        require(type_of(learner) == "answers", "that type of learner proves nothing here")
        answer = by_answers(
            hypotheses, setting, fields(learner, "the learner", "type table")["table"]
        )

    def cost(sample: Labels, labels: Labels, i: int) -> Fraction | int:
        seen = labels[:i] + labels[i + 1 :]
        if learner["type"] == "psi":
            ((_, said),) = psi.says(Training(sample[:i] + sample[i + 1 :], seen, []), sample[i], i)
            return on.cost(said, labels[i])
        chances = answer(sample, i, seen)
        if setting.size > 1:
            return 1 - chances.get(labels[i], 0)
        return sum(chance * on.loss(said, labels[i]) for said, chance in chances.items())

    worst: Fraction | int = 0
    for sample in samples:
        for labels in hypotheses.graph(list(sample), setting).vertices:
            paid = sum(cost(sample, labels, i) for i in range(len(sample)))
            worst = max(worst, paid - on.credit(sample, labels))
    alpha, error = number(statement["alpha"]), worst * setting.step
    require(error == alpha, f"the learner's error is {shown(error)}, not {alpha}")
    mode = f"{'agnostic' if setting.agnostic else 'realizable'}{setting.words}"
    return f"the error of the stored learner ({mode}) on {scope} is exactly {alpha}"
