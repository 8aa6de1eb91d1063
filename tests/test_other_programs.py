"""What Glucose, MiniSat and PicoSAT write, and what TeX reads."""

from pathlib import Path

import pytest

import oigsat
from oigsat.errors import InputError
from oigsat.support.latex import for_latex
from oigsat.support.table import Table

DATA = Path(__file__).parent / "data"
VALUES = (DATA / "printed/glucose.result").read_text()
MINISAT = (DATA / "printed/minisat-stdout.txt").read_text()
PICOSAT = (DATA / "proofs/picosat.rup").read_bytes()
STEPS = PICOSAT.partition(b"\n")[2]


@pytest.fixture(autouse=True)
def formulas(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    oigsat.export("cube:4", 2, output="yes.cnf")
    oigsat.export("cube:4", 1, output="no.cnf")


@pytest.mark.parametrize(
    ("formula", "printed", "claim", "status"),
    [
        ("yes.cnf", VALUES, "satisfiable", "holds"),
        ("yes.cnf", f"c Glucose\ns SATISFIABLE\n{VALUES}", "satisfiable", "holds"),
        ("no.cnf", MINISAT, "unsatisfiable", "fails"),
        ("no.cnf", MINISAT.replace("UNSATISFIABLE", "INDETERMINATE"), "unknown", "unknown"),
        ("yes.cnf", MINISAT.replace("UNSAT", "SAT"), "satisfiable", "unknown"),
        ("yes.cnf", MINISAT.replace("UNSAT", "SAT") + f"SAT\n{VALUES}", "satisfiable", "holds"),
    ],
    ids=range(6),
)
def test_the_output_of_minisats_family(formula, printed, claim, status):
    Path("out").write_text(printed)
    decoded = oigsat.decode(formula, "out")
    assert (decoded.claim, decoded.status) == (claim, status)


@pytest.mark.parametrize(
    ("printed", "cause"), [(VALUES[:98], "cut short"), (MINISAT + "SATISFIABLE", "disagree")]
)
def test_damaged_output_is_refused(printed, cause):
    Path("out").write_text(printed)
    with pytest.raises(InputError, match=cause):
        oigsat.decode("yes.cnf", "out")


PROOFS = {
    "PicoSAT": PICOSAT,
    "Glucose": b"o proof DRUP\n" + STEPS,
    "on Windows": (b"\xef\xbb\xbfo proof DRUP\n" + STEPS).replace(b"\n", b"\r\n"),
    "on standard output": b"c\nc Glucose\no proof DRUP\n" + STEPS + b"c 1 s\ns UNSATISFIABLE\n",
}


@pytest.mark.parametrize("name", PROOFS)
def test_a_valid_proof_is_verified(name):
    Path("p").write_bytes(PROOFS[name])
    assert oigsat.verify("no.cnf", proof="p").status == "verified"
    assert oigsat.verify("yes.cnf", proof="p").status == "invalid"


@pytest.mark.parametrize(
    ("content", "cause"),
    [("1 1 2 0 0\n2 3 4 0 0\n161 0 1 2 0\n", "TraceCheck"), ("(assume a0 p)\n", "neither DRAT")],
)
def test_a_proof_in_another_format_is_not_called_invalid(command, content, cause):
    Path("p").write_text(content)
    assert cause in command("verify", "no.cnf", "--proof", "p").error


@pytest.mark.parametrize(
    ("text", "spelt"),
    [
        ("x₁²", r"x\textsubscript{1}\textsuperscript{2}"),
        ("≠∉", r"\ensuremath{\neq}\ensuremath{\notin}"),
        ("y\N{COMBINING CIRCUMFLEX ACCENT}x\N{COMBINING MACRON}", r"\^{y}\={x}"),
        ("h₋ᵢ", r"h\textsubscript{$-$}\textsubscript{i}"),
        ("Йß", "Йß"),
    ],
)
def test_what_latex_can_spell(text, spelt):
    assert for_latex(text) == spelt


def test_the_rest_names_its_engine(caplog):
    assert Table(("x₁ ≠ ß",), ()).to_latex().startswith(r"\begin") and not caplog.text
    oigsat.draw([["да", "да"], ["да", "нет"]], "g.tex")
    for source in (Table(("да",), ()).to_latex(), Path("g.tex").read_text("utf-8")):
        assert source.startswith("% pdflatex cannot set а") and "lualatex" in source
    assert "lualatex" in caplog.text
