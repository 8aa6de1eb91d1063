"""The proof of one claim: a queue of open branches, which workers take in slices.

Results are read in the order of the queue, and those made under an outdated claim are thrown away.
So the outcome is that of one worker, however many there are.
"""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from oigsat.engine.workers import Workers
from oigsat.questions.hall.branches import Branch, Claim, Explored, explore
from oigsat.questions.hall.root_bounds import (
    AUTOMORPHISMS,
    COMPRESSION,
    COVERING,
    ENUMERATION,
    PEELING,
    PREFIX,
    Proved,
)
from oigsat.questions.hall.space import Space
from oigsat.questions.hall.trace import Trace
from oigsat.support.deadline import Deadline

# Branches are split until there are this many, which is then the most workers that can be busy.
_MOST_BRANCHES = 1024


@dataclass
class _Task:
    branch: Branch
    weight: int
    future: Any = None


class Attempt:
    def __init__(
        self,
        space: Space,
        claim: Claim,
        branches: Iterable[Branch] = (Branch(),),
        rules: Iterable[str] = (),
        trace: Trace | None = None,
    ) -> None:
        self._space, self.claim, self.rules, self.trace = space, claim, set(rules), trace
        self._queue = deque(map(self._task, branches))

    def _task(self, branch: Branch) -> _Task:
        return _Task(branch, branch.weight(self._space, self.claim))

    @property
    def branches(self) -> list[Branch]:
        return [task.branch for task in self._queue]

    @property
    def share_closed(self) -> float:
        whole = self._task(Branch()).weight
        return 1 - min(sum(task.weight for task in self._queue), whole) / max(whole, 1)

    @property
    def proved(self) -> Proved | None:
        rules = (ENUMERATION, *sorted(self.rules))
        return None if self._queue else Proved(self.claim, rules, trace=self.trace)

    def weaken(self, **changes: Any) -> None:
        """Go on with a claim that the closed branches satisfy too."""
        if (claim := replace(self.claim, **changes)) != self.claim:
            self.claim = claim
            self.cancel()

    def cancel(self) -> None:
        for task in self._queue:
            if task.future is not None:
                task.future.cancel()
                task.future = None

    def advance(self, workers: Workers, deadline: Deadline) -> Explored:
        """One slice of the first branch."""
        head, traced = self._queue[0], bool(self.trace and self.trace.is_whole)
        explored: Explored | None = None
        if not head.branch.slices:
            # Most trees end here, before any worker starts; so does the first compilation.
            explored = explore(self._space, self.claim, head.branch, traced, deadline)
        while explored is None:
            deadline.check()
            width, running = workers.count() + 1, 0
            for task in islice(self._queue, 16 * width):
                if task.future is None and running < width:
                    arguments = self._space, self.claim, task.branch, traced
                    task.future = workers.submit(explore, *arguments)
                if task.future is not None and not task.future.done():
                    running += 1
            explored = workers.outcome(head.future)
        self._note_rules(*explored.counts[2:])
        if self.trace and traced:
            self.trace.add(head.branch.moves, explored.trace, self._space)
            if not self.trace.is_whole:
                self.cancel()
        rest = explored.rest
        while rest and len(self._queue) + len(rest) < _MOST_BRANCHES and len(rest) < 3:
            if len(halves := rest[0].halves()) < 2:
                break
            rest = [*halves, *rest[1:]]
        # In this order, so that no branch is lost wherever Ctrl-C lands.
        self._queue.extend(list(map(self._task, rest)))
        self._queue.popleft()
        return explored

    def _note_rules(self, cut: int, mirrored: int) -> None:
        setting = self._space.setting
        if mirrored:
            self.rules.add(AUTOMORPHISMS)
        if cut and not setting.agnostic:
            self.rules |= {PEELING} if setting.acyclic else {PEELING, COMPRESSION}
        elif cut:
            self.rules |= {COVERING} if self._space.covers else set()
            self.rules |= set() if self._space.by_mean else {PREFIX}
