"""Lower bounds that span samples. They are counting arguments, which SAT finds very hard."""

import numpy as np

from oigsat.questions.synthesis.cases import Cases
from oigsat.questions.synthesis.encoding import Contest
from oigsat.questions.synthesis.evidence import Hollow, Weights
from oigsat.support.arrays import Floats
from oigsat.support.deadline import Deadline

_LARGEST_WEIGHT = 1000
_STEP = 0.3
# Intersections that the search for a hollow labelling may try, for each slot.
_HOLLOW_EFFORT = 50


def best_weights(
    cases: Cases, contests: list[Contest], rounds: int, enough: int, deadline: Deadline
) -> Weights:
    """Multiplicative weights (Freund and Schapire, 1999), towards what the best replies miss."""
    best = Weights(cases, contests, np.ones(len(cases), np.int64))
    logs: Floats = np.zeros(len(cases))
    weights = best.weights
    for done in range(rounds):
        if best.value >= enough or deadline.expired:
            break
        by_slot = weights[cases.case]
        right = [each.hits[(each.hits @ by_slot[each.slots]).argmax()] for each in contests]
        mistakes = np.bincount(cases.case[~np.concatenate(right)], minlength=len(cases))
        if int(weights @ mistakes) > best.value * int(weights.sum()):
            best = Weights(cases, contests, weights)
        logs += _STEP / np.sqrt(done + 1) * mistakes
        weights = (_LARGEST_WEIGHT * np.exp(logs - logs.max())).astype(np.int64)
    return best


def find_hollow(cases: Cases, deadline: Deadline) -> Hollow | None:
    """A depth-first search of bounded effort. Sets of hypotheses are bit masks."""
    columns, n = cases.hypotheses.columns, cases.n
    # Only a case that can get n mistakes plays a part in the argument.
    full = cases.binding(n - 1)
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
    effort = _HOLLOW_EFFORT * len(cases.case)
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
