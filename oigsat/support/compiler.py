"""All that we ask of numba, by its documented interface: ``njit``, ``extending`` and events."""

import gc
import logging
import pickle
import sys
import threading
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from filelock import FileLock, Timeout
from llvmlite import ir
from numba.core import event
from numba.extending import intrinsic, register_jitable

from oigsat.support.deadline import clock

_OPTIONS = {"nogil": True, "error_model": "numpy"}
# Seconds after which whoever holds a lock must be compiling.
_LONGEST_LOAD = 3

_COMPILING = "compiling kernels, which are then kept; this happens once, outside any time limit"
NOT_KEPT = "compiled kernels cannot be kept; set NUMBA_CACHE_DIR to a folder that can be written"
_DAMAGED = "the cache of compiled kernels is damaged; `oigsat compile` makes it afresh"


@intrinsic  # type: ignore[untyped-decorator]
def _touch(_typing: Any, address: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, given: Any) -> None:
        # For writing, into every level of the cache, and as data.
        place = builder.inttoptr(given[0], ir.IntType(8).as_pointer())
        arguments = [place, *map(ir.IntType(32), (1, 3, 1))]
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in arguments])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind), arguments)

    return numba.none(address), generate


def _prefetch(array: Any, index: Any) -> None:
    _touch(np.int64(array.ctypes.data) + np.int64(index) * array.strides[0])


def callee(function: Any, **options: bool | str) -> Any:
    """The function for other kernels to call. It is compiled and kept as a part of them."""
    if "inline" in options:
        return numba.njit(function, **_OPTIONS, **options)
    # Unlike ``njit``, this builds no wrapper for Python, which costs more than most kernels do.
    return register_jitable(**_OPTIONS, **options)(function)


# What these names mean in a kernel. numba's own ``int`` would leave a number unsigned.
PRIMITIVES = {"int": np.int64, "prefetch": callee(_prefetch, forceinline=True, _nrt=False)}


def is_switched_off() -> bool:
    """By ``NUMBA_DISABLE_JIT``, which people set to debug their own code."""
    return bool(numba.config.DISABLE_JIT)


@cache
def _say_once(message: str, level: int = logging.INFO) -> None:
    (log := logging.getLogger("oigsat")).log(level, message)
    # Until a program sets up logging, Python shows only warnings. A long wait needs a word too.
    if level < logging.WARNING and not log.hasHandlers():
        sys.stderr.write(f"{message}\n")


class _Call(threading.local):
    """The kernel that this thread is calling, and what it holds while numba prepares that."""

    kernel: "Compiled | None" = None
    holding: ExitStack | None = None


_call = _Call()


class _Listener(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        if _call.kernel is None:
            return
        if _call.holding is None:
            _call.holding = ExitStack()
            _call.holding.enter_context(_call.kernel.locked())
        if started.kind == "numba:compile":
            _say_once(_COMPILING)
            _call.holding.enter_context(clock.stopped())
            # numba makes millions of objects, among which the collector would keep searching.
            if gc.isenabled():
                gc.disable()
                _call.holding.callback(gc.enable)

    def on_end(self, _ended: Any) -> None:
        """What was taken is held until the call returns, as numba stores the code last."""


# The first comes before numba looks in its cache, and the second if it finds nothing there.
event.register("numba:compiler_lock", _Listener())
event.register("numba:compile", _Listener())


class Compiled:
    """A kernel for Python to call. A cache that fails only means doing without it."""

    def __init__(self, function: Any, **options: bool | str) -> None:
        self._function, self._options = function, _OPTIONS | options
        self._name = f"{Path(function.__code__.co_filename).stem}.{function.__name__}"
        try:
            self._dispatcher = numba.njit(function, cache=True, **self._options)
            self.folder: Path | None = Path(self._dispatcher.stats.cache_path)
        except RuntimeError:
            self._do_without_cache(NOT_KEPT)

    def _do_without_cache(self, reason: str) -> None:
        _say_once(reason, logging.WARNING)
        self._dispatcher, self.folder = numba.njit(self._function, **self._options), None

    def __call__(self, *arguments: Any) -> Any:
        _call.kernel = self
        try:
            return self._dispatcher(*arguments)
        except (OSError, NotImplementedError, EOFError, pickle.UnpicklingError) as error:
            # No kernel raises these, so it has not begun.
            if self.folder is None:
                raise
            is_damaged = isinstance(error, EOFError | pickle.UnpicklingError)
            self._do_without_cache(_DAMAGED if is_damaged else NOT_KEPT)
        finally:
            _call.kernel = None
            if holding := _call.holding:
                _call.holding = None
                holding.close()
        return self(*arguments)

    def locked(self) -> ExitStack:
        """Two processes that store one function at once can cross its files for good."""
        stack = ExitStack()
        if self.folder:
            lock = FileLock(self.folder / f"{self._name}.lock")
            with clock.stopped():
                try:
                    stack.enter_context(lock.acquire(timeout=_LONGEST_LOAD))
                except Timeout:
                    _say_once(_COMPILING)
                    stack.enter_context(lock)
        return stack

    def files(self, outdated_too: bool = False) -> list[Path]:
        fingerprint = "?" * 8 if outdated_too else self._function.__qualname__[-8:]
        return list(self.folder.glob(f"{self._name}_{fingerprint}-*.nb?")) if self.folder else []
