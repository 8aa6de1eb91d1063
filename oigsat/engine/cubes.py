"""Splitting a hard question into *cubes*, which threads or a Dask cluster answer one by one.

A cube is a text of ones and zeros: the values of the first few variables, in an order that the
question chooses.
"""

from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from itertools import product
from typing import Any, Generic, TypeVar

from oigsat.engine.workers import Workers, start_workers
from oigsat.support.deadline import NEVER, Deadline, OutOfTime
from oigsat.support.limits import limit, limits

Answer = TypeVar("Answer")
# Given a cube, when to give up its search, and the deadline for the rest of the work on it.
Solve = Callable[[str, Deadline, Deadline], Answer]

# A cube that takes too long is split on this many more variables.
_SPLIT = 2


def parts_of(cube: str, variables: int) -> list[str]:
    """
    >>> parts_of("1", 9)
    ['111', '110', '101', '100']
    """
    return [
        cube + "".join(tail) for tail in product("10", repeat=min(_SPLIT, variables - len(cube)))
    ]


@dataclass(frozen=True)
class Splittable(Generic[Answer]):
    """A question with this many variables to split on. Deeper cubes get more than ``seconds``."""

    solve: Solve[Answer]
    variables: int
    seconds: float = 2.0


def _attempt(
    question: Splittable[Answer], cube: str, formula_size: int, deadline: Deadline = NEVER
) -> Answer | list[str]:
    """A worker's answer for one cube; or, if that takes long, the cubes to split it into."""
    patience = deadline
    if len(cube) < question.variables:
        patience = deadline.sooner(question.seconds * (1 + len(cube) / 8))
    with limits(max_formula_size=formula_size):
        try:
            return question.solve(cube, patience, deadline)
        except OutOfTime:
            deadline.check()
    return parts_of(cube, question.variables)


class Cubes:
    """The workers of one run, or the number of threads that each question is to get."""

    def __init__(self, workers: Workers | int) -> None:
        self._workers = workers

    def but_one(self) -> "Cubes":
        """For a caller who keeps one of this machine's threads busy."""
        return Cubes(self._workers - 1) if isinstance(self._workers, int) else self

    def answers(
        self, question: Splittable[Answer], first: list[str], deadline: Deadline
    ) -> Generator[Answer | list[str] | None, None, None]:
        """Each cube's answer or its parts, and None now and then. ``close`` calls them off."""
        with ExitStack() as stack:
            if isinstance(workers := self._workers, int):
                workers = stack.enter_context(closing(Workers(workers, deadline)))
            waiting, running, size = first.copy(), list[Any](), limit("max_formula_size")
            while waiting or running:
                while waiting and len(running) < workers.count():
                    running.append(workers.submit(_attempt, question, waiting.pop(0), size))
                deadline.check()
                future = next((each for each in running if each.done()), running[0])
                if (outcome := workers.outcome(future)) is not None:
                    running.remove(future)
                    waiting += outcome if isinstance(outcome, list) else []
                yield outcome


@contextmanager
def start_cubes(threads: int | None, scheduler: str | None, client: Any) -> Iterator[Cubes | None]:
    """None if there is to be one solver, on the whole question."""
    if (threads, scheduler, client) in ((None, None, None), (1, None, None)):
        yield None
        return
    # A pool starts no thread until it gets work, so with threads this only checks the options.
    with start_workers(threads, scheduler, client, NEVER) as workers:
        yield Cubes(threads or workers)
