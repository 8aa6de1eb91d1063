"""One copy of each algorithm, interpreted on small inputs and compiled on large ones.

Importing numba and compiling take longer than a small question does, so ``kernel.sized(steps)``
returns the plain function until the work seen so far would have paid for the compiler.

A kernel must mean the same in both modes. NumPy scalars keep their narrow type where numba widens
them, so wrap an array element in ``np.int64`` before arithmetic that could overflow it.
"""

import logging
import threading
import zlib
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any, ClassVar, Generic, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

_log = logging.getLogger("oigsat")
_compiling = threading.RLock()


class Kernel(Generic[Arguments, Returned]):
    """A function on plain arrays. Calling it interprets it; kernels call each other that way."""

    # Inner-loop steps that this process may still interpret: about a second's worth.
    interpreter_allowance: ClassVar[float] = 1_000_000

    def __init__(self, function: Callable[Arguments, Returned], inline: bool = False) -> None:
        self._function: Any = function
        self._inline = inline
        self._dispatcher: Any = None
        self._sources: set[bytes] = set()
        self.__doc__ = function.__doc__

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        result: Returned = self._function(*args, **kwargs)
        return result

    def sized(self, steps: float) -> Callable[Arguments, Returned]:
        """The quicker form for a call whose inner loops take about this many steps."""
        if steps < Kernel.interpreter_allowance:
            Kernel.interpreter_allowance -= steps
            return self
        Kernel.interpreter_allowance = 0
        compiled: Callable[Arguments, Returned] = self._compiled()
        return compiled

    def _compiled(self) -> Any:
        if self._dispatcher is None:
            with _compiling:
                self._dispatcher = self._dispatcher or self._make_dispatcher()
        return self._dispatcher

    def _make_dispatcher(self) -> Any:
        import numba

        _announce_first_compilation()
        plain = self._function
        scope = dict(plain.__globals__)
        self._sources = {Path(plain.__code__.co_filename).read_bytes()}
        for name in plain.__code__.co_names:
            if isinstance(callee := scope.get(name), Kernel):
                scope[name] = callee._compiled()
                self._sources |= callee._sources
        twin = FunctionType(plain.__code__, scope, plain.__name__)
        # numba names its cache after this, and would not itself notice a change in a callee's file.
        twin.__qualname__ += f"_{zlib.crc32(b''.join(sorted(self._sources))):08x}"
        # Counting references to a call's arrays can cost more than a small kernel's work.
        inline = {"forceinline": True, "_nrt": False} if self._inline else {}
        return numba.njit(twin, cache=True, nogil=True, error_model="numpy", **inline)


def kernel(function: Callable[Arguments, Returned]) -> Kernel[Arguments, Returned]:
    return Kernel(function)


def inline_kernel(function: Callable[Arguments, Returned]) -> Kernel[Arguments, Returned]:
    """A kernel for the inner loops of others. It cannot allocate."""
    return Kernel(function, inline=True)


_listening = False


def _announce_first_compilation() -> None:
    global _listening
    if _listening:
        return
    _listening = True
    from numba.core import event

    class Announcer(event.Listener):  # type: ignore[misc]
        announced = False

        def on_start(self, compilation: Any) -> None:
            ours = compilation.data["dispatcher"].py_func.__module__.startswith("oigsat.")
            if ours and not self.announced:
                self.announced = True
                _log.warning("compiling kernels: this takes some seconds, and they are then kept")

        def on_end(self, compilation: Any) -> None:
            """Nothing to say: the answer follows."""

    event.register("numba:compile", Announcer())
