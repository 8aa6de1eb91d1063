"""The risk on independent draws: a learner bounds it above, and a prior on the tasks below."""

from __future__ import annotations

import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from typing import Any, NamedTuple

from .draws import VIEWS, Task, View, as_losses, as_sequence, drawn, for_least_loss, read_task
from .graphs import EXTENSIONS, Class, Labels
from .predicting import Predicting, Prediction
from .rules import CLAIMS, Rules
from .shapes import (
    Json,
    fields,
    index,
    indices,
    listed,
    named,
    number,
    positive,
    ranks,
    require,
    shown,
    type_of,
    weighting,
)
from .work import spend

ORDER_KINDS, PSI_KINDS = ("global", "local"), ("weighted-global", "weighted-local")
BEST_KINDS = ("optimal", "proper", "erm", *ORDER_KINDS, *PSI_KINDS)
FIXED_LEARNERS = ("first-fit", "worst-erm", "majority", "given")
PLAYERS = Rules("learner")
RISK_ABOVE, RISK_BELOW = Rules("upper bound"), Rules("lower bound")


class Player(NamedTuple):
    """A learner. From its view of a training set and a test point, it ``says`` its lots."""

    view: View
    says: Callable[[Any, int], Prediction]
    # Whether lot i is one draw for all test points; and whether the worst lot is taken, not drawn.
    draws_once: bool = True
    is_worst: bool = False


class Risk(Predicting):
    def __init__(self, hypotheses: Class, question: Any) -> None:
        optional = f"prior above target rule agnostic {EXTENSIONS}"
        self.stored = fields(question, "the question", "kind learner m tasks", optional)
        require(question["kind"] == "risk", "the question is not about a risk")
        super().__init__(hypotheses, question)
        self.kind, self.m = question["learner"], index(question["m"], "m", 10_001)
        require(self.kind in BEST_KINDS + FIXED_LEARNERS, "the learner is of no known kind")
        require(("rule" in question) == (self.kind == "given"), "only a given learner has a rule")
        self.above = number(question["above"], "above") if "above" in question else None
        self.tasks: list[Task] = []
        if question["tasks"] == "any":
            require(not {"prior", "above"} & set(question), "that needs a list of tasks")
        else:
            self.tasks = [read_task(self, task) for task in listed(question["tasks"], "tasks")]
            require(self.tasks and "target" not in question, "the list of tasks is wrong")
        self.prior = weighting(question["prior"], len(self.tasks)) if "prior" in question else None

    def least_loss(self, task: Task) -> int:
        """What the best hypothesis pays, by the task's weights. A target pays nothing."""
        if not self.setting.agnostic:
            return 0
        return min(sum(w * self.loss(r[x], y) for (x, y), w in task.items()) for r in self.rows)

    def scorer(self, task: Task) -> Callable[[Callable[[int], set[int]]], Fraction]:
        """From a predictor, its true error; or with ``above``, whether that exceeds it."""
        credit, total = self.least_loss(task), sum(task.values())

        def score(predictor: Callable[[int], set[int]]) -> Fraction:
            spend(4 * len(task), briefly=True)
            paid = sum([w * self.cost(predictor(x), y) for (x, y), w in task.items()])
            error = Fraction(paid - credit, total) * self.setting.step
            return error if self.above is None else Fraction(error > self.above)

        return score

    def risk(self, player: Player, task: Task) -> Fraction:
        require(player.draws_once or self.above is None, "a chance of error needs whole predictors")
        score, total = self.scorer(task), Fraction(0)
        for seen, chance in drawn(task, self.m, player.view).items():
            lots = {x: player.says(seen, x) for x, _ in task}
            if player.draws_once:
                shares = [share for share, _ in next(iter(lots.values()))]
                predictors = ({x: own[i][1] for x, own in lots.items()} for i in range(len(shares)))
                scores = [score(predictor.__getitem__) for predictor in predictors]
                total += chance * (max(scores) if player.is_worst else mean(shares, scores))
            else:
                paid = sum(w * self.expected_cost(lots[x], y) for (x, y), w in task.items())
                error = Fraction(paid - self.least_loss(task), sum(task.values()))
                total += chance * error * self.setting.step
        return total / int(sum(task.values()) ** self.m)

    def expected_cost(self, lots: Prediction, truth: int) -> Fraction | int:
        spend(4 * len(lots), briefly=True)
        costs = [self.cost(said, truth) for _, said in lots]
        return costs[0] if len(lots) == 1 else mean([share for share, _ in lots], costs)

    def one_marginal(self) -> bool:
        marginals = [{x: weight for (x, _), weight in task.items()} for task in self.tasks]
        return not self.setting.agnostic and all(each == marginals[0] for each in marginals)

    def __str__(self) -> str:
        measure = "risk" if self.above is None else f"chance of a true error above {self.above}"
        whose = (
            f"the least {measure} of the kind" if self.kind in BEST_KINDS else f"the {measure} of"
        )
        name = "the given learner" if self.kind == "given" else self.kind
        setting = f"{'agnostic' if self.setting.agnostic else 'realizable'}{self.setting.words}"
        return f"{whose} {name} ({setting}) at m = {self.m}, {self.scope()},"

    def scope(self) -> str:
        if not self.tasks:
            target = f" for hypothesis {self.stored['target']}" if "target" in self.stored else ""
            return f"at worst over every distribution{target}"
        if self.prior is None and self.one_marginal():
            points = [x for x, _ in self.tasks[0]]
            targets = {tuple(row[x] for x in points) for row in self.rows}
            labellings = {tuple(dict(task.keys())[x] for x in points) for task in self.tasks}
            if labellings == {each for each in targets if self.setting.mark not in each}:
                weights = {self.hypotheses.points[x]: w for (x, _), w in self.tasks[0].items()}
                return f"at worst over every target with the marginal {json.dumps(weights)}"
        return f"{'on average' if self.prior else 'at worst'} over {len(self.tasks)} listed tasks"


def mean(weights: list[int], values: Iterable[Fraction | int]) -> Fraction:
    return Fraction(sum(w * value for w, value in zip(weights, values, strict=True)), sum(weights))


def signed(text: Any) -> Fraction:
    """An agnostic learner may do better than the best hypothesis."""
    is_negative = isinstance(text, str) and text.startswith("-")
    return -number(text[1:], "a risk") if is_negative else number(text, "a risk")


@CLAIMS.add("risk")
def about_risk(hypotheses: Class, statement: Json) -> str:
    keys = {"lower": "lower at_least", "upper": "upper at_most"}
    sides = " ".join(own for side, own in keys.items() if side in statement)
    fields(statement, "a statement", f"question claim {sides or 'upper'}")
    question, least, most = Risk(hypotheses, statement["question"]), None, None
    if "upper" in statement:
        found, most = RISK_ABOVE.apply(question, statement["upper"]), signed(statement["at_most"])
        require(found <= most, f"the learner's risk is {shown(found)}, more than {most}")
    if "lower" in statement:
        found, least = RISK_BELOW.apply(question, statement["lower"]), signed(statement["at_least"])
        require(found >= least, f"the witness shows only a risk of at least {shown(found)}")
    if least == most:
        return f"{question} is exactly {most}"
    bounds = {"at least": least, "at most": most}
    return f"{question} is " + " and ".join(f"{k} {v}" for k, v in bounds.items() if v is not None)


@RISK_ABOVE.add("answer table, pick table, preferences, psi, replay", lambda q: q.tasks)
@RISK_BELOW.add("replay", when=lambda question: question.tasks)
def replayed_risk(question: Risk, /, **evidence: Any) -> Fraction:
    player = PLAYERS.apply(question, evidence)
    risks = [question.risk(player, task) for task in question.tasks]
    return mean(question.prior, risks) if question.prior else max(risks)


def least_rows(losses: dict[int, int]) -> list[int]:
    least = min(losses.values())
    return [h for h, loss in losses.items() if loss == least]


def lists_among(question: Risk, members: Any) -> list[Labels]:
    """Each set of as many members as a list holds."""
    size = min(question.setting.size, len(members))
    spend(math.comb(len(members), size), briefly=True)
    return list(combinations(members, size))


@PLAYERS.add("replay", when=lambda question: question.kind in FIXED_LEARNERS)
def fixed_learner(question: Risk) -> Player:
    if question.kind == "given":
        require(type_of(question.stored["rule"]) != "replay", "the rule is no learner")
        player: Player = PLAYERS.apply(question, question.stored["rule"])
        return player
    if question.kind == "majority":
        return majority_of_three(question)
    view, is_worst = for_least_loss(question), question.kind == "worst-erm"

    @cache
    def picks(seen: Any) -> list[Any]:
        pool = least_rows(view.losses(seen))
        return lists_among(question, pool) if is_worst else [pool[: question.setting.size]]

    def says(seen: Any, x: int) -> Prediction:
        return [(1, {question.rows[h][x] for h in pick}) for pick in picks(seen)]

    return Player(view, says, is_worst=is_worst)


def majority_of_three(question: Risk) -> Player:
    require(question.setting.size == 1, "a majority gives no list")
    view, m = as_sequence(question), question.m
    one, two = (m + 2) // 3, (m + 2) // 3 + (m + 1) // 3
    first_fit = cache(lambda part: question.rows[least_rows(view.losses(part))[0]])

    def says(seen: Any, x: int) -> Prediction:
        first, second, third = (first_fit(p)[x] for p in (seen[:one], seen[one:two], seen[two:]))
        return [(1, {second if second == third else first})]

    return Player(view, says)


def read_lots(question: Risk, table: Any, members: int) -> dict[Labels, list[tuple[int, Labels]]]:
    lots = {}
    for entry in listed(table, "the table"):
        require(len(listed(entry, "an entry")) == 3, "an entry is not [key, lists, shares]")
        lists = [tuple(indices(each, "a list", members)) for each in listed(entry[1], "lists")]
        require(all(0 < len(each) <= question.setting.size for each in lists), "a list is wrong")
        shares = weighting(entry[2], len(lists))
        lots[tuple(indices(entry[0], "a key", 2**63))] = list(zip(shares, lists, strict=True))
    require(len(lots) == len(table), "the table has a key twice")
    return lots


@PLAYERS.add("answer table", when=lambda question: question.kind in ("optimal", "given"))
def answer_table(question: Risk, sees: Any, table: Any) -> Player:
    view = named(VIEWS, sees, "the learner has no known view")(question)
    lots = read_lots(question, table, len(question.hypotheses.labels))
    key_of, setting = cache(view.key), question.setting
    fitting = cache(lambda seen: [h for h, loss in view.losses(seen).items() if loss == 0])

    @cache
    def says(seen: Any, x: int) -> Prediction:
        if own := lots.get((*key_of(seen), x)):
            return [(share, set(labels)) for share, labels in own]
        offered = dict.fromkeys([*(question.rows[h][x] for h in fitting(seen)), *setting.labels])
        return [(1, set([y for y in offered if y != setting.mark][: setting.size]))]

    return Player(view, says, draws_once=all(len(own) == 1 for own in lots.values()))


@PLAYERS.add("pick table", when=lambda q: q.kind in ("optimal", "proper", "erm", "given"))
def pick_table(question: Risk, sees: Any, rows: Any, table: Any) -> Player:
    view = named(VIEWS, sees, "the learner has no known view")(question)
    require(rows == [] or question.kind in ("optimal", "given"), "a proper learner has other rows")
    every = with_rows(question, rows)
    lots = read_lots(question, table, len(every))

    @cache
    def picks(seen: Any) -> list[tuple[int, Any]]:
        pool = least_rows(view.losses(seen))
        own: list[tuple[int, Any]] = lots.get(view.key(seen), [(1, pool[: question.setting.size])])
        is_erm = all(set(pick) <= set(pool) for _, pick in own)
        require(is_erm or question.kind != "erm", "a pick does not have the least training loss")
        return own

    return Player(
        view, lambda seen, x: [(n, {every[h][x] for h in pick}) for n, pick in picks(seen)]
    )


def with_rows(question: Risk, rows: Any) -> list[Labels]:
    """The class's rows, and then these."""
    labels, points = len(question.hypotheses.labels), len(question.hypotheses.points)
    further = [tuple(indices(row, "a row", labels)) for row in listed(rows, "rows")]
    require(all(len(row) == points for row in further), "a row has the wrong length")
    return question.rows + further


def by_test_point(question: Risk, table: Any) -> list[Any]:
    """From the one entry of a global learner, or from the entries of a local one."""
    entries, points = listed(table, "the table"), range(len(question.hypotheses.points))
    require(all(len(listed(e, "an entry")) == 2 for e in entries), "an entry has the wrong length")
    keys = [indices(entry[0], "a key", len(points)) for entry in entries]
    if keys == [[]] and not question.kind.endswith("local"):
        return [entries[0][1]] * len(points)
    is_local = keys == [[x] for x in points] and not question.kind.endswith("global")
    require(is_local, "a global table has the empty key, and a local one every test point")
    return [entry[1] for entry in entries]


@PLAYERS.add("preferences", when=lambda question: question.kind in ORDER_KINDS)
def by_orders(question: Risk, table: Any) -> Player:
    view, count = for_least_loss(question), len(question.rows)
    places = [ranks(order, "hypotheses", count) for order in by_test_point(question, table)]
    losses = cache(view.losses)

    def says(seen: Any, x: int) -> Prediction:
        place, rows = places[x], question.rows
        scored = [((loss, place.get(h, count), h), rows[h][x]) for h, loss in losses(seen).items()]
        return [(1, question.by_scores(scored))]

    return Player(view, says)


@PLAYERS.add("psi", when=lambda question: question.kind in (*PSI_KINDS, "given"))
def by_loss_plus_psi(question: Risk, denominator: Any, rows: Any, table: Any) -> Player:
    require(rows == [] or question.kind == "given", "psi is on other rows than the class's")
    every, too_long = with_rows(question, rows), 10**4000
    psi = [indices(own, "psi", too_long) for own in by_test_point(question, table)]
    require(all(len(own) == len(every) for own in psi), "psi lacks a value, or has one too many")
    over, under = question.setting.step.as_integer_ratio()
    of_loss, of_psi = over * positive(denominator, "the denominator"), under * max(question.m, 1)

    def says(seen: Labels, x: int) -> Prediction:
        own = zip(seen, psi[x], every, strict=True)
        scored = [(loss * of_loss + value * of_psi, row[x]) for loss, value, row in own]
        return [(1, question.by_scores(scored))]

    return Player(as_losses(question, every), says)


@RISK_BELOW.add("prior", when=lambda question: question.tasks and question.kind in BEST_KINDS)
def prior_on_tasks(question: Risk, sees: Any, weights: Any) -> Fraction:
    """The worst task has at least the mean risk, and no learner's mean is below the best reply's.

    The chance of a sequence depends only on its multiset. Under one marginal it is the same for
    every target that fits, so the sequences of one version space have one best reply.
    """
    prior, setting = weighting(weights, len(question.tasks)), question.setting
    require(question.prior in (None, prior), "the weights are not the question's prior")
    is_strict = all(question.loss(p, y) for p, y in product(setting.labels, repeat=2) if p != y)
    is_enough = sees == "version space" and question.one_marginal() and is_strict
    require(sees == "multiset" or is_enough, "that view hides something from the learner")
    view, totals = VIEWS[sees](question), [sum(task.values()) for task in question.tasks]
    common = math.lcm(*totals)
    # By summary, the tasks that can give it, each with its weight times the summary's chance.
    sources = defaultdict[Any, dict[int, int]](dict)
    for t, task in enumerate(question.tasks):
        if prior[t]:
            scale = prior[t] * (common // totals[t]) ** question.m
            for seen, chance in drawn(task, question.m, view).items():
                sources[seen][t] = scale * chance
    is_pointwise = question.kind not in ("proper", "erm") and question.above is None
    reply = best_labels if is_pointwise else best_picks
    return Fraction(reply(question, view, sources), sum(prior) * common**question.m)


def best_labels(question: Risk, _: View, sources: dict[Any, dict[int, int]]) -> Fraction:
    tasks, setting, paid = question.tasks, question.setting, 0
    totals, credits = [sum(task.values()) for task in tasks], list(map(question.least_loss, tasks))
    common = math.lcm(*totals)
    for own in sources.values():
        truths = defaultdict[int, Counter[int]](Counter)
        for t, chance in own.items():
            spend(4 * len(tasks[t]), briefly=True)
            scale = chance * (common // totals[t])
            paid -= scale * credits[t]
            for (x, y), weight in tasks[t].items():
                truths[x][y] += scale * weight
        for weights in truths.values():
            if setting.loss:
                paid += min(sum(w * row[y] for y, w in weights.items()) for row in setting.loss)
            else:
                paid += sum(sorted(weights.values())[: -setting.size])
    return Fraction(paid, common) * setting.step


def best_picks(question: Risk, view: View, sources: dict[Any, dict[int, int]]) -> Fraction:
    """A learner that is not proper may pick any labellings of the points that tasks have."""
    rows: list[Any] = question.rows
    if question.kind not in ("proper", "erm"):
        points = sorted({x for task in question.tasks for x, _ in task})
        spend(len(points) * len(question.setting.labels) ** min(len(points), 64))
        every = product(question.setting.labels, repeat=len(points))
        rows = [dict(zip(points, labels, strict=True)) for labels in every]
    scorers, paid = list(map(question.scorer, question.tasks)), Fraction(0)
    score = cache(lambda t, pick: scorers[t](lambda x: {rows[h][x] for h in pick}))
    for seen, own in sources.items():
        pool = least_rows(view.losses(seen)) if question.kind == "erm" else range(len(rows))
        picks = lists_among(question, pool)
        spend(4 * len(picks) * len(own), briefly=True)
        paid += min(sum(chance * score(t, pick) for t, chance in own.items()) for pick in picks)
    return paid
