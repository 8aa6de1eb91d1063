"""Debian's solvers, called as a user would call them."""

import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

PACKAGES = {
    "cadical": "cadical",
    "minisat": "minisat",
    "clasp": "clasp",
    "glpsol": "glpk-utils",
    "cbc": "coinor-cbc",
}


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed (Debian: {PACKAGES[name]})")


def run_tool(name, formula, *extra):
    """The file that holds the solver's answer."""
    result = Path(f"{formula}.{name}")
    arguments = {
        "cadical": ["-q", formula],
        "minisat": [formula, result],
        "clasp": [formula],
        "glpsol": ["--lp" if formula.suffix == ".lp" else "--freemps", formula, "-o", result],
        "cbc": [formula, "-solve", "-solu", result],
    }[name]
    printed = subprocess.run([program(name), *arguments, *extra], capture_output=True, timeout=60)
    if result not in arguments:
        result.write_bytes(printed.stdout)
    assert result.exists(), printed.stdout
    return result


def drup_accepts(formula, proof):
    """The verdict of drup, a checker that is verified in Why3. Its exit status is always 0."""
    if not find_spec("drup"):
        pytest.skip("drup is not installed (PyPI: drup)")
    # drup takes the first clause for part of the comment before it.
    bare = Path(f"{formula}.bare")
    bare.write_text(re.sub(r"(?m)^c.*\n", "", formula.read_text()))
    command = [sys.executable, "-m", "drup.cli", bare, proof]
    printed = subprocess.run(command, capture_output=True, text=True, timeout=60).stdout
    return {"VALID": True, "INVALID": False}[re.search(r"Outcome\.(\w+)", printed)[1]]


def script(folder, body):
    """A stand-in solver: a shell script, under a name that a shell would split."""
    path = folder / "my solver; true"
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)
