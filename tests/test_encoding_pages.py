"""The worked examples in encodings/ are what ``export`` writes today, and the sizes are true."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

import oigsat
from oigsat.support.run import FORMATS

ROOT = Path(__file__).parents[1]
PAGES = {
    **dict.fromkeys(["coorientability", "agnostic", "acyclic"], FORMATS),
    **dict.fromkeys(["lists", "partial", "losses"], ("opb",)),
    **dict.fromkeys(["synthesis", "weighted"], ("cnf",)),
}


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_are_regenerated(page, command, monkeypatch):
    monkeypatch.chdir(ROOT)
    text = Path("encodings", f"{page}.md").read_text("utf-8")
    examples = re.findall(r"(?s)```console\n\$ oigsat ([^|\n]*)\|?([^\n]*)\n(.*?)```", text)
    formats = {arguments.split()[-1] for arguments, _, _ in examples}
    assert formats == set(PAGES[page])
    for arguments, selection, shown in examples:
        written = command(*shlex.split(arguments)).out
        selected = subprocess.check_output(selection or "cat", shell=True, input=written, text=True)
        assert selected == shown


@pytest.mark.parametrize(("n", "alpha"), [(5, 2), (7, 3), (8, 6)])
def test_the_stated_sizes_on_the_cube(n, alpha, tmp_path):
    vertices, members = 2**n, n * 2**n
    cnf = oigsat.export(f"cube:{n}", alpha, output=tmp_path / "f.cnf")
    assert cnf.variables == members + vertices * alpha * (n - alpha)
    assert cnf.constraints == members + vertices * (2 * alpha * (n - alpha) + n - 2 * alpha)
    rows = oigsat.export(f"thresholds:{n}", alpha, agnostic=True, output=tmp_path / "f.lp")
    assert (rows.variables, rows.constraints) == (members, members // 2 + vertices)
