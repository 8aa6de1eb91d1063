"""Lists and losses."""

import time
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial

import highspy
import numpy as np
from scipy import sparse

import oigsat
from benchmarks import peers
from benchmarks.harness import agree, capped, timed
from benchmarks.report import Cost, Speedup, Table, seconds
from oigsat.graphs import flow
from oigsat.graphs.one_inclusion import build_graph
from oigsat.graphs.setting import Setting

# A family, whether it is agnostic, and the list size.
LISTS = (
    ("cube:10,4", False, 2),
    ("cube:13,3", False, 2),
    ("random:11,4,1048576,0", False, 2),
    ("random:9,5,1000000,0", False, 3),
    ("random:10,4,1000,0", True, 2),
)
LOSSES = (
    ("random:8,3,2000,0", False, "absolute"),
    ("random:8,3,2000,0", False, "squared"),
    ("random:6,4,2000,0", False, "squared"),
    ("random:7,3,30,0", True, "absolute"),
)
OPTIMA = {"Integer": {}, "Fractional": {"fractional": True}, "Acyclic": {"acyclic": True}}
# Seconds after which OR-Tools is stopped; its ratio is then a lower bound.
CAP = 30

# Processor time, since these runs are compared with each other on a machine that may be shared.
cpu_timed = partial(timed, clock=time.process_time)


def name_of(family, agnostic):
    return f"`{family}`, agnostic" if agnostic else f"`{family}`"


def graph_of(hypotheses, setting):
    return build_graph(hypotheses, range(len(hypotheses.points)), setting)


def with_lists(family, agnostic, size):
    hypotheses, setting, costs = oigsat.load(family), Setting(agnostic, list_size=size), []
    solve = partial(oigsat.solve, hypotheses, agnostic=agnostic)
    for optimum in OPTIMA.values():
        ours, answer = cpu_timed(partial(solve, list_size=size, **optimum), 2)
        agree(family, answer.status, "optimal")
        costs.append(Cost(ours / cpu_timed(partial(solve, **optimum), 2)[0]))
    graph = graph_of(hypotheses, setting)
    ours, bounds = cpu_timed(lambda: flow.optimize(replace(graph), setting))
    theirs, alpha = capped(partial(peers.of_graph, graph), CAP, clock=time.process_time)
    agree(family, bounds.lower, bounds.upper if alpha is None else alpha)
    name, ratio = name_of(family, agnostic), Speedup(theirs / ours, alpha is None)
    return name, f"{graph.vertex_count:,}", size, *costs, seconds(ours), ratio


def loss_program(graph, losses):
    """The LP as a user would write it: α, and a probability for each edge and label."""
    labels, vertices, edges = len(losses), graph.vertex_count, graph.edge_count
    edge = np.repeat(np.arange(edges), np.diff(graph.edge_start))
    position = graph.position_start.searchsorted(edge, side="right") - 1
    truth = graph.codes(np.arange(vertices))[graph.members, position]
    places = np.repeat(graph.members, labels), (edge[:, None] * labels + np.arange(labels)).ravel()
    paid = sparse.csc_array((losses.T[truth].ravel(), places), (vertices, edges * labels))
    sums = sparse.kron(sparse.eye(edges), np.ones((1, labels)))
    matrix = sparse.block_array([[-np.ones((vertices, 1)), paid], [None, sums]], format="csc")
    matrix.eliminate_zeros()
    program, zeros = highspy.HighsLp(), np.zeros(matrix.shape[1])
    program.num_row_, program.num_col_ = matrix.shape
    program.col_cost_ = np.r_[1, zeros[1:]]
    program.col_lower_, program.col_upper_ = zeros, zeros + np.inf
    program.row_lower_ = np.r_[np.full(vertices, -np.inf), np.ones(edges)]
    program.row_upper_ = np.r_[graph.credit, np.ones(edges)]
    stored = program.a_matrix_
    stored.start_, stored.index_, stored.value_ = matrix.indptr, matrix.indices, matrix.data
    return program


def highs_value(program, method):
    highs = highspy.Highs()
    highs.silent()
    highs.setOptionValue("solver", method)
    highs.passModel(program)
    highs.run()
    return highs.getObjectiveValue()


def against_highs(family, agnostic, loss):
    """All of ``solve``, against the faster of HiGHS's two methods on an LP that is in hand."""
    setting, hypotheses = Setting(agnostic, fractional=True, loss=loss), oigsat.load(family)
    ours, answer = cpu_timed(partial(oigsat.solve, hypotheses, **vars(setting)), 2)
    graph = graph_of(hypotheses, setting)
    program = loss_program(graph, setting.costs(hypotheses).steps)
    theirs, value = min(cpu_timed(partial(highs_value, program, m), 2) for m in ("simplex", "ipm"))
    agree(family, abs(answer.alpha - Fraction(value)) < 1e-4, True)
    name, digits = name_of(family, agnostic), len(str(answer.alpha.denominator))
    figures = seconds(ours), seconds(theirs), Cost(ours / theirs)
    return name, loss, f"{graph.vertex_count:,}", digits, *figures


def run() -> Iterator[Table]:
    table = Table("Class", "Vertices", "List", *OPTIMA, "oigsat", "OR-Tools")
    for case in LISTS:
        table.add(*with_lists(*case))
    yield table
    table = Table(
        "Class", "Loss", "Vertices", "Digits in α's denominator", "oigsat", "HiGHS", "Cost"
    )
    for case in LOSSES:
        table.add(*against_highs(*case))
    yield table
