"""One learner of a restricted kind, for all samples of a size."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Container, Iterator
from fractions import Fraction
from functools import reduce
from itertools import chain, combinations, product
from itertools import combinations_with_replacement as multisets
from typing import Any, NamedTuple, cast

from .alpha import Bound
from .graphs import EXTENSIONS, Class, Labels
from .predicting import Predicting, Prediction, Training
from .rules import QUESTIONS, Rules
from .shapes import (
    Json,
    boolean,
    chosen,
    fields,
    index,
    indices,
    listed,
    named,
    number,
    positive,
    ranks,
    require,
    type_of,
)
from .work import spend


class Kind(NamedTuple):
    """A learner is a table. Its key holds the training set, the sample, or nothing of either."""

    key: str
    # Whether its key holds the test point, and whether it keeps to the rows of least training loss.
    sees_x: bool
    must_fit: bool = True
    randomizes: bool = False
    # Whether it adds a number for each hypothesis to the training loss, in place of a list.
    soft: bool = False
    # Whether it orients each sample's graph, and so is told which position is hidden.
    orients: bool = False


KINDS = {
    "optimal": Kind("training", sees_x=True, randomizes=True, orients=True),
    "proper": Kind("training", sees_x=False, must_fit=False, randomizes=True),
    "erm": Kind("training", sees_x=False, randomizes=True),
    "worst-erm": Kind("training", sees_x=False),
    "acyclic": Kind("sample", sees_x=True, orients=True),
    "global": Kind("nothing", sees_x=False),
    "local": Kind("nothing", sees_x=True),
    "weighted-global": Kind("nothing", sees_x=False, must_fit=False, soft=True),
    "weighted-local": Kind("nothing", sees_x=True, must_fit=False, soft=True),
}
# A *case* is a sample with labels: any if agnostic, and otherwise those of some hypothesis.
Case = tuple[Labels, Labels]
# From a training set, a test point and its position in the sample.
Predictor = Callable[[Training, int, int], Prediction]
REFUTATIONS, GUARANTEES, LEARNER_PROOFS = Rules("witness"), Rules("learner"), Rules("witness")


@QUESTIONS.add("learner")
class Learner(Predicting):
    """The least alpha of a kind of learner on all samples of size n, given bounds at others."""

    def __init__(self, hypotheses: Class, question: Json) -> None:
        more = f"fractional repeats agnostic {EXTENSIONS}"
        super().__init__(hypotheses, fields(question, "the question", "kind learner n given", more))
        self.stored, self.name, setting = question, question["learner"], self.setting
        self.kind = named(KINDS, self.name, "the learner is of no known kind")
        require(self.kind.randomizes or not setting.fractional, "that kind is not randomized")
        require(not (self.name == "acyclic" and setting.loss), "a loss goes with no such order")
        self.n = positive(question["n"], "n")
        self.repeats = boolean(question.get("repeats", False), "repeats")
        require(self.repeats or self.n <= len(hypotheses.points), "n exceeds the points")
        self.by_position = self.kind.orients and self.repeats and setting.agnostic
        self.given = [self.bound(pair) for pair in listed(question["given"], "given")]
        require(not self.given or self.kind.key == "nothing", "that kind serves one size")
        kind = "randomized learner kind" if setting.fractional else "learner kind"
        points = "points with repeats" if self.repeats else "distinct points"
        self.subject = f"the alpha of the {kind} {self.name} on {self.n} {points}"
        if setting.agnostic or setting.words:
            self.subject += f" ({'agnostic' if setting.agnostic else 'realizable'}{setting.words})"
        if bounds := " and ".join(f"alpha <= {a} on {n} points" for n, a in self.given):
            self.subject += f", given {bounds},"

    def bound(self, pair: Any) -> tuple[int, Fraction]:
        require(len(listed(pair, "given")) == 2, "given must hold [n, alpha] pairs")
        n, alpha = positive(index(pair[0], "given", self.n), "a given size"), pair[1]
        if self.setting.loss:
            return n, number(str(alpha) if type(alpha) is int else alpha)
        return n, Fraction(index(alpha, "given", self.n))

    def lower(self, evidence: Any) -> Bound:
        if type_of(evidence) == "proof":
            return cast(Bound, LEARNER_PROOFS.find("proof")(self, evidence))
        return REFUTATIONS.apply(self, evidence), ""

    def upper(self, evidence: Any) -> Bound:
        return GUARANTEES.apply(self, evidence), ""

    def key(self, training: Training, x: int, position: int) -> Labels:
        if self.kind.key == "sample":
            return tuple(sorted((*training.points, x)))
        seen = training.points + training.labels if self.kind.key == "training" else ()
        test = (x, position) if self.by_position else (x,)
        return seen + test if self.kind.sees_x else seen

    def fitting(self, points: Labels) -> dict[Labels, list[int]]:
        """The hypotheses that fit each labelling of some points."""
        spend(len(self.rows) * (1 + len(points) // 8) + len(points))
        groups: dict[Labels, list[int]] = {}
        for h, row in enumerate(self.rows):
            groups.setdefault(tuple([row[point] for point in points]), []).append(h)
        return groups

    def contenders(self, training: Training) -> dict[int, int]:
        """The training losses of the rows that can matter, unless a psi is added to them."""
        if self.fit_is_best:
            return dict.fromkeys(training.fit, 0)
        return dict(enumerate(self.losses(training.points, training.labels, self.rows)))

    def best(self, training: Training) -> list[int]:
        """The rows of least training loss."""
        losses = self.contenders(training)
        least = min(losses.values())
        return [h for h, loss in losses.items() if loss == least]

    def truths(self, training: Training, x: int) -> list[int]:
        if self.setting.agnostic:
            return self.setting.labels
        return list({self.rows[h][x] for h in training.fit} - {self.setting.mark})

    def trainings(self, n: int) -> Iterator[Training]:
        """Unless positions are told, the labels on copies of a point are in increasing order."""
        setting, points = self.setting, range(len(self.hypotheses.points))
        for seen in (multisets if self.repeats else combinations)(points, n - 1):
            if not setting.agnostic:
                fits = self.fitting(seen).items()
                yield from (Training(seen, y, fit) for y, fit in fits if setting.mark not in y)
                continue
            runs = [1] * len(seen) if self.by_position else list(Counter(seen).values())
            spend(math.prod(math.comb(len(setting.labels) + run - 1, run) for run in runs))
            for parts in product(*(multisets(setting.labels, run) for run in runs)):
                yield Training(seen, tuple(chain(*parts)), [])

    def slots(self, training: Training, sample: Labels, i: int) -> Iterator[tuple[int, Any, int]]:
        """Each truth at position i, with its case, and how many slots of that it stands for."""
        x, seen = sample[i], training.labels
        if not self.setting.agnostic:
            # A labelling of the sample goes by the first hypothesis that gives it.
            firsts = {self.rows[h][x]: h for h in reversed(training.fit)}
            yield from (
                (y, h, sample.count(x)) for y, h in firsts.items() if y != self.setting.mark
            )
        elif self.by_position:
            yield from ((y, (*seen[:i], y, *seen[i:]), 1) for y in self.setting.labels)
        else:
            for y in self.setting.labels:
                pairs = sorted([(x, y), *zip(training.points, seen, strict=True)])
                yield y, tuple([label for _, label in pairs]), pairs.count((x, y))

    def replay(
        self, n: int, says: Predictor, unit: int = 1, strays: Container[Labels] | None = ()
    ) -> Fraction:
        """The most that a case pays beyond its credit.

        A training set that only the truth fits is safe, unless the learner ``strays`` there, or,
        for None, may do so anywhere.
        """
        spend(n)
        paid, points = Counter[tuple[Labels, Any]](), range(len(self.hypotheses.points))
        for training in self.trainings(n):
            seen, is_safe = training.points, self.fit_is_best and len(training.fit) == 1
            if is_safe and strays is not None and seen + training.labels not in strays:
                continue
            spend(len(points) * (len(training.fit or self.setting.labels) * (1 + n // 8) + n))
            for x in points if self.repeats else set(points).difference(seen):
                sample = tuple(sorted((*seen, x)))
                first, copies = sample.index(x), sample.count(x) if self.by_position else 1
                for i in range(first, first + copies):
                    prediction = says(training, x, i)
                    for y, case, times in self.slots(training, sample, i):
                        cost = sum([share * self.cost(said, y) for share, said in prediction])
                        paid[sample, case] += times * cost
        loads = (total - unit * self.credit(*case) for case, total in paid.items())
        return Fraction(max([0, *loads]), unit) * self.setting.step

    def replay_all(
        self, says: Predictor, strays: Callable[[int], Container[Labels] | None]
    ) -> Fraction:
        for n, alpha in self.given:
            require(
                self.replay(n, says, 1, strays(n)) <= alpha,
                f"the learner breaks the bound at n = {n}",
            )
        return self.replay(self.n, says, 1, strays(self.n))

    def table(self, stored: Any, width: int) -> dict[Labels, list[Any]]:
        table, most = {}, max(len(self.hypotheses.points), len(self.hypotheses.labels), self.n)
        for entry in listed(stored, "the table"):
            require(len(listed(entry, "an entry")) == width, "an entry has the wrong length")
            table[tuple(indices(entry[0], "a key", most))] = entry[1:]
        require(len(table) == len(stored), "the table has a repeat")
        return table

    def places(self, stored: Any) -> dict[int, int]:
        """A list in the table. It has hypotheses, but for two kinds outside the plain setting."""
        if self.name == "optimal" and not self.is_plain:
            return ranks(stored, "labels", len(self.hypotheses.labels))
        if self.name == "acyclic" and self.setting.agnostic:
            return ranks(stored, "labellings", len(self.setting.labels) ** min(self.n, 64))
        return ranks(stored, "hypotheses", len(self.rows))

    def by_list(self, place: dict[int, int], training: Training, x: int, i: int) -> set[int]:
        """What is listed comes first, in its order; and then the rest, in theirs."""
        size, labels = self.setting.size, self.setting.labels

        def rank(item: int) -> tuple[int, int]:
            return place.get(item, len(place)), item

        if self.name == "optimal" and not self.is_plain:
            truths = self.truths(training, x)
            return set(truths if len(truths) <= size else sorted(labels, key=rank)[:size])
        if self.name == "acyclic" and self.setting.agnostic:
            # A labelling goes by its place among all, in lexicographic order.
            def numeral(y: int) -> int:
                digits = map(labels.index, (*training.labels[:i], y, *training.labels[i:]))
                return reduce(lambda number, digit: number * len(labels) + digit, digits)

            return self.by_scores((rank(numeral(y)), y) for y in labels)
        if self.kind.key != "training":
            losses = self.contenders(training).items()
            return self.by_scores(((loss, rank(h)), self.rows[h][x]) for h, loss in losses)
        is_free = place and not self.kind.must_fit
        picks = list(place) if is_free else sorted(self.best(training), key=rank)
        return {self.rows[h][x] for h in picks[:size]}

    def cases(self, stored: Any, sizes: list[int]) -> list[Case]:
        cases = []
        for case in listed(stored, "cases"):
            require(len(listed(case, "a case")) == 2, "a case is not [sample, truth]")
            sample = self.hypotheses.sample(case[0])
            in_order = sample == sorted(sample if self.repeats else set(sample))
            require(in_order and len(sample) in sizes, "a sample is wrong")
            spend(len(sample) ** 2)
            if self.setting.agnostic:
                labels = indices(case[1], "labels", len(self.hypotheses.labels))
                pairs = list(zip(sample, labels, strict=False))
                in_order = self.by_position or pairs == sorted(pairs)
                require(len(labels) == len(sample) and in_order, "the labels of a case are wrong")
            else:
                labels = [chosen(case[1], "a truth", self.rows)[point] for point in sample]
            require(self.setting.mark not in labels, "a case has an undefined label")
            cases.append((tuple(sample), tuple(labels)))
        require(len(set(cases)) == len(cases), "a case is listed twice")
        return cases

    def tests(self, cases: list[Case], sees_x: bool) -> dict[Any, list[tuple[int, int, int]]]:
        """Each case with a held-out point and its label, by the one choice that answers them."""
        asked: dict[Any, list[tuple[int, int, int]]] = {}
        for case, (sample, labels) in enumerate(cases):
            for i, x in enumerate(sample):
                seen = (x, i) if self.by_position else x if sees_x else None
                key = sample[:i] + sample[i + 1 :], labels[:i] + labels[i + 1 :], seen
                asked.setdefault(key, []).append((case, x, labels[i]))
        require(asked, "the witness has no cases")
        return asked


def chooses(question: Learner) -> bool:
    """For ``worst-erm`` the worst learner counts, and for every other kind the best."""
    return bool(question.name != "worst-erm")
