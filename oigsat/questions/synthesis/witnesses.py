"""Lower bounds that span samples. They are counting arguments, which SAT finds very hard."""

from math import sqrt

import numpy as np

from oigsat.problem.cases import Cases
from oigsat.problem.choices import Choices
from oigsat.questions.synthesis.evidence import Hollow, Weights
from oigsat.support.arrays import Floats, Ints, offsets
from oigsat.support.deadline import Deadline
from oigsat.support.jit import lean_kernel

_LARGEST_WEIGHT = 1000
_STEP = 0.5
# The mean weights are tried once in so many rounds. Their pace is that of the last few tries, one
# for every so many rounds that are allowed.
_ROUNDS_PER_TRY, _ROUNDS_PER_RECENT_TRY = 4, 50
# Intersections that the search for a hollow labelling may try, for each slot.
_HOLLOW_EFFORT = 50


@lean_kernel
def _reply(
    start: Ints, first_hit: Ints, case: Ints, cost: Ints, weights: Ints, loads: Ints
) -> None:
    """Add to the loads the costs of each choice's cheapest option under the weights."""
    for choice in range(len(start) - 1):
        cheapest, least = 0, 1
        for option in range(start[choice], start[choice + 1]):
            price = 0
            for hit in range(first_hit[option], first_hit[option + 1]):
                price += weights[case[hit]] * cost[hit]
            cheapest, least = option if price < least else cheapest, min(price, least)
        for hit in range(first_hit[cheapest], first_hit[cheapest + 1]):
            loads[case[hit]] += cost[hit]


def best_weights(
    choices: Choices, rounds: int, least: int, enough: int, deadline: Deadline
) -> Weights | None:
    """Multiplicative weights (Freund and Schapire, 1999), towards what the best replies miss.

    They swing about the best ones, so the witness is their mean, in which later rounds count more.
    None if it proves no more than ``least`` steps.
    """
    cases, game = choices.cases, choices.game
    first_hit = offsets(np.bincount(choices.option, minlength=len(choices.choice)))
    hits = first_hit, game.row.astype(np.uint32), game.cost.astype(np.int64)

    def replied(chances: Floats) -> tuple[Ints, Ints]:
        """Whole weights in these proportions, and the loads of the best reply to them."""
        weights = (chances * (_LARGEST_WEIGHT / chances.max())).astype(np.int64)
        loads = cases.worst_loads.astype(np.int64)
        _reply.sized(len(game.row))(choices.start, *hits, weights, loads)
        return weights, loads

    best, means, recent = None, [-np.inf], max(rounds // _ROUNDS_PER_RECENT_TRY, 2)
    logs, total = np.zeros((2, len(cases)))
    for done in range(rounds):
        chances = np.exp(logs - logs.max())
        total += chances * ((done + 1) ** 2 / chances.sum())
        weights, loads = replied(chances)
        logs += loads * (_STEP / sqrt(done + 1) / cases.scoring.largest_loss)
        if done % _ROUNDS_PER_TRY:
            continue
        weights, loads = replied(total) if done else (weights, loads)
        missed, weight = int(weights @ loads), int(weights.sum())
        if missed > least * weight:
            best, least = Weights(cases, choices, weights), -(-missed // weight)
        means.append(max(means[-1], missed / weight))
        # The gain slows down, so give up once its recent pace would not be enough.
        earlier = means[-1 - recent] if len(means) > recent + 1 else min(means[1] - 1, 0)
        pace = (means[-1] - earlier) / (recent * _ROUNDS_PER_TRY)
        if least >= enough or means[-1] + pace * (rounds - done) < least or deadline.expired:
            break
    return best


def find_hollow(cases: Cases, deadline: Deadline) -> Hollow | None:
    """A depth-first search of bounded effort. Sets of hypotheses are bit masks."""
    columns, n = cases.hypotheses.columns, cases.n
    # Only a case that can get n mistakes plays a part in the argument.
    full = cases.binding(n - 1).slots
    fits = {
        (point, label): int.from_bytes(
            np.packbits(columns[point] == label, bitorder="little").tobytes(), "little"
        )
        for point, label in sorted(set(zip(full.point.tolist(), full.label.tolist(), strict=True)))
    }
    popular = sorted(fits, key=lambda pair: -fits[pair].bit_count())
    everyone = (1 << len(cases.hypotheses)) - 1
    # Each entry: the labels so far, who fits them all, who fits k of them for each k < n, and
    # the pairs that may still be added.
    stack = [(dict[int, int](), everyone, [{everyone}] + [set[int]()] * (n - 1), popular)]
    effort = _HOLLOW_EFFORT * cases.slot_count
    while stack and effort > 0 and not deadline.expired:
        labelled, alive, layers, pairs = stack.pop()
        if not alive:
            points = tuple(sorted(labelled))
            return Hollow(cases, points, tuple(labelled[point] for point in points))
        effort -= len(pairs)
        # Some pair must rule out the first hypothesis that is left.
        pair = next((pair for pair in pairs if alive & -alive & ~fits[pair]), None)
        if pair is None:
            continue
        stack.append((labelled, alive, layers, [other for other in pairs if other != pair]))
        narrowed = [{each & fits[pair] for each in layer} for layer in layers]
        effort -= sum(map(len, layers))
        if all(map(all, narrowed)):
            grown = [layers[0], *(a | b for a, b in zip(layers[1:], narrowed, strict=False))]
            rest = [other for other in pairs if other[0] != pair[0]]
            stack.append((labelled | dict([pair]), alive & fits[pair], grown, rest))
    return None
