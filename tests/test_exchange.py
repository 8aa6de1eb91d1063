"""``export`` and ``decode``, with five outside solvers and with answers that are wrong."""

import bz2
import gzip
import io
import json
import lzma
import re
import sys
from contextlib import suppress
from pathlib import Path

import brute
import pulp
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from outside_tools import run_tool

import oigsat
from oigsat.questions.sample.encoding import ENCODERS
from oigsat.support.run import FORMATS

FIGURE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
READERS = [
    ("cadical", "cnf"),
    ("minisat", "cnf"),
    ("clasp", "opb"),
    ("cbc", "lp"),
    ("cbc", "mps"),
    ("glpsol", "lp"),
    ("glpsol", "mps"),
]
AWKWARD = ["a b", "é\n\\*/", "x" * 900, "End", "-1", "+1x"]
# Each question with its least α, from the closed forms and the definitions.
QUESTIONS = {
    "cube": ("cube:4", {}, 2),
    "three labels": ("cube:3,3", {}, 2),
    "long rows": ("ball:14,1", {}, 1),
    "acyclic": ("hexagon", {"acyclic": True}, 2),
    "agnostic": ([[0, 0, 0, 0, 0], [1, 1, 1, 1, 1]], {"agnostic": True}, 1),
    "both": (
        [[0, 0, 0], [1, 1, 1]],
        {"agnostic": True, "acyclic": True},
        2,
    ),
    "awkward labels": ([[label, "0"] for label in AWKWARD], {}, 1),
}


@pytest.fixture
def write(tmp_path):
    def exported(source, alpha, name="f.cnf", **options):
        oigsat.export(source, alpha, output=tmp_path / name, **options)
        return tmp_path / name

    return exported


@pytest.fixture
def answer(tmp_path):
    def written(text):
        (tmp_path / "answer").write_text(text)
        return tmp_path / "answer"

    return written


def outside_status(tool, formula):
    """What the tool says, after ``decode`` has confirmed it."""
    result = run_tool(tool, formula)
    certificate = formula.with_name("certificate.json")
    decoded = oigsat.decode(formula, result, certificate=certificate)
    assert decoded.finding == "confirmed"
    wording = {"holds": "is at most", "fails": "is more than"}[decoded.status]
    assert f"{wording} {decoded.alpha}" in oigsat.verify(certificate).claims[1]
    return decoded.status


def test_the_listed_acyclic_agnostic_optimum_is_that_of_the_definition():
    rows, _, least = QUESTIONS["both"]
    assert brute.acyclic_optimum(*brute.graph(rows, labels=2)) == least


@pytest.mark.parametrize(("tool", "form"), READERS)
@pytest.mark.parametrize("name", QUESTIONS)
def test_outside_solvers_agree_on_both_sides_of_the_optimum(name, tool, form, write):
    source, options, least = QUESTIONS[name]
    assert outside_status(tool, write(source, least, f"yes.{form}", **options)) == "holds"
    assert outside_status(tool, write(source, least - 1, f"no.{form}", **options)) == "fails"


@pytest.mark.parametrize(("tool", "form"), READERS)
def test_trivial_questions_are_valid_files(tool, form, write):
    assert outside_status(tool, write([[0, 0], [1, 1]], 0, f"empty.{form}")) == "holds"
    assert outside_status(tool, write(FIGURE, 10**30, f"loose.{form}")) == "holds"
    result = run_tool(tool, write([[0, 0], [1, 1]], 2, f"false.{form}", forbid="?=0,0"))
    assert re.search("UNSAT|Infeasible|INTEGER EMPTY", result.read_text())


@pytest.mark.parametrize("form", ["lp", "mps"])
@pytest.mark.parametrize("name", [*QUESTIONS, "no edges"])
def test_outside_solvers_minimize(name, form, write, tmp_path):
    source, options, least = QUESTIONS.get(name, ([[0, 0], [1, 1]], {}, 0))
    formula = write(source, None, f"least.{form}", **options)
    plain = tmp_path / "plain"
    for result in (run_tool("glpsol", formula, "-w", plain), plain):
        decoded = oigsat.decode(formula, result)
        assert (decoded.alpha, decoded.claim, decoded.finding) == (least, "optimal", "confirmed")
    decoded = oigsat.decode(formula, run_tool("cbc", formula), certificate=tmp_path / "c")
    assert (decoded.alpha, decoded.claim, decoded.finding) == (least, "optimal", "confirmed")
    assert f"is exactly {least}" in oigsat.verify(tmp_path / "c").claims[1]


def test_pulp_reads_the_mps(write):
    formula = write("hexagon", None, "f.mps", acyclic=True)
    variables, problem = pulp.LpProblem.fromMPS(str(formula))
    assert (len(variables), problem.numConstraints()) == (12 + 6 + 6 + 1, 6 + 6 + 12 + 12)


@pytest.mark.parametrize("form", FORMATS)
def test_every_way_out_gives_the_same_bytes(form, write, command, tmp_path):
    plain = write("ball:4,2", 1, f"f.{form}").read_bytes()
    assert plain.isascii()
    printed = command("export", "ball:4,2", "--alpha", 1, "--format", form).out
    assert printed.encode() == plain
    for suffix, codec in (("gz", gzip), ("bz2", bz2), ("xz", lzma)):
        packed = write("ball:4,2", 1, f"f.{form}.{suffix}")
        assert codec.decompress(packed.read_bytes()) == plain
        assert write("ball:4,2", 1, f"g.{form}.{suffix}").read_bytes() == packed.read_bytes()
        (tmp_path / "silent").touch()
        assert oigsat.decode(packed, tmp_path / "silent").alpha == 1
    assert (tmp_path / f"f.{form}.gz").read_bytes()[4:8] == bytes(4)


def test_the_order_of_rows_and_side_constraints_does_not_reach_the_file(write):
    rules = ["?=1,0,0", "0,?=0,0"]
    first = write(FIGURE, 1, require=rules).read_bytes()
    assert write(FIGURE[::-1], 1, require=rules[::-1] * 2).read_bytes() == first


def test_the_command_reports_the_sizes_in_the_header(command, tmp_path):
    path = tmp_path / "f.cnf"
    told = command("export", "cube:5", "--alpha", 2, "-o", path, "--json").json
    assert f"\np cnf {told['variables']} {told['constraints']}\n" in path.read_text()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["-o", "f.cnf"], "needs --alpha"),
        (["--alpha", "1/2"], "whole number"),
        (["--alpha", "-1"], "negative"),
        (["--alpha", "1", "-o", "f.txt"], "--format"),
        (["--alpha", "1", "-o", "f.lp", "--format", "cnf"], "clashes"),
        (["--alpha", "1", "-o", "f.lp", "--cardinality", "totalizer"], "is for CNF"),
        (["--alpha", "1", "-o", "absent/f.cnf"], "does not exist"),
        (["--alpha", "1", "--opb-2024"], "is for OPB"),
        (["--alpha", "1", "--json"], "needs -o"),
        (["--alpha", "1", "--max-formula-size", "40"], "too large"),
        (["--alpha", "1", "--max-formula-size", "40", "-o", "old.cnf"], "too large"),
    ],
)
def test_export_refuses_and_destroys_nothing(arguments, complaint, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.cnf").write_text("precious")
    assert complaint in command("export", "cube:3", *arguments).error
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


@pytest.mark.parametrize(
    ("form", "text"),
    [
        ("cnf", "c hello\ns SATISFIABLE\nv 1 -2\nc between\nv 3 -4\nv 0\n"),
        ("cnf", "s SATISFIABLE\r\nv 1 -2 3 -4 0\r\n"),
        ("cnf", "SAT\n1 -2 3 -4 0\n"),
        ("opb", "v x1 -x2\nv x3 -x4\ns SATISFIABLE\n"),
        ("opb", "o 0\ns OPTIMUM FOUND\nv x1 -x2 x3 -x4\n"),
        ("lp", "Optimal - objective value 0.00\n 0 x1 1 0\n 2 x3 0.9999999 0\n"),
        ("mps", "Stopped on time - objective value 0\n 0 r2 1 0\n 0 x1 1 0\n** 2 x3 1 0\n"),
    ],
)
def test_each_style_of_answer_is_read(form, text, write, answer, command):
    outcome = command("decode", write(FIGURE, 1, f"f.{form}"), answer(text), "--json")
    assert (outcome.status, outcome.json["status"], outcome.json["upper"]) == (0, "holds", "1")


def test_the_answer_may_be_piped(write, command, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"s UNSATISFIABLE\n")))
    assert command("decode", write(FIGURE, 0), "-").status == 1


@pytest.mark.parametrize(
    ("form", "text", "complaint"),
    [
        ("cnf", "s SATISFIABLE\nv -1 2 -3 4 0\n", "clause false"),
        ("cnf", "s SATISFIABLE\nv 1 -2 3 -4\n", "cut short"),
        ("cnf", "s SATISFIABLE\nv 1 -2 3 0\n", "variable 4 has no value"),
        ("cnf", "SAT\n1 -2 3 0\n", "variable 4 has no value"),
        ("cnf", "SAT\n", "cut short"),
        ("cnf", "s SATISFIABLE\nv 1 -2 3 -4 5 0\n", "another formula"),
        ("cnf", "s SATISFIABLE\nv 1 -1 -2 3 -4 0\n", "both true and false"),
        ("cnf", "s SATISFIABLE\nv 1 -2 3 -4 0\nv 1 -2 3 -4 0\n", "more than one"),
        ("cnf", "s SATISFIABLE\nv 1 two 3 -4 0\n", "'two' is not a literal"),
        ("cnf", "s SATISFIABLE\ns UNSATISFIABLE\n", "disagree"),
        ("cnf", "Infeasible - objective value 0\n", "not what a solver of CNF"),
        ("opb", "s SATISFIABLE\nv x1 -x2 x3\n", "cut short"),
        ("opb", "s SATISFIABLE\nv -x1 x2 -x3 x4\n", "at-most"),
        ("lp", "s UNSATISFIABLE\n", "not what a solver of LP"),
        ("lp", "Optimal - objective value 0\n 0 x1 1 0\n", "exactly-one"),
        ("lp", "Optimal - objective value 0\n 0 x1 0.5 0\n 1 x2 0.5 0\n", "not 0 or 1"),
        ("lp", "Optimal - objective value 0\n 0 x1 1 0\n 2 x3 1 0\n 8 x9 0 0\n", "another"),
        ("lp", "Optimal - objective value 0\n 0 x1 1 0\n 2 x3", "not a column's value"),
    ],
)
def test_a_bad_answer_is_refused(form, text, complaint, write, answer, command, tmp_path):
    formula = write(FIGURE, 1, f"f.{form}")
    assert (
        complaint in command("decode", formula, answer(text), "--certificate", tmp_path / "c").error
    )
    assert not (tmp_path / "c").exists()


def test_a_cycle_is_refused_where_levels_would_have_hidden_it(write, answer):
    formula = write("hexagon", 1, "f.lp", acyclic=True)
    cyclic = run_tool("cbc", write("hexagon", 1, "g.lp"))
    with pytest.raises(oigsat.InputError, match="refused"):
        oigsat.decode(formula, cyclic)


def test_minisat_may_omit_variables_that_are_in_no_clause(answer, tmp_path, monkeypatch):
    def with_spare_variables(*arguments, real=ENCODERS[1]):
        model = real(*arguments)
        model.add_variables("spare", 2, str)
        return model

    monkeypatch.setitem(ENCODERS, 1, with_spare_variables)
    assert oigsat.export(FIGURE, 1, output=tmp_path / "f.cnf").variables == 6
    result = run_tool("minisat", tmp_path / "f.cnf")
    assert len(result.read_text().split()) == len(["SAT", 1, 2, 3, 4, 0])
    assert oigsat.decode(tmp_path / "f.cnf", result).status == "holds"


@pytest.mark.parametrize(
    ("form", "text"),
    [
        ("cnf", ""),
        ("cnf", "c UNKNOWN\n"),
        ("cnf", "s INDETERMINATE\n"),
        ("cnf", "INDET\n"),
        ("opb", "v x1 -x2 x3 -x4\n"),
        ("lp", "Stopped on time (no integer solution - continuous used) - objective value 0\n"),
    ],
)
def test_no_status_is_unknown(form, text, write, answer, command):
    outcome = command("decode", write(FIGURE, 0, f"f.{form}"), answer(text), "--json")
    assert (outcome.status, outcome.json["status"]) == (3, "unknown")


# What HiGHS 1.16, SCIP 10.1 and PySCIPOpt 6.3 wrote for FIGURE at α = 1, at 0, and minimized.
SOLUTIONS = sorted((Path(__file__).parent / "data/solutions").iterdir())


@pytest.mark.parametrize("result", SOLUTIONS, ids=lambda path: path.name)
def test_solutions_of_highs_and_scip_are_read(result, write, answer):
    alpha, *expected = {
        "yes": (1, "holds", "satisfiable", "confirmed"),
        "no": (0, "fails", "unsatisfiable", "confirmed"),
        "least": (None, "holds", "optimal", "confirmed"),
        "time": (None, "unknown", "unknown", "unconfirmed"),
    }[result.stem]
    formula, text = write(FIGURE, alpha, "f.lp"), result.read_text()
    decoded = oigsat.decode(formula, result)
    assert [decoded.status, decoded.claim, decoded.finding] == expected
    for length in range(0, len(text), 7):
        with suppress(oigsat.InputError):
            status = oigsat.decode(formula, answer(text[:length])).status
            assert status in ("unknown", decoded.status)
    if result.stem == "yes":
        with pytest.raises(oigsat.InputError, match="at-most"):
            oigsat.decode(write(FIGURE, 0, "f.lp"), result)


@pytest.mark.parametrize(
    "layout",
    [
        "Stopped on time - objective value 1\n 0 x1 {} 0\n 1 x2 {} 0\n 2 x3 1 0\n",
        "Stopped on iterations - objective value 1\n 0 x1 {} 0\n 1 x2 {} 0\n 2 x3 1 0\n",
        "solution status: time limit reached\nobjective value: 1\nx1 {}\nx2 {}\nx3 1\n",
        "Model status\nTime limit reached\n\n# Primal solution values\nFeasible\n"
        "Objective 1\n# Columns 3\nx1 {}\nx2 {}\nx3 1\n# Rows 0\n",
        "c Problem:\nc Status: INTEGER NON-OPTIMAL\ns mip 5 4 f 1\nj 1 {}\nj 2 {}\nj 3 1\n",
    ],
)
def test_a_solver_that_stopped_has_a_solution_or_no_answer(layout, write, answer, command):
    formula = write(FIGURE, 1, "f.lp")
    for values, expected in (((1, 0), "holds"), ((0.5, 0.5), "unknown"), ((1, 1), "unknown")):
        outcome = command("decode", formula, answer(layout.format(*values)), "--json")
        assert outcome.json["status"] == expected


def test_a_relaxation_from_glpk_is_no_answer(write):
    formula = write("cube:3", None, "f.lp")
    assert oigsat.decode(formula, run_tool("glpsol", formula, "--nomip")).claim == "unknown"


@pytest.mark.parametrize(
    ("tool", "form", "quiet"), [("cadical", "cnf", "-n"), ("clasp", "opb", "-q")]
)
def test_a_yes_without_values_is_unconfirmed(tool, form, quiet, write, command):
    formula = write(FIGURE, 1, f"f.{form}")
    outcome = command("decode", formula, run_tool(tool, formula, quiet), "--json")
    said = outcome.status, outcome.json["claim"], outcome.json["finding"]
    assert said == (3, "satisfiable", "unconfirmed")
    assert "no values" in outcome.err and "cut short" not in outcome.err


@pytest.mark.parametrize("name", QUESTIONS)
def test_the_opb_header_of_2024_describes_the_rows(name, write):
    source, options, least = QUESTIONS[name]
    plain = write(source, least, "plain.opb", **options)
    formula = write(source, least, "f.opb", opb_2024=True, **options)
    head, *lines = formula.read_text().splitlines()
    rows = [line for line in lines if line[0] != "*"]
    largest = max(sum(map(int, re.findall(r"(?<![x\d])\d+", row))) for row in rows)
    more = f" #equal= {sum(' = ' in row for row in rows)} intsize= {len(f'{largest:b}')}"
    assert [head.removesuffix(more), *lines] == plain.read_text().splitlines()
    assert oigsat.decode(formula, run_tool("clasp", plain)).status == "holds"


def test_a_size_error_does_not_pass_a_running_count_for_the_total(command):
    arguments = ("synthesize", "cube:4", "-n", 2, "--learner", "local", "--max-graph-size", 400)
    assert "too large: at least " in command(*arguments).error


def test_a_bare_no_is_confirmed_contradicted_or_left_open(write, answer, command, tmp_path):
    def judged(formula, *more):
        outcome = command("decode", formula, answer("s UNSATISFIABLE\n"), "--json", *more)
        return outcome.status, outcome.json["status"], outcome.json["finding"]

    assert judged(write("cube:7", 3)) == (1, "fails", "confirmed")
    assert judged(write("cube:7", 4)) == (0, "holds", "contradicted")
    assert judged(write(FIGURE, 1, require="?=1,0,0")) == (3, "unknown", "unconfirmed")
    rules = ["?=1,0,0", "0,?=1,0"]
    assert judged(write(FIGURE, 1, require=rules)) == (3, "unknown", "unconfirmed")
    oigsat.check(FIGURE, 1, require=rules, proof=tmp_path / "p")
    assert judged(tmp_path / "f.cnf", "--proof", tmp_path / "p") == (1, "fails", "confirmed")
    foreign = ("decode", write(FIGURE, 1), answer("UNSAT\n"), "--proof", tmp_path / "p")
    assert "does not follow" in command(*foreign).error


def test_a_false_optimum_is_contradicted(write, answer):
    formula = write(FIGURE, None, "f.lp")
    worse = "Optimal - objective value 2\n 1 x2 1 0\n 3 x4 1 0\n 4 x5 2 0\n"
    decoded = oigsat.decode(formula, answer(worse))
    assert (decoded.alpha, decoded.upper, decoded.finding) == (2, 1, "contradicted")
    infeasible = oigsat.decode(formula, answer("Infeasible - objective value 0\n"))
    assert (infeasible.status, infeasible.finding) == ("holds", "contradicted")


@pytest.mark.parametrize("form", FORMATS)
def test_an_edited_formula_is_refused_but_comments_are_free(form, write, answer):
    formula = write("cube:3", 1, f"f.{form}")
    original, silent = formula.read_text(), answer("")
    lines = original.splitlines(keepends=True)
    mark = lines[1][0]
    for edited in (
        "".join(lines[:-2]),
        "".join([*lines[:-2], lines[-1]]),
        original + lines[-1],
        original.replace('"alpha":"1"', '"alpha":"2"'),
        original.replace("[0,0,1],", ""),
        original.replace('"encoder":1', '"encoder":2'),
        original.replace('"sample":[0,1,2]', '"sample":[0,1,7]'),
        "".join(line for line in lines if "oigsat-json" not in line),
    ):
        assert edited != original
        formula.write_text(edited)
        with pytest.raises(oigsat.InputError, match=r"refused|upgrade"):
            oigsat.decode(formula, silent)
    formula.write_text("".join([lines[0], f"{mark} my note\n", *lines[1:]]), newline="\r\n")
    assert oigsat.decode(formula, silent).status == "unknown"


@pytest.mark.parametrize("form", FORMATS)
def test_files_as_editors_save_them(form, write, answer, command):
    formula, result = write(FIGURE, 1, f"f.{form}"), answer(_GOOD[form].decode())
    expected = command("decode", formula, result).out
    for path in (formula, result):
        text = path.read_text()
        for saved in (
            text.rstrip(),
            "\ufeff" + text,
            "\n" + text,
            *(text.replace("\n", end) for end in ("\r\n", "\r", " \t\n", "\n\n")),
        ):
            path.write_bytes(saved.encode())
            assert command("decode", formula, result).out == expected
        path.write_text(text, "utf-16")
        assert "UTF-16" in command("decode", formula, result).error
        path.write_text(text)


def test_damaged_or_oversized_archives_are_refused(write, answer, command):
    formula = write("cube:6", 3, "f.cnf.gz")
    size = formula.stat().st_size
    assert "too large" in command("decode", formula, answer(""), "--max-file-size", size).error
    formula.write_bytes(formula.read_bytes()[:-20])
    assert "cannot decompress" in command("decode", formula, answer("")).error


@pytest.fixture(scope="module")
def fuzzed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzzed")
    for form in FORMATS:
        for alpha in (0, 1):
            oigsat.export(FIGURE, alpha, output=folder / f"{alpha}.{form}")
    return folder


_GOOD = {
    "cnf": b"s SATISFIABLE\nv 1 -2 3 -4 0\n",
    "opb": b"s SATISFIABLE\nv x1 -x2 x3 -x4\n",
    "lp": b"Optimal - objective value 0\n 0 x1 1 0\n 2 x3 1 0\n",
    "mps": b"Integer infeasible - objective value 0\n",
}
_WORDS = [
    b"s ",
    b"\nv ",
    b"UN",
    b"SAT\n",
    b"-",
    b"x",
    b" 0",
    b"1e99",
    b"nan",
    b"9" * 30,
    b"",
    b"\n",
]
_INSERTS = (
    st.sampled_from(_WORDS) | st.binary(max_size=3) | st.from_regex(rb"[0-9]", fullmatch=True)
)
_EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 3), _INSERTS), max_size=3)


def mutated(content, edits):
    for where, removed, inserted in edits:
        at = int(where * len(content))
        content = content[:at] + inserted + content[at + removed :]
    return content


@settings(max_examples=300)
@given(st.sampled_from(FORMATS), st.integers(0, 1), st.sampled_from(list(_GOOD.values())), _EDITS)
def test_no_answer_makes_decode_wrong_or_crash(fuzzed, form, alpha, other, edits):
    for base in (_GOOD[form], other):
        (fuzzed / "answer").write_bytes(mutated(base, edits))
        with suppress(oigsat.InputError):
            status = oigsat.decode(fuzzed / f"{alpha}.{form}", fuzzed / "answer").status
            assert status in ("unknown", "holds" if alpha else "fails")


@settings(max_examples=200)
@given(st.sampled_from(FORMATS), _EDITS)
def test_no_damage_to_a_formula_makes_decode_wrong_or_crash(fuzzed, form, edits):
    (fuzzed / "damaged").write_bytes(mutated((fuzzed / f"0.{form}").read_bytes(), edits))
    (fuzzed / "answer").write_bytes(_GOOD[form])
    with suppress(oigsat.InputError):
        assert oigsat.decode(fuzzed / "damaged", fuzzed / "answer").status == "fails"


_JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 9)
    | st.sampled_from(["", "1", "1/2", "lp", "hall"]),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=5,
)


@settings(max_examples=200)
@given(st.data(), _JSON)
def test_no_description_makes_decode_crash(fuzzed, data, value):
    lines = (fuzzed / "0.cnf").read_text().splitlines()
    described = json.loads("".join(line.split()[2] for line in lines if "oigsat-json" in line))
    part = data.draw(st.sampled_from([described, described["question"], described["class"]]))
    part[data.draw(st.sampled_from([*part, "require"]))] = value
    packed = json.dumps(described, separators=(",", ":")).replace(" ", r"\u0020")
    rest = [line for line in lines if "oigsat-json" not in line]
    (fuzzed / "damaged").write_text("\n".join([f"c oigsat-json {packed}", *rest, ""]))
    (fuzzed / "answer").write_text("UNSAT\n")
    with suppress(oigsat.InputError):
        assert oigsat.decode(fuzzed / "damaged", fuzzed / "answer").status == "fails"


@pytest.mark.parametrize(("tool", "form"), READERS)
@pytest.mark.parametrize(
    ("source", "options", "alpha", "too_little"),
    [
        ("cube:3,3", {"list_size": 2}, 1, 0),
        ("cube:2,3", {"list_size": 2, "acyclic": True}, 2, 1),
        ("cube:3,3", {"undefined": 1, "agnostic": True}, 2, 1),
        ([["0", "0"], ["0.5", "0"], ["0", "1.5"]], {"loss": "squared"}, 1, "0.7"),
    ],
)
def test_other_settings_go_out_and_come_back(tool, form, source, options, alpha, too_little, write):
    assert outside_status(tool, write(source, alpha, f"f.{form}", **options)) == "holds"
    assert outside_status(tool, write(source, too_little, f"f.{form}", **options)) == "fails"


def test_a_minimized_loss_counts_in_steps(write):
    formula = write([["0"], ["0.5"], ["1"]], None, "f.lp", loss="squared")
    assert "times 1/4" in formula.read_text()
    decoded = oigsat.decode(formula, run_tool("cbc", formula))
    assert (str(decoded.alpha), decoded.claim) == ("1/4", "optimal")
