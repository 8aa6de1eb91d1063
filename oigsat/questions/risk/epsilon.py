"""The sample complexity: the least m from which the risk is never above ε (Definition 3.1)."""

from bisect import bisect_left
from contextlib import suppress
from fractions import Fraction

from oigsat.errors import LimitError
from oigsat.questions.risk.board import Board
from oigsat.questions.risk.question import Entrant
from oigsat.questions.risk.results import RiskComplexity
from oigsat.support.deadline import Deadline
from oigsat.support.notation import MAX_SAMPLE_SIZE


class Complexity:
    """A curve may rise again. So it is followed until it is known to stay down."""

    def __init__(self, board: Board, entrant: Entrant, epsilon: Fraction) -> None:
        self._board, self._entrant, self._epsilon = board, entrant, epsilon
        question = board.question
        self._improves = entrant.improves(question)
        self._last = min(question.largest_size, MAX_SAMPLE_SIZE)

        def stays_down(m: int) -> bool:
            bound = entrant.later_bound(question, m)
            return bound is not None and bound <= epsilon

        first = bisect_left(range(self._last + 1), True, key=stays_down)
        self._safe = first if first <= self._last else None

    @property
    def needs_sizes(self) -> bool:
        """Whether no number of sizes could show more than a lower bound."""
        return self._safe is None and not self._improves

    def bounds(self) -> RiskComplexity:
        board, entrant = self._board, self._entrant
        known = {m: board.bounds(entrant, m) for m in board.sizes(entrant)}
        lower = 1 + max((m for m, (low, _) in known.items() if low > self._epsilon), default=-1)
        enough, upper = {m for m, (_, high) in known.items() if high <= self._epsilon}, self._safe
        if self._improves and enough:
            upper = min(enough if upper is None else enough | {upper})
        while upper is not None and upper - 1 in enough:
            upper -= 1
        return RiskComplexity(entrant.name, lower, upper)

    def deciding_sizes(self) -> set[int]:
        found = self.bounds()
        near = {found.lower - 1, found.lower, found.upper}
        return near.intersection(self._board.sizes(self._entrant))  # type: ignore[return-value]

    def search(self, deadline: Deadline) -> None:
        """Sizes that are too large leave bounds."""
        with suppress(LimitError):
            while not deadline.expired and (sizes := self._next_sizes()):
                self._board.work(self._entrant, sizes, deadline.share(1 / 2))

    def _next_sizes(self) -> list[int]:
        """Small sizes are cheap, so it doubles before it bisects or takes all that are left."""
        found, tried = self.bounds(), self._board.sizes(self._entrant)
        if self.needs_sizes or found.value is not None:
            return []
        end = self._last + 1 if found.upper is None else found.upper
        untried = sorted(set(range(found.lower, end)).difference(tried))
        within_reach = [m for m in untried if m <= 2 * max(tried, default=0) + 1]
        if not self._improves or not within_reach:
            return within_reach
        is_bracketed = any(m >= end for m in tried)
        return [within_reach[len(within_reach) // 2 if is_bracketed else -1]]
