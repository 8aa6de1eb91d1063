"""The choices that a learner makes, and the slots that each option gets right."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oigsat.questions.synthesis.cases import Cases
from oigsat.questions.synthesis.kind import Kind
from oigsat.support.arrays import Ints, lexicographic_keys, offsets
from oigsat.support.deadline import Deadline
from oigsat.support.limits import require_within
from oigsat.support.ragged import distinct, lengths, owners, pieces, ranges


@dataclass(frozen=True, eq=False, repr=False)
class Choices:
    """A choice for each training set, or for each edge if the kind sees the test point.

    Options of one choice with the same ``effect`` are right on the same slots. A *hit* is an
    option with a slot that it gets right.
    """

    kind: Kind
    cases: Cases
    # By option, in the order of their choice and hypothesis.
    choice: Ints
    hypothesis: Ints
    effect: Ints
    loss: Ints
    # By hit, in the order of their option and slot.
    option: Ints
    slot: Ints

    @cached_property
    def start(self) -> Ints:
        """Where the options of each choice begin, then the end."""
        return offsets(np.bincount(self.choice))


def choices_of(kind: Kind, cases: Cases, deadline: Deadline) -> Choices:
    hypotheses, trainings = cases.hypotheses, cases.trainings
    edge_start, slot_start = cases.starts(by_point=True), cases.starts(kind.sees_test_point)
    edge_of, radix = owners(lengths(edge_start)), len(hypotheses.labels)
    slot_keys, point_of = edge_of * radix + cases.label, cases.point[edge_start[:-1]]
    first_edge, last_edge = edge_of[slot_start[:-1]], edge_of[slot_start[1:] - 1]
    training, edge_count = cases.training[slot_start[:-1]], last_edge - first_edge + 1
    is_free = not (kind.must_fit or kind.soft)
    sizes = np.full(len(training), len(hypotheses)) if is_free else trainings.size[training]
    options, hits = [np.empty((4, 0), np.int64)], [np.empty((2, 0), np.int64)]
    option_count = hit_count = 0
    for piece in pieces(sizes * edge_count):
        deadline.check()
        choice = owners(sizes[piece])
        if is_free:
            hypothesis: Ints = np.arange(len(choice)) - choice * len(hypotheses)
            loss: Ints = np.zeros_like(choice)
        else:
            listed = ranges(trainings.start[training[piece]], sizes[piece])
            hypothesis, loss = trainings.members[listed], trainings.loss[listed]
        # A row for each edge of a choice. Where it has fewer, the last is repeated.
        unclipped = first_edge[piece] + np.arange(edge_count[piece].max())[:, None]
        edge = np.minimum(unclipped, last_edge[piece])
        cells = hit_count + len(edge) * len(choice)
        require_within("max_graph_size", cells, "the table of the learner's options")
        is_own, edge = (edge == unclipped), edge.repeat(sizes[piece], axis=1)
        wanted = edge * radix + hypotheses.columns[point_of[edge], hypothesis]
        low, high = slot_start[piece.start], slot_start[piece.stop]
        slot = low + slot_keys[low : high - 1].searchsorted(wanted)
        right = (slot_keys[slot] == wanted) & is_own.repeat(sizes[piece], axis=1)
        effect = lexicographic_keys(np.vstack((choice, right * (slot + 1 - edge_start[edge]))))
        found = np.array((choice + piece.start, hypothesis, effect, loss))
        if not kind.spans_sizes:
            # One option for each useful effect is enough where no other choice ranks them.
            kept = np.sort(distinct(effect)[0])
            kept = kept[right[:, kept].any(axis=0)]
            found, right, slot = found[:, kept], right[:, kept], slot[:, kept]
        option, row = right.T.nonzero()
        options.append(found)
        hits.append(np.array((option + option_count, slot[row, option])))
        option_count, hit_count = option_count + found.shape[1], hit_count + len(option)
    return Choices(kind, cases, *np.concatenate(options, axis=1), *np.concatenate(hits, axis=1))
