"""Keeping a time limit during a step that can seldom look at the clock."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import copy_context
from threading import Thread
from typing import TypeVar

from oigsat.support.deadline import POLL, Deadline

Value = TypeVar("Value")


def wait_for(step: Callable[[], Value], deadline: Deadline) -> Value:
    """What the step returns, or ``OutOfTime`` at the deadline.

    A step that is too late is left to a thread of its own. So it must change nothing but caches,
    and it should check the deadline where it can, to end soon afterwards.
    """
    if deadline.remaining is None:
        return step()
    deadline.check()
    outcome = Future[Value]()

    def work() -> None:
        try:
            outcome.set_result(step())
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=copy_context().run, args=(work,), daemon=True).start()
    while not wait([outcome], POLL).done:
        deadline.check()
    return outcome.result()
