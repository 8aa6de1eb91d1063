"""Running the built checker."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
PROGRAM = ROOT / "lean/.lake/build/bin/oigsat-check"


def run(*arguments):
    done = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, timeout=60)
    assert "PANIC" not in done.stderr
    return done


def sentences(done):
    return [line.strip() for line in done.stdout.splitlines() if line.startswith("  ")]
