"""``optimal``, ``proper`` and ``erm``: a game between the learner's choices and the tasks."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial

import numpy as np

from oigsat.errors import LimitError
from oigsat.model.game import Game, exact_product, require_solvable
from oigsat.problem.kind import Kind
from oigsat.problem.kinds import KINDS
from oigsat.problem.tasks import Draws, Multiset, VersionSpace, View
from oigsat.questions.risk.erms import FirstFit
from oigsat.questions.risk.games import posed
from oigsat.questions.risk.learner import RiskLearner
from oigsat.questions.risk.question import Entrant, Found, Json, Question, Side
from oigsat.questions.risk.subclasses import ever_more_targets
from oigsat.support.arrays import Wholes
from oigsat.support.deadline import Deadline, OutOfTime


def exactly_or_roughly(
    question: Question,
    sizes: Sequence[int],
    deadline: Deadline,
    exactly: Iterator[Found],
) -> Iterator[Found]:
    """Under a time limit, the sizes that ``exactly`` cannot reach get bounds that suit any kind."""
    if deadline.remaining is None or not question.has_one_chain:
        yield from exactly
        return
    targets, unreached = question.chain(sizes[-1], deadline).target, list(sizes)
    if question.scoring.one_pick_answers_all:
        # Every kind can follow the rows in their order.
        with suppress(OutOfTime):
            for m, _, upper in FirstFit().on_tasks(question, sizes, deadline.share(1 / 3)):
                yield Found(m, None, upper and Side(upper.value, "first fit"))
    with suppress(LimitError):
        for found in exactly:
            unreached = [m for m in unreached if m != found.m]
            yield found
    optimal = BestRandomized(KINDS["optimal"])
    easier = {m: ever_more_targets(question, targets, m, deadline) for m in unreached}
    while easier:
        for m, questions in list(easier.items()):
            try:
                some, share = next(questions)
                draws = next(some.draws([m], VersionSpace(some.scoring), deadline))
                lower = optimal.solved(some, draws, deadline).lower
            except (LimitError, StopIteration):
                del easier[m]
            else:
                yield Found(m, lower and Side(lower.value * share, "some of the targets"), None)


class BestRandomized(Entrant):
    is_consistent = is_searched = True

    def __init__(self, kind: Kind) -> None:
        self.kind, self.name = kind, kind.name

    def improves(self, question: Question) -> bool:
        """It may ignore an example, unless it has to fit them all."""
        return self.kind.layout.sees_test_point or self.kind.layout.is_free

    def on_tasks(
        self, question: Question, sizes: Sequence[int], deadline: Deadline
    ) -> Iterator[Found]:
        view: View = (VersionSpace if question.has_one_chain else Multiset)(question.scoring)

        def exactly() -> Iterator[Found]:
            for draws in question.draws(sizes, view, deadline):
                yield self.solved(question, draws, deadline)

        return exactly_or_roughly(question, sizes, deadline, exactly())

    def solved(self, question: Question, draws: Draws, deadline: Deadline) -> Found:
        (game, lottery), m = posed(self.kind, question, draws, deadline), draws.m
        shares, unit, weights = _strategies(game, question.tasks.prior, deadline)
        paid = exact_product(len(game.credit), game.row, game.option, game.cost, shares)
        loads = paid - game.credit * unit
        least, most = (
            game.best_reply(weights) * question.unit(m),
            question.objective(loads, m) / unit,
        )
        source = "the LP" if question.tasks.prior is None else "the best reply"
        lower = Side(least, source, hardest=question.hardest(weights.tolist()))
        drawn = cache(partial(lottery, shares))
        upper = Side(
            most, source, learner=lambda: RiskLearner(question.scoring, self.name, {m: drawn()})
        )
        prior: Json = {"type": "prior", "sees": draws.view.name, "weights": weights.tolist()}
        return Found(
            m,
            replace(lower, evidence=prior.copy),
            replace(upper, evidence=lambda: drawn().to_json()),
        )

    def on_any(self, question: Question, m: int, deadline: Deadline) -> Iterator[Found]:
        # SciPy and HiGHS are slow to import.
        from oigsat.questions.risk.minimax import Minimax

        return Minimax(self.kind, question, m, deadline).bounds()


def _strategies(
    game: Game, prior: tuple[int, ...] | None, deadline: Deadline
) -> tuple[Wholes, int, Wholes]:
    """The shares of the options with their unit, and the weights of the tasks."""
    if prior is not None or len(game.credit) == 1 or not len(game.cost):
        is_worst = np.arange(len(game.credit)) == game.credit.argmin()
        weights = np.array(prior or is_worst.astype(int).tolist(), object)
        shares = np.zeros(game.option_count, object)
        shares[game.cheapest(game.prices(weights))] = 1
        return shares, 1, weights
    from oigsat.solvers.blocks import solve_long_game

    require_solvable(len(game.cost) // 4)
    # The LP takes no value below 0, so every row is raised by what the best could gain.
    shortfall = max(-game.best_reply(np.ones(len(game.credit), object)), Fraction(0))
    found = solve_long_game(replace(game, credit=game.credit + -2 * shortfall // 1), deadline)
    return found.shares, found.unit, found.weights
