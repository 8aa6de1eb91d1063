"""A line on the terminal that shows how far a long command has come."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from oigsat.support.backstop import cleaning_up


@contextmanager
def progress_line() -> Iterator[Callable[[str, float | None], None] | None]:
    """A function of a text and the share that is done, if that is known; None off a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress, TimeElapsedColumn

    columns = (*Progress.get_default_columns()[:3], TimeElapsedColumn())
    with (
        Progress(*columns, console=Console(stderr=True), transient=True) as bar,
        cleaning_up(bar.stop),
    ):
        task = bar.add_task("starting", total=None)

        def show(text: str, done: float | None) -> None:
            # Short of the total, at which Rich would stop the clock for good.
            share = None if done is None else min(done, 0.999)
            bar.update(task, description=text, completed=share, total=None if done is None else 1)

        yield show
