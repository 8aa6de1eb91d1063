"""Lower bounds that span samples. They are counting arguments, which SAT finds very hard."""

import numpy as np

from oigsat.problem.cases import Cases
from oigsat.problem.choices import Choices
from oigsat.questions.synthesis.evidence import Hollow, Weights
from oigsat.support.arrays import Floats, Ints, offsets
from oigsat.support.deadline import Deadline
from oigsat.support.jit import lean_kernel

_LARGEST_WEIGHT = 1000
_STEP = 0.3
_RECENT = 6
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

    None if they prove no more than ``least`` steps.
    """
    cases, game = choices.cases, choices.game
    first_hit = offsets(np.bincount(choices.option, minlength=len(choices.choice)))
    hits = first_hit, game.row.astype(np.uint32), game.cost.astype(np.int64)
    reply = _reply.sized(rounds * len(game.row))
    best, means = None, [-np.inf]
    logs: Floats = np.zeros(len(cases))
    weights = np.ones(len(cases), np.int64)
    for done in range(rounds):
        loads = cases.worst_loads.astype(np.int64)
        reply(choices.start, *hits, weights, loads)
        missed, total = int(weights @ loads), int(weights.sum())
        if missed > least * total:
            best, least = Weights(cases, choices, weights), -(-missed // total)
        means.append(max(means[-1], missed / total))
        # The gain slows down, so give up once its recent pace would not be enough.
        earlier = means[done + 1 - _RECENT] if done >= _RECENT else min(means[1] - 1, 0)
        pace = (means[-1] - earlier) / _RECENT
        if least >= enough or means[-1] + pace * (rounds - done) < least or deadline.expired:
            break
        logs += _STEP / np.sqrt(done + 1) * loads / cases.scoring.largest_loss
        weights = (_LARGEST_WEIGHT * np.exp(logs - logs.max())).astype(np.int64)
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
