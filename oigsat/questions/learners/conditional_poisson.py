"""Drawing a set of a given size, with a probability in proportion to the product of its weights.

Of all distributions on such sets, these have the most entropy for their members' chances (Chen,
Dempster and Liu, 1994). The members are taken or passed in turn, so no set is ever listed.
"""

import numpy as np

from oigsat.support.arrays import Bools, Floats


class ConditionalPoisson:
    """One distribution for each row of ``log_weight``, on the sets of ``count`` of its members.

    A *state* has the probability that 0, 1, … ``count`` members are still missing.

    >>> ConditionalPoisson(np.log([[1, 1, 2]]), 2).chances().round(9).tolist()
    [[0.6, 0.6, 0.8]]
    """

    def __init__(self, log_weight: Floats, count: int) -> None:
        rows, size = log_weight.shape
        log_weight = log_weight - log_weight.max(axis=1, keepdims=True)
        # The probability that a member is taken, by the number that are missing at its turn.
        self._takes = np.zeros((size, rows, count + 1))
        # The log of the weight of all sets of each size among the members from this one on.
        total = np.full((rows, count + 1), -np.inf)
        total[:, 0] = 0
        for member in reversed(range(size)):
            most = min(count, size - member)
            sizes = slice(1, most + 1)
            with_member = log_weight[:, member, None] + total[:, :most]
            total[:, sizes] = np.logaddexp(total[:, sizes], with_member)
            self._takes[member, :, sizes] = np.exp(with_member - total[:, sizes])

        # The state at each member's turn.
        self._states = np.zeros_like(self._takes)
        self._states[0, :, count] = 1
        for member in range(size - 1):
            self._states[member + 1] = _after(self._states[member], self._takes[member])

    def chances(self) -> Floats:
        """The probability that each member is in its row's set."""
        return np.asarray((self._states * self._takes).sum(axis=2).T)

    def entropy(self) -> float:
        """Of all the rows together."""
        from scipy.special import entr

        return float((self._states * (entr(self._takes) + entr(1 - self._takes))).sum())

    def repulsions(self) -> Floats:
        """Minus the covariance of each two members, in the order of ``np.tril_indices``."""
        chances, found = self.chances().T, []
        # For each earlier member, the part of the state in which that member was taken.
        with_earlier = np.zeros_like(self._states)
        for member, takes in enumerate(self._takes):
            both = (with_earlier[:member] * takes).sum(axis=2)
            found.append(chances[:member] * chances[member] - both)
            with_earlier[:member] = _after(with_earlier[:member], takes)
            with_earlier[member, :, :-1] = (self._states[member] * takes)[:, 1:]
        # They are never negative, but for rounding.
        return np.asarray(np.maximum(np.concatenate(found).T, 0))

    def draw(self, generator: np.random.Generator) -> Bools:
        """A set for each row."""
        size, rows, width = self._takes.shape
        missing, taken = np.full(rows, width - 1), np.empty((rows, size), np.bool_)
        for member, takes in enumerate(self._takes):
            taken[:, member] = generator.random(rows) < takes[np.arange(rows), missing]
            missing[taken[:, member]] -= 1
        return taken


def _after(state: Floats, takes: Floats) -> Floats:
    taken = state * takes
    state = state - taken
    state[..., :-1] += taken[..., 1:]
    return state
