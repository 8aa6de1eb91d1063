"""A hash of each formula that an encoder writes, without the comments.

``python tests/formulas.py`` prints them; tests/data/formulas.json is what release b1d0b90 printed.
The questions without repeats or weights have had those bytes since d388b16.
"""

import hashlib
import json
import re
import tempfile
from pathlib import Path

import oigsat

COUNTERS = ("seqcounter", "totalizer", "mtotalizer", "kmtotalizer", "sortnetwrk", "cardnetwrk")
KINDS = ("optimal", "proper", "erm", "global", "local", "acyclic", "worst-erm")
QUESTIONS = {
    "sample": ("random:8,3,90,1", {}),
    "sample, long edges": ("cube:2,7", {}),
    "sample, many edges": ("ball:9,2", {}),
    "sample, acyclic": ("random:4,3,30,1", {"acyclic": True}),
    "sample, agnostic": ("hexagon", {"agnostic": True, "sample": ["x1", "x2", "x1"]}),
    "sample, constrained": ("cube:3", {"require": ["?=1,0,0"], "forbid": ["0,?=1,0"]}),
    **{f"learner, {kind}": ("random:4,3,14,1", {"n": 3, "learner": kind}) for kind in KINDS},
    **{
        f"learner, {kind}, repeats": ("random:3,3,7,1", {"n": 3, "learner": kind, "repeats": True})
        for kind in (*KINDS, "weighted-global", "weighted-local")
    },
    "learner, weighted, two sizes": ("cantor:4", {"n": "3..4", "learner": "weighted-local"}),
    "learner, two sizes": ("cantor:4", {"n": "2..3", "learner": "local"}),
}


def hashes(name):
    source, question = QUESTIONS[name]
    forms = [("cnf", 2, counter) for counter in COUNTERS]
    forms += [(form, 2, None) for form in ("opb", "lp", "mps")]
    forms += [(form, None, None) for form in ("lp", "mps") if "two sizes" not in name]
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        for form, alpha, counter in forms:
            path = Path(folder, f"f.{form}")
            oigsat.export(source, alpha, output=path, cardinality=counter, **question)
            formula = re.sub(rb"(?m)^[c*\\] .*\n", b"", path.read_bytes())
            found[f"{form} {alpha} {counter}"] = hashlib.sha256(formula).hexdigest()[:16]
    return found


if __name__ == "__main__":
    print(json.dumps({name: hashes(name) for name in QUESTIONS}, indent=1))
