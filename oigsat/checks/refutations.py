"""Refutations of a kind of learner, from clauses that hold by its definition."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import lru_cache, partial
from itertools import combinations
from typing import Any, NamedTuple

from .graphs import Labels
from .learners import REFUTATIONS, Learner, chooses
from .shapes import chosen, index, indices, listed, pairs_in, positive, ranks, require
from .work import spend


class Wish(NamedTuple):
    """A variable: after this training set, the prediction at x is right about the ``label``.

    With a ``rival`` it says less: that the label's score is lower than the rival's.
    """

    training: tuple[Labels, Labels]
    x: int
    label: int
    rival: int | None = None


def has_clashes(question: Learner) -> bool:
    by_mistakes = not (question.setting.loss or question.setting.fractional)
    return by_mistakes and chooses(question) and not question.kind.orients


@REFUTATIONS.add("refutation", when=has_clashes)
def refutation(
    question: Learner,
    alpha: Any,
    cases: Any,
    duels: Any,
    clauses: Any,
    denominator: Any,
    levels: Any,
    steps: Any,
) -> Fraction:
    """A learner that kept to alpha would satisfy the clauses, and the steps show that none can."""
    facts = Facts(question, index(alpha, "alpha", question.n + 1), cases, duels)
    known = [literals(clause, len(facts.wishes)) for clause in listed(clauses, "clauses")]
    unit, count = positive(denominator, "the denominator"), len(known) if question.kind.soft else 0
    require(len(listed(levels, "levels")) == count, "the levels do not go with the clauses")
    for number, clause in enumerate(known):
        holds = facts.imply(clause, levels[number] if levels else [], unit)
        require(holds, f"clause {number} of the refutation does not hold for every learner")
    for lemma, hints in pairs_in(steps, "steps"):
        clause = literals(lemma, len(facts.wishes))
        follows = propagates(clause, [known[hint] for hint in indices(hints, "hints", len(known))])
        require(follows, f"clause {len(known)} of the refutation does not follow by its hints")
        known.append(clause)
    require(known and not known[-1], "the refutation does not end in the empty clause")
    return Fraction(alpha + 1)


def literals(stored: Any, count: int) -> list[int]:
    in_range = all(type(v) is int and 0 < abs(v) <= count for v in listed(stored, "a clause"))
    require(in_range, "a clause has a literal of no variable")
    return list(stored)


def propagates(clause: list[int], hints: list[list[int]]) -> bool:
    """If the clause is false, each hint leaves one literal to be true, until one leaves none."""
    spend(sum(map(len, hints)), briefly=True)
    false = set(clause)
    for hint in hints:
        left = set(hint) - false
        if len(left) != 1:
            return not left
        false.add(-left.pop())
    return False


class Facts:
    """The variables, from 1: each point of each case held out in turn, and then the duels."""

    def __init__(self, question: Learner, alpha: int, cases: Any, duels: Any) -> None:
        self.question, self.size = question, question.setting.size
        self.losses = lru_cache(10_000)(partial(question.losses, rows=question.rows))
        bounds = dict(sorted(question.given, reverse=True)) | {question.n: alpha}
        self.wishes: dict[int, Wish] = {}
        # For each slot: the slots of its case, and how many of them may be wrong.
        self.case_of: dict[int, tuple[list[Wish], Fraction | int]] = {}
        for sample, labels in question.cases(cases, list(bounds)):
            slots, allowed = list[Wish](), bounds[len(sample)] + question.credit(sample, labels)
            for i, x in enumerate(sample):
                training = sample[:i] + sample[i + 1 :], labels[:i] + labels[i + 1 :]
                slots.append(Wish(training, x, labels[i]))
                self.wishes[len(self.wishes) + 1] = slots[-1]
                self.case_of[len(self.wishes)] = slots, allowed
        for slot, rival in pairs_in(duels, "duels"):
            require(positive(slot, "a slot") in self.case_of, "a duel is about no slot")
            chosen(rival, "a rival", question.hypotheses.labels)
            wish = self.wishes[slot]._replace(rival=rival)
            is_other = rival not in (wish.label, question.setting.mark)
            require(is_other and question.kind.key == "nothing", "a duel has no such rival")
            self.wishes[len(self.wishes) + 1] = wish

    def imply(self, clause: list[int], levels: Any, unit: int) -> bool:
        spend(len(clause), briefly=True)
        wishes = [self.wishes[abs(literal)] for literal in clause]
        if not clause or max(clause) < 0:
            return bool(clause) and self.clash(wishes, levels, unit)
        if abs(clause[0]) not in self.case_of or min(clause[1:], default=1) < 0:
            return False
        if clause[0] > 0:
            # Of more slots than may be wrong, one is right. Equal slots are right together.
            slots, allowed = self.case_of[clause[0]]
            return sum(map(set(wishes).__contains__, slots)) > allowed
        # If the label is in a list of k, it beats one of any k others.
        rivals = {wish.rival for wish in wishes if wish._replace(rival=None) == wishes[0]}
        return len(rivals - {None}) >= self.size

    def clash(self, wishes: list[Wish], levels: Any, unit: int) -> bool:
        """Whether no learner of the kind grants them all."""
        kind = self.question.kind
        spend(len(wishes) * len(self.question.rows), briefly=True)
        if kind.key == "training":
            return len({wish.training for wish in wishes}) == 1 and self.no_pick_serves(wishes)
        if kind.sees_x and len({wish.x for wish in wishes}) > 1:
            return False
        sides = list(map(self.sides, wishes))
        if not all(supporters for supporters, _ in sides):
            return True
        if not kind.soft:
            return no_order_serves(sides)
        pairs = pairs_in(levels, "levels")
        ranks([h for h, _ in pairs], "hypotheses", len(self.question.rows))
        level = {h: Fraction(index(value, "a level", 10**100), unit) for h, value in pairs}
        return no_psi_serves(sides, [max(len(wish.training[0]), 1) for wish in wishes], level)

    def no_pick_serves(self, wishes: list[Wish]) -> bool:
        """The training set picks at most ``size`` hypotheses, and one must be right at each x."""
        losses = self.losses(*wishes[0].training)
        most = min(losses) if self.question.kind.must_fit else max(losses)
        rows = (row for row, loss in zip(self.question.rows, losses, strict=True) if loss <= most)
        served = {tuple([row[wish.x] == wish.label for wish in wishes]) for row in rows}
        size = min(self.size, len(served))
        spend(math.comb(len(served), size) * size * len(wishes), briefly=True)
        picks = combinations(served, size)
        return not any(all(map(any, zip(*pick, strict=True))) for pick in picks)

    def sides(self, wish: Wish) -> Sides:
        """A wish is granted only if some supporter scores lower than every opponent."""
        rivals = set() if wish.rival is None else {wish.rival}
        if wish.rival is None and self.size == 1:
            rivals = set(self.question.setting.labels) - {wish.label}
        said = [row[wish.x] for row in self.question.rows]
        losses = list(enumerate(self.losses(*wish.training)))
        supporters = {h: loss for h, loss in losses if said[h] == wish.label}
        return supporters, {h: loss for h, loss in losses if said[h] in rivals}


# The supporters and the opponents of a wish, each with its training mistakes.
Sides = tuple[dict[int, int], dict[int, int]]


def no_order_serves(sides: list[Sides]) -> bool:
    """Only those count that tie in loss with the best supporter, unless an opponent is better.

    If each such supporter is such an opponent, the first of these in the order spoils a wish.
    """
    backing, opposing = set[int](), set[int]()
    for supporters, opponents in sides:
        least = min(supporters.values())
        if any(loss < least for loss in opponents.values()):
            return True
        backing.update(h for h, loss in supporters.items() if loss == least)
        opposing.update(h for h, loss in opponents.items() if loss == least)
    return backing <= opposing


def no_psi_serves(sides: list[Sides], sizes: list[int], level: dict[int, Fraction]) -> bool:
    """Were psi the ``level``, each hypothesis that has one would spoil a wish, by these alone.

    For any other psi, the one whose psi is least above its level still spoils its wish.
    """
    spoiling = set[int]()
    for (supporters, opponents), size in zip(sides, sizes, strict=True):
        if supporters.keys() <= level.keys():
            best = min(level[h] * size + loss for h, loss in supporters.items())
            contenders = opponents.keys() & level.keys()
            spoiling.update(h for h in contenders if level[h] * size + opponents[h] <= best)
    return bool(level) and spoiling == level.keys()
