"""A program that follows a release's manual keeps working. Any other name may change freely."""

import inspect
import json
import re
from pathlib import Path

import pytest
from surface import surface

import oigsat

ROOT = Path(__file__).parents[1]
PROMISED = json.loads((Path(__file__).parent / "data" / "surface.json").read_text())
SOLVING = {
    "solve": {"hypotheses": "ball:2,1"},
    "check": {"hypotheses": "ball:2,1", "alpha": 1},
    "hall": {"hypotheses": "ball:2,1", "n": 2},
    "regularizer": {"hypotheses": "ball:2,1"},
    "entropy": {"hypotheses": "ball:2,1"},
    "synthesize": {"hypotheses": "ball:2,1", "n": 2, "learner": "erm"},
    "search": {"points": 2, "labels": 2, "gap": "global,local", "n": 2},
}


def test_nothing_that_was_promised_is_gone():
    now = surface()
    # A parameter that was required may gain a default.
    assert set(PROMISED) - now - {re.sub(r"=.*\)$", ")", each) for each in now} == set()


def test_nothing_is_promised_that_the_manual_does_not_show():
    manual = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    code = " ".join(re.findall(r"(?s)```.*?```|`[^`\n]+`", manual))
    shown = set(re.findall(r"\w+", code))
    # The last name in each, without a default: `seed` in `Learner.predict(seed=None)`.
    names = {re.findall(r"\w+", each.partition("=")[0])[-1] for each in PROMISED}
    assert names - shown == set()


@pytest.mark.parametrize("name", SOLVING)
def test_the_engine_options_are_taken(name):
    options = {"engine": "sat", "solver": "minisat", "cardinality": "totalizer", "time_limit": 99}
    assert getattr(oigsat, name)(**SOLVING[name], **options).exit_status == 0


@pytest.mark.parametrize("name", [name for name in oigsat.__all__ if name.islower()])
def test_a_misspelt_keyword_is_refused(name):
    function = getattr(oigsat, name)
    needed = [
        p.name for p in inspect.signature(function).parameters.values() if p.default is p.empty
    ]
    given = dict.fromkeys(set(needed) - {"options"}) | SOLVING.get(name, {})
    with pytest.raises(TypeError, match="agnostik"):
        function(**given, agnostik=True)
