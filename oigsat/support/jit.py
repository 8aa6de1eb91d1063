"""One copy of each algorithm, interpreted on small inputs and compiled on large ones.

Importing numba and compiling take longer than a small question does, so ``kernel.sized(steps)``
returns the plain function until the work seen so far would have paid for the compiler.

A kernel must mean the same in both modes. NumPy scalars keep their narrow type where numba widens
them, so wrap an array element in ``int`` before arithmetic that could overflow it. numba
cannot type ``:=`` in a condition.
"""

import threading
import zlib
from collections.abc import Callable
from functools import cached_property
from numbers import Number
from pathlib import Path
from types import FunctionType
from typing import TYPE_CHECKING, Any, ClassVar, Generic, ParamSpec, TypeVar, cast

import numpy as np

if TYPE_CHECKING:
    from oigsat.support.compiler import Compiled

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

# As arguments between kernels. numba would compile the callee again for each plain constant.
YES, NO = cast(bool, np.True_), cast(bool, np.False_)
ZERO, ONE = cast(int, np.int64(0)), cast(int, np.int64(1))

_compiling = threading.RLock()


class Kernel(Generic[Arguments, Returned]):
    """A function on plain arrays. Calling it interprets it; kernels call each other that way."""

    # Inner-loop steps that this process may still interpret: about a second's worth.
    interpreter_allowance: ClassVar[float] = 1_000_000
    # After that, the steps that one kernel may still take in place of its first compilation.
    patience: ClassVar[float] = 400_000

    def __init__(self, function: Callable[Arguments, Returned], **options: bool | str) -> None:
        self._function: Any = function
        self._options, self._interpreted = options, 0.0
        self._in_use: Callable[Arguments, Returned] | None = None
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
        if self._in_use:
            return self._in_use
        with _compiling:
            from oigsat.support import compiler

            if compiler.is_switched_off():
                return self
            compiled: Any = self.compiled
        # A call costs some steps too.
        self._interpreted += steps + 200
        if self._interpreted >= Kernel.patience or self._was_kept:
            self._in_use = compiled
        return self._in_use or self

    @cached_property
    def _globals(self) -> dict[str, Any]:
        plain = self._function
        return {name: plain.__globals__.get(name) for name in plain.__code__.co_names}

    @cached_property
    def _callees(self) -> dict[str, "Kernel[..., Any]"]:
        return {name: each for name, each in self._globals.items() if isinstance(each, Kernel)}

    @cached_property
    def _fingerprint(self) -> int:
        """Of its file, its constants and its callees; numba would notice only the first."""
        constants = [each for each in self._globals.values() if isinstance(each, Number | np.bool_)]
        rest = repr((constants, [each._fingerprint for each in self._callees.values()]))
        return zlib.crc32(Path(self._function.__code__.co_filename).read_bytes() + rest.encode())

    def _twin(self) -> Any:
        """The same code, in which the names of kernels mean their compiled forms."""
        from oigsat.support import compiler

        plain = self._function
        callees = {name: each._as_callee for name, each in self._callees.items()}
        twin = FunctionType(plain.__code__, plain.__globals__ | compiler.PRIMITIVES | callees)
        # numba names its cache after this.
        fingerprint = zlib.crc32(Path(compiler.__file__).read_bytes(), self._fingerprint)
        twin.__qualname__ += f"_{fingerprint:08x}"
        return twin

    @cached_property
    def _as_callee(self) -> Any:
        from oigsat.support import compiler

        return compiler.callee(self._twin(), **self._options)

    @cached_property
    def compiled(self) -> "Compiled":
        from oigsat.support import compiler

        return compiler.Compiled(self._twin(), **self._options)

    @cached_property
    def _was_kept(self) -> bool:
        return bool(self.compiled.files())


def prefetch(array: Any, index: Any) -> None:
    """Once compiled, start to fetch this element or row from memory. It need not exist."""


def kernel(function: Callable[Arguments, Returned]) -> Kernel[Arguments, Returned]:
    return Kernel(function, forceinline=False, _nrt=True)


def lean_kernel(function: Callable[Arguments, Returned]) -> Kernel[Arguments, Returned]:
    """A kernel that cannot allocate, and so saves counting the references to its arrays."""
    return Kernel(function, forceinline=False, _nrt=False)


def inline_kernel(function: Callable[Arguments, Returned]) -> Kernel[Arguments, Returned]:
    """A lean kernel for the inner loops of others."""
    return Kernel(function, forceinline=True, _nrt=False)


def merged_kernel(function: Callable[Arguments, Returned]) -> Kernel[Arguments, Returned]:
    """A step between large kernels. Its text is put at each call, and takes the caller's options.

    Any other callee is optimized by itself, with all that it calls, and again in its caller.
    """
    return Kernel(function, inline="always")
