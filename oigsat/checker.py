"""The lone checker of oigsat certificates:  python -I -S checker.py CERTIFICATE

Its parts are in the folder ``checks`` beside this file. For one file that stands alone, with just
the parts that a certificate needs, use ``oigsat verify CERTIFICATE --write-checker check.py``.
"""

import sys
from importlib import import_module
from pathlib import Path

if __name__ == "__main__":
    # The parts are imported as a package of their own, so that nothing else of oigsat is run.
    sys.path.append(str(Path(__file__).resolve().parent))
    sys.exit(import_module("checks.whole").main_in_whole())

from oigsat.checks.alpha import read_question
from oigsat.checks.drat import NeedsProofChecker, ProofChecker
from oigsat.checks.extremal import EveryClass
from oigsat.checks.graphs import Class
from oigsat.checks.shapes import Invalid, Refused, fields, number, parse, positive, require
from oigsat.checks.whole import Work, check
from oigsat.checks.work import FORMAT, VERSION

__all__ = [
    "FORMAT",
    "VERSION",
    "Class",
    "EveryClass",
    "Invalid",
    "NeedsProofChecker",
    "ProofChecker",
    "Refused",
    "Work",
    "check",
    "fields",
    "number",
    "parse",
    "positive",
    "read_question",
    "require",
]
