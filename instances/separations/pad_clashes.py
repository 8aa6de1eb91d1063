"""``python pad_clashes.py D`` prints a CNF that has a solution if local α = 1 on pad:D at n = D/2.

It keeps the samples whose labels are all equal, and the clashes of four predictions among them.
So a refutation shows that α is more than 1, while a solution need not be a learner.
"""

import sys
from itertools import combinations, product


def formula(points):
    """Variables, by the words A and B and a point at which that row is missed; and the clauses."""
    halves = [sum(1 << x for x in half) for half in combinations(range(points), points // 2)]
    rows = [(a, a ^ half) for a in range(1 << points) for half in halves]
    wrong = {(*row, x): i for i, (row, x) in enumerate(product(rows, range(points)), 1)}
    clauses = []
    for a, b in rows:
        same, other = ([x for x in range(points) if (a ^ b) >> x & 1 == side] for side in (0, 1))
        for side in (same, other):
            clauses += [(-wrong[a, b, x], -wrong[a, b, y]) for x, y in combinations(side, 2)]
        for x, y in product(same, other):
            if a < a ^ (flip := 1 << x | 1 << y):
                square = product((a, a ^ flip), (b, b ^ flip))
                clauses.append(tuple(wrong[*row, x] for row in square))
    return wrong, clauses


if __name__ == "__main__":
    variables, clauses = formula(int(sys.argv[1]))
    print("p cnf", len(variables), len(clauses))
    for clause in clauses:
        print(*clause, 0)
