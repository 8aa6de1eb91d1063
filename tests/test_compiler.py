"""What our changes to numba compile must mean what Python does."""

import gc
import os
import subprocess
import sys
from itertools import product

import numba
import numpy as np
import pytest

from oigsat.support.jit import Kernel, inline_kernel, kernel, prefetch


@pytest.fixture(autouse=True)
def always_compiled(monkeypatch):
    monkeypatch.setattr(Kernel, "interpreter_allowance", 0)
    monkeypatch.setattr(Kernel, "patience", 0)


@inline_kernel
def _swap(table, row, column, value):
    prefetch(table, row + 10**9)
    old = table[row, column]
    table[row, column] = value
    return old


@kernel
def _swaps(table, rows, columns):
    old, untouched = np.empty(len(rows), np.int64), np.zeros((len(rows), 2), np.int16)
    for index in range(len(rows)):
        old[index] = _swap(table, rows[index], columns[-1 - index], index % 2)
    return old, untouched


@pytest.mark.parametrize(
    ("element", "index", "order"),
    [(np.int8, np.int32, "C"), (np.bool_, np.uint8, "C"), (np.int64, np.int64, "F")],
)
def test_indexing_matches_numpy(element, index, order):
    rng = np.random.default_rng(0)
    table = rng.integers(-3, 3, (200, 7)).astype(element, order=order)
    rows = rng.integers(-200, 200, 500)
    columns = rng.integers(0 if index is np.uint8 else -7, 7, 500).astype(index)
    expected = table.copy()
    for found, wanted in zip(
        _swaps.sized(1)(table, rows, columns), _swaps(expected, rows, columns), strict=True
    ):
        np.testing.assert_array_equal(found, wanted, strict=True)
    np.testing.assert_array_equal(table, expected)


@kernel
def _extremes(one, other):
    return min(one, other), max(one, other), int(one)


def test_min_max_and_int_match_python_on_mixed_types():
    for pair in product((np.int8(-3), np.uint32(2**32 - 1), -2.5), repeat=2):
        assert _extremes.sized(1)(*pair) == _extremes(*pair)


def test_compiling_leaves_numba_as_it_was():
    before = numba.core.types.BaseFunction.get_call_type

    @kernel
    def unknown_name(number):
        return number.no_such_attribute

    with pytest.raises(numba.TypingError):
        unknown_name.sized(1)(1)
    assert numba.core.types.BaseFunction.get_call_type is before and gc.isenabled()
    assert numba.njit(lambda n: max(np.zeros(n).sum(), 1, 2))(3) == 2


@pytest.mark.parametrize("edited", ["inner", "constants"])
def test_editing_a_callee_or_a_constant_compiles_again(tmp_path, edited):
    header = "from oigsat.support.jit import kernel\n"
    files = {
        "constants": "SIZE = 1",
        "inner": f"{header}from constants import SIZE\n@kernel\ndef step(n): return n + 1 * SIZE",
        "outer": f"{header}from inner import step\n@kernel\ndef twice(n): return step(step(n))\n"
        "print(twice.sized(1e9)(0))",
    }
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kept")}
    for name, text in files.items():
        (tmp_path / f"{name}.py").write_text(text)
    command = [sys.executable, "-B", tmp_path / "outer.py"]
    assert subprocess.check_output(command, env=environment) == b"2\n"
    (tmp_path / f"{edited}.py").write_text(files[edited].replace("1", "4"))
    assert subprocess.check_output(command, env=environment) == b"8\n"
    assert len(list(tmp_path.rglob("*.nbc"))) == 2


def test_kernels_are_interpreted_where_numba_is_switched_off():
    code = "import oigsat.graphs.kernels.build as b; print(b.count_degrees.sized(1e9)([0, 0], 1))"
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment) == b"[2]\n"
