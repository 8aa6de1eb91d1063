"""Running HiGHS so that a time limit and Ctrl-C reach it."""

from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import highspy

from oigsat.support.deadline import Deadline


def new_highs() -> highspy.Highs:
    highs = highspy.Highs()
    highs.silent()
    highs.HandleUserInterrupt = True
    return highs


def run_highs(highs: highspy.Highs, deadline: Deadline) -> None:
    deadline.check()
    if deadline.remaining is not None:
        highs.setOptionValue("time_limit", highs.getRunTime() + deadline.remaining)
    # In a thread of its own, so that Ctrl-C reaches this one.
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(_run_and_reset, highs)
        try:
            running.result()
        finally:
            # Python aborts if it exits while HiGHS runs, so a second Ctrl-C must wait too.
            while not running.done():
                with suppress(KeyboardInterrupt):
                    highs.cancelSolve()
                    wait([running])


def _run_and_reset(highs: highspy.Highs) -> None:
    """On Windows, a thread that ends with its scheduler still set may deadlock."""
    highs.run()
    highs.resetThreadScheduler(False)
