"""What a user would otherwise write: NumPy for the graph, OR-Tools to orient it.

``python benchmarks/peers.py CLASS.npy`` is the whole script; it prints the least α.
"""

import sys
from fractions import Fraction
from math import ceil

import numpy as np
from ortools.graph.python import max_flow


def incidences(rows):
    """The number of vertices, and the edge and the vertex of each incidence; singletons dropped."""
    radix, n = int(rows.max()) + 1, rows.shape[1]
    weights = radix ** np.arange(n, dtype=np.int64)
    keys = np.sort(rows @ weights)
    keys = keys[np.concatenate(([True], keys[1:] != keys[:-1]))]
    count = len(keys)
    if count * n < 100_000:
        # One sort for all positions: on small graphs the calls cost more than the work.
        weight = weights[:, None]
        blanked = (keys - keys // weight % radix * weight) * n + np.arange(n)[:, None]
        edge, slot, _ = _groups(blanked.ravel())
        return count, edge, slot % count
    edges, vertices, first = [], [], 0
    for weight in weights:
        edge, vertex, found = _groups(keys - keys // weight % radix * weight)
        edges.append(edge + first)
        vertices.append(vertex)
        first += found
    return count, np.concatenate(edges), np.concatenate(vertices)


def _groups(keys):
    order = np.argsort(keys, kind="stable")
    same = np.diff(keys[order]) == 0
    joins_last, joins_next = np.concatenate(([False], same)), np.concatenate((same, [False]))
    kept = joins_last | joins_next
    number = np.cumsum(~joins_last[kept], dtype=np.int32)
    return number - 1, order[kept].astype(np.int32), int(number[-1]) if len(number) else 0


def least_alpha(count, edge, vertex, credit=0, fractional=False, at_least=0, list_size=1):
    """Newton's method over max flows, from the mean: most graphs need a single flow."""
    if not len(edge):
        return Fraction(at_least)
    edges = int(edge[-1]) + 1
    credit = np.broadcast_to(credit, count)
    margin = np.bincount(vertex, minlength=count) - credit
    source, sink = count + edges, count + edges + 1
    nodes = np.arange(source, dtype=np.int32)
    tails = np.concatenate((np.full(edges, source, np.int32), edge + count, nodes[:count]))
    heads = np.concatenate((nodes[count:], vertex, np.full(count, sink, np.int32)))
    alpha = max(Fraction(int(margin.sum()) - list_size * edges, count), Fraction(at_least))
    while True:
        alpha = alpha if fractional else Fraction(ceil(alpha))
        demand = np.maximum(margin * alpha.denominator - alpha.numerator, 0)
        shares = np.repeat([list_size, 1], [edges, len(edge)]) * alpha.denominator
        capacities = np.concatenate((shares, demand))
        network = max_flow.SimpleMaxFlow()
        network.add_arcs_with_capacity(tails, heads, capacities)
        network.solve(source, sink)
        if network.optimal_flow() == demand.sum():
            return alpha
        short = np.zeros(sink + 1, bool)
        short[network.get_sink_side_min_cut()] = True
        dense = short[:count]
        touched = np.bincount(edge[dense[vertex]], minlength=edges).clip(0, list_size).sum()
        alpha = Fraction(int(margin[dense].sum()) - int(touched), int(dense.sum()))


def of_graph(graph):
    """The least α of a graph that oigsat built."""
    edge = np.repeat(np.arange(graph.edge_count, dtype=np.int32), np.diff(graph.edge_start))
    return least_alpha(
        graph.vertex_count, edge, graph.members, graph.credit, list_size=graph.list_size
    )


def sweep(rows, samples, fractional):
    """The most over samples. Each starts from the best so far, which saves most second flows."""
    best = Fraction(0)
    for sample in samples:
        best = least_alpha(*incidences(rows[:, sample]), fractional=fractional, at_least=best)
    return best


if __name__ == "__main__":
    print(least_alpha(*incidences(np.load(sys.argv[1]))))
