"""Compiled kernels mean what Python does, are kept safely, and cost no time limit anything."""

import os
import re
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock

from oigsat.cli import ahead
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


COUNT = (
    "import numpy as np; from oigsat.graphs.kernels.build import count_degrees; "
    "print(count_degrees.sized(1e9)(np.zeros(3, np.{}), 1))"
)


def python(code, cache):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-B", "-c", code], env=environment, **pipes)


def test_only_a_first_compilation_is_announced(tmp_path):
    said = [python(COUNT.format("int32"), tmp_path).communicate()[1] for _ in range(2)]
    assert "happens once" in said[0] and said[1] == ""


def test_first_runs_at_once_keep_every_signature(tmp_path):
    codes = [COUNT.format(name) for name in ("int8", "int16", "int32", "int64")]
    for _ in "first", "later":
        said = [each.communicate() for each in [python(code, tmp_path) for code in codes]]
        assert [out for out, _ in said] == ["[3]\n"] * 4
    assert len(list(tmp_path.rglob("*.nbc"))) == 4


def test_nothing_is_stored_while_another_process_holds_the_lock(tmp_path):
    python(COUNT.format("int32"), tmp_path).communicate()
    (lock,) = tmp_path.glob("*/")
    with FileLock(lock / "build.count_degrees.lock"):
        waiting = python(COUNT.format("int64"), tmp_path)
        assert "compiling kernels" in waiting.stderr.readline()
        assert len(list(tmp_path.rglob("*.nbc"))) == 1
    assert waiting.communicate()[0] == "[3]\n"


def test_the_clock_stands_still_while_numba_compiles(tmp_path):
    code = (
        "from numba.core import event; import time; import oigsat.support.compiler; "
        "from oigsat.support.deadline import clock\n"
        "class Watch(event.Listener):\n"
        "    def on_start(self, _): print(clock.now())\n"
        "    on_end = on_start\n"
        f"event.register('numba:compile', Watch()); {COUNT.format('int32')}\n"
        "then = clock.now(); time.sleep(0.01); print(clock.now() > then)"
    )
    *readings, _, goes_on = python(code, tmp_path).communicate()[0].split()
    assert len(readings) > 1 and len(set(readings)) == 1 and goes_on == "True"


@pytest.mark.parametrize("fault", ["truncated index", "truncated code", "full", "no folder"])
def test_a_bad_cache_means_a_warning_and_compiling_again(tmp_path, fault):
    code = COUNT.format("int32")
    if fault == "full":
        code = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9)); {code}"
    elif fault == "no folder":
        code = f"from numba.core import caching; caching.CacheImpl._locator_classes = []; {code}"
    else:
        python(code, tmp_path).communicate()
        (kept,) = tmp_path.rglob("*.nbi" if "index" in fault else "*.nbc")
        kept.write_bytes(kept.read_bytes()[:40])
    out, err = python(code, tmp_path).communicate()
    assert out == "[3]\n"
    assert ("`oigsat compile`" if "truncated" in fault else "NUMBA_CACHE_DIR") in err


def test_compile_replaces_a_damaged_cache(tmp_path):
    python(COUNT.format("int32"), tmp_path).communicate()
    (kept,) = tmp_path.rglob("*.nbc")
    kept.write_bytes(bytes(kept.stat().st_size))
    code = "from oigsat.cli import ahead, run; ahead.QUESTIONS = ['solve cube:3']; run(['compile'])"
    assert python(code, tmp_path).communicate()[0].startswith("compiled ")
    assert python(COUNT.format("int32"), tmp_path).communicate() == ("[3]\n", "")


def test_the_questions_of_compile_reach_every_kernel(monkeypatch, tmp_path, command):
    """Each is called from Python, or by a kernel that is."""
    called, sized = [], Kernel.sized
    monkeypatch.setattr(Kernel, "sized", lambda *given: called.append(given[0]) or sized(*given))
    monkeypatch.setattr(Kernel, "patience", 3_000_000)
    monkeypatch.chdir(tmp_path)
    Path("rat").write_bytes(ahead.RAT)
    for question in ahead.QUESTIONS:
        assert all(command(*line.split()).status != 2 for line in question.split(";"))
    source = "".join(path.read_text() for path in Path(ahead.__file__).parents[1].rglob("*.py"))
    missed = {each._function.__name__ for each in ahead.kernels() - set(called)}
    assert missed and not {name for name in missed if re.search(rf"\b{name}\.sized", source)}


def test_kernels_are_interpreted_where_numba_is_switched_off():
    code = "import oigsat.graphs.kernels.build as b; print(b.count_degrees.sized(1e9)([0, 0], 1))"
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment) == b"[2]\n"
