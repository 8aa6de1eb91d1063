"""Who competes at each slot. Each function leaves out the slots at which nothing is at stake."""

from dataclasses import replace

import numpy as np

from oigsat.problem.cases import Cases, Pools
from oigsat.support.arrays import Ints, offsets
from oigsat.support.deadline import NEVER, Deadline
from oigsat.support.limits import require_within
from oigsat.support.ragged import lengths, owners, pieces

_ABSENT = np.iinfo(np.int32).max


def _with_pools(cases: Cases, pools: Pools, pool: Ints, stake: Ints) -> Cases:
    slots = cases.slots._replace(pool=pool, stake=stake)
    return replace(cases, pools=pools, slots=slots).with_slots(stake > 0)


def _kth_best_loss(loss: Ints, said: Ints, k: int) -> Ints:
    """By row, the loss at which a k-th label first appears."""
    rows = np.arange(len(loss))
    for _ in range(min(k - 1, said.shape[1])):
        leader = said[rows, loss.argmin(axis=1)]
        loss = np.where(said == leader[:, None], _ABSENT, loss)
    return np.asarray(loss.min(axis=1))


def by_score(cases: Cases, depth: int, deadline: Deadline = NEVER) -> Cases:
    """For learners that rank labels by the least training loss + ψ of a row that gives them.

    A pool has all that can matter while ψ spans less than ``depth`` + 1 steps of training loss.
    """
    scoring = cases.scoring
    depth = min(depth, (cases.n - 1) * scoring.largest_loss)
    if depth == 0 and scoring.is_plain:
        return cases.contested
    if ("by score", depth) not in cases.derived:
        by_edge = not scoring.one_pick_answers_all
        near = _nearly_least(cases, depth, by_edge, deadline)
        cases.derived["by score", depth] = _with_pools(cases, *near)
    found: Cases = cases.derived["by score", depth]
    return found


def least_loss(cases: Cases, deadline: Deadline = NEVER) -> Cases:
    """For learners that pick among the rows of least training loss before they see the test."""
    if cases.scoring.is_plain:
        return cases.contested
    return _with_pools(cases, *_nearly_least(cases, 0, False, deadline))


def _nearly_least(
    cases: Cases, depth: int, by_edge: bool, deadline: Deadline
) -> tuple[Pools, Ints, Ints]:
    """The pools, and the pool and the stake of each slot."""
    scoring, slots, columns = cases.scoring, cases.slots, cases.pools.says
    start = cases.edge_start if by_edge else cases.training_start
    first, slot_counts, k = start[:-1], lengths(start), scoring.list_size
    cells = (len(first) * cases.n + cases.slot_count) * columns.shape[1]
    require_within("max_graph_size", cells, "the table of every hypothesis's training loss")
    stake, sizes = np.empty_like(slots.stake), np.zeros(len(first), np.int64)
    members: list[Ints] = [np.empty(0, np.int64)]
    losses: list[Ints] = [np.empty(0, np.int32)]
    for piece in pieces(columns.shape[1] * (slot_counts + cases.n)):
        deadline.check()
        training = slots.training[first[piece]]
        loss = scoring.losses(columns, *(each[training] for each in cases.trainings))
        if by_edge:
            near = _near_at_test(cases, loss, columns[slots.point[first[piece]]], depth)
        else:
            near = loss - loss.min(axis=1, keepdims=True) <= depth
        own = slice(start[piece.start], start[piece.stop])
        competes = near.repeat(slot_counts[piece], axis=0)
        cost = scoring.cost(columns[slots.point[own]], slots.label[own, None])
        stake[own] = np.where(competes, cost, 0).max(axis=1)
        if k > 1 and not by_edge:
            # A list of k rows is wrong only if all of them are.
            wrong = np.count_nonzero(competes & (cost > 0), axis=1)
            stake[own] = wrong >= np.minimum(competes.sum(axis=1), k)
        sizes[piece] = near.sum(axis=1)
        members.append(near.nonzero()[1])
        losses.append(loss[near])
    if by_edge and depth == 0 and not scoring.setting.agnostic:
        stake[~slots.contested] = 0
    by_member = np.concatenate(members), np.concatenate(losses)
    pools = Pools(columns, offsets(sizes), *by_member, depth, by_edge)
    return pools, owners(slot_counts), stake


def _near_at_test(cases: Cases, loss: Ints, said: Ints, depth: int) -> Ints:
    """A row that is undefined at the test point drops out, unless all are."""
    is_absent = said == cases.scoring.mark
    is_absent[is_absent.all(axis=1)] = False
    # Where the truth fits, a row that is further behind it cannot matter.
    bar = np.zeros(len(loss), np.int64)
    if cases.scoring.setting.agnostic:
        bar[:] = _kth_best_loss(np.where(is_absent, _ABSENT, loss), said, cases.scoring.list_size)
    return np.asarray((loss <= bar[:, None] + depth) & ~is_absent)


def any_row(cases: Cases, deadline: Deadline = NEVER) -> Cases:
    """For learners that may pick any row, and by default pick those of least training loss."""
    if not (cases.scoring.setting.agnostic or cases.scoring.costs):
        return cases
    pools, pool, _ = _nearly_least(cases, 0, False, deadline)
    return _with_pools(cases, pools, pool, cases.slots.stake)


def any_label(cases: Cases) -> Cases:
    """For learners that name labels: the members of the one pool are the labels themselves."""
    contested, labels = cases.contested, cases.scoring.labels
    shape = len(cases.hypotheses.points), len(cases.hypotheses.labels)
    says = np.broadcast_to(np.arange(shape[1]), shape)
    loss = np.zeros(len(labels), np.int32)
    pools = Pools(says, np.array([0, len(labels)]), labels, loss, of_labels=True)
    return _with_pools(contested, pools, np.zeros_like(contested.slots.pool), contested.slots.stake)


def labellings(cases: Cases) -> Cases:
    """For learners that rank the labellings of an agnostic sample: an edge's are its pool."""
    assert cases.samples.labellings is not None
    contested = cases.contested
    members, start = contested.truth[contested.slots.case], contested.edge_start
    loss = np.zeros(len(members), np.int32)
    pools = Pools(cases.samples.labellings, start, members, loss, by_edge=True, by_position=True)
    return _with_pools(contested, pools, owners(lengths(start)), contested.slots.stake)
