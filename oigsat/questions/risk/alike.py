"""Test points that pose the same problem once the hypotheses are renamed.

Up to the names of labels, an example is the set of hypotheses that fit it. A renaming that maps
the tasks to each other leaves the training sets as they were. If it also takes the labels and the
test examples of one point to those of another, the two points have one value.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable
from functools import cache
from itertools import islice

import numpy as np

from oigsat.classes.symmetry import random_symmetries, renamed_columns
from oigsat.problem.tasks import Tasks, VersionSpace
from oigsat.support.deadline import Deadline

# That many random symmetries nearly always generate the group; and the effort to find them.
_SYMMETRIES, _PASSES = 6, 400


def alike_points(tasks: Tasks, deadline: Deadline) -> dict[int, tuple[int, list[int]]]:
    """For some points: an earlier one, and what each of its hypotheses is called here."""
    scoring, count = tasks.scoring, len(tasks.scoring.hypotheses)
    if tasks.prior is None or scoring.costs or scoring.mark is not None:
        return {}
    fitting, kinds = cache(VersionSpace(scoring).trace), dict[frozenset[tuple[int, int]], int]()
    # By point, the weight of each test example, by the kind of its task and who fits it.
    tests = defaultdict[int, Counter[tuple[int, int]]](Counter)
    for task, prior in enumerate(tasks.prior):
        deadline.check()
        examples, by_fit = tasks[task], Counter[int]()
        for example, weight in examples.items():
            by_fit[fitting(example)] += weight
        kind = kinds.setdefault(frozenset(by_fit.items()), len(kinds))
        for example, weight in examples.items():
            tests[example[0]][kind, fitting(example)] += prior * weight
    columns = scoring.hypotheses.columns
    parts = {x: frozenset(fitting((x, y)) for y in set(columns[x].tolist())) for x in sorted(tests)}
    sets = sorted({fit for own in tests.values() for _, fit in own})
    table = np.array([[fit >> h & 1 for h in range(count)] for fit in sets], np.uint8)
    found = islice(random_symmetries(renamed_columns(table), _PASSES, deadline), _SYMMETRIES)
    alike_with = defaultdict[Hashable, list[int]](list)
    for x, own in parts.items():
        alike_with[own, frozenset(tests[x].items())].append(x)

    def images(renaming: list[int]) -> dict[int, list[int]]:
        """For each point, those that the renaming makes of it."""

        @cache
        def moved(fit: int) -> int:
            return sum(1 << renaming[h] for h in range(count) if fit >> h & 1)

        to = [kinds.get(frozenset((moved(fit), w) for fit, w in own)) for own in kinds]
        seen = {
            x: frozenset(((to[k], moved(fit)), w) for (k, fit), w in tests[x].items())
            for x in parts
        }
        return {x: alike_with.get((frozenset(map(moved, parts[x])), seen[x]), []) for x in parts}

    renamings = [list(range(count)), *(rows.tolist() for _, rows in found)]
    moves, alike = [(each, images(each)) for each in renamings], dict[int, tuple[int, list[int]]]()
    for first in parts:
        deadline.check()
        waiting = [] if first in alike else [(first, renamings[0])]
        for x, names in waiting:
            for renaming, image in moves:
                for other in image[x]:
                    if other > first and other not in alike:
                        alike[other] = first, [renaming[h] for h in names]
                        waiting.append((other, alike[other][1]))
    return alike
