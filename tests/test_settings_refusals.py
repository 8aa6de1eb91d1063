"""Every command and function honours a list size, a mark and a loss, or refuses it in one line."""

import inspect
import json

import pytest

import oigsat
from oigsat import checker
from oigsat.cli.group import _COMMANDS

CLASS = "cube:2,3"
FIELDS = {"list_size": 2, "undefined": "2", "loss": "squared"}
ALL, FLOW, MARK, NONE = set(FIELDS), {"list_size", "undefined"}, {"undefined"}, set()

# A command line, and the fields that it honours. Each of those changes its answer.
COMMANDS = {
    f"solve {CLASS}": ALL,
    f"solve {CLASS} --fractional": ALL,
    f"solve {CLASS} --agnostic --engine sat": ALL,
    "solve six.words --acyclic": FLOW,
    f"solve {CLASS} --engine flow": FLOW,
    f"solve {CLASS} --require ?=0,0": MARK,
    f"solve {CLASS} --forbid ?=0,0": MARK,
    f"solve {CLASS} --enumerate 2": MARK,
    f"check {CLASS} --alpha 2": ALL,
    f"check {CLASS} --alpha 1 -n 2 --fractional --exhaustive": ALL,
    f"hall {CLASS} -n 2 --fractional": ALL,
    f"hall {CLASS} -n all --fractional": ALL,
    f"hall {CLASS} --epsilon 1/9 --fractional": ALL,
    f"hall {CLASS} -n 2 --engine flow --fractional": FLOW,
    f"regularizer {CLASS}": FLOW,
    f"regularizer {CLASS} --by-test-point": FLOW,
    f"regularizer {CLASS} --fewest-levels": MARK,
    f"entropy {CLASS}": FLOW,
    f"predict {CLASS} --at x1 --fractional --seed 0": ALL,
    f"predict {CLASS} --at x1 --learner acyclic": FLOW,
    f"predict {CLASS} --at x1 --learner entropy --seed 0": FLOW,
    f"predict {CLASS} --at x1 --train x2=0 --stored learner.json": NONE,
    f"export {CLASS} --alpha 1 -o out.opb": ALL,
    f"export {CLASS} --alpha 1 --acyclic -o out.cnf": FLOW,
    f"export {CLASS} --alpha 1 -n 2 --learner erm -o out.cnf": ALL,
    "decode formula.cnf result": NONE,
    "verify learner.json": NONE,
    f"info {CLASS}": FLOW,
    f"draw {CLASS} --fractional -o out.svg": FLOW,
    f"synthesize {CLASS} -n 2 --learner erm": ALL,
    f"synthesize {CLASS} -n 2 --learner erm --fractional": ALL,
    f"risk {CLASS} -m 1 --marginal uniform": ALL,
    "search --points 3 --labels 2 --gap erm,proper -n 2": ALL,
    "extremal --points 2 --labels 3 --maximize alpha": {"list_size"},
}
FUNCTIONS = {
    "solve": ALL,
    "check": ALL,
    "hall": ALL,
    "export": ALL,
    "learner": ALL,
    "audit": ALL,
    "risk": ALL,
    "synthesize": ALL,
    "search": ALL,
    "regularizer": FLOW,
    "entropy": FLOW,
    "draw": FLOW,
    "info": FLOW,
    "to_networkx": MARK,
    "extremal": {"list_size"},
    "export_extremal": {"list_size"},
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "six.words").write_text("00\n01\n02\n10\n20\n22\n")
    oigsat.synthesize(CLASS, 2, "erm", certificate="learner.json")
    oigsat.export(CLASS, 0, output="formula.cnf")
    (tmp_path / "result").write_text("s UNSATISFIABLE\n")
    return tmp_path


def test_no_command_is_left_out():
    assert {line.split()[0] for line in COMMANDS} == set(_COMMANDS) - {"compile", "traces"}


@pytest.mark.parametrize("line", COMMANDS)
def test_a_command_honours_or_refuses(line, command, folder):
    def answer(outcome):
        """With the formula, if one was written, but not the comments that name the setting."""
        written = [path.read_text().splitlines() for path in folder.glob("out.[co]*")]
        formulas = [[row for row in rows if row[0] not in "c*"] for rows in written]
        return formulas, {key: value for key, value in outcome.json.items() if key != "provenance"}

    plain = answer(command(*line.split(), "--json"))
    for name, value in FIELDS.items():
        flag = f"--{name.replace('_', '-')}"
        outcome = command(*line.split(), flag, value, "--json")
        if name in COMMANDS[line]:
            conventions = outcome.json["provenance"]["conventions"]
            assert conventions.get("question", conventions)[name] == value
            assert answer(outcome) != plain, flag
        else:
            assert flag in outcome.error or "engine" in outcome.error


@pytest.mark.parametrize("name", [name for name in oigsat.__all__ if name.islower()])
def test_a_function_takes_only_what_it_honours(name):
    function, taken = getattr(oigsat, name), FUNCTIONS.get(name, NONE)
    parameters = inspect.signature(function).parameters
    assert ALL & set(parameters) == taken
    needed = {p.name for p in parameters.values() if p.default is p.empty} - {"options"}
    for field in ALL - taken:
        with pytest.raises(TypeError, match=field):
            function(**dict.fromkeys(needed), **{field: FIELDS[field]})


@pytest.mark.parametrize("name", FIELDS)
def test_an_audit_refuses_a_learner_of_another_setting(name):
    with pytest.raises(oigsat.InputError, match="audit"):
        oigsat.audit(CLASS, oigsat.learner(CLASS, **{name: FIELDS[name]}))


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (f"solve {CLASS} --list-size 0", "1 or more, not 0"),
        (f"info {CLASS} --list-size -1", "1 or more"),
        (f"predict {CLASS} --at x1 --stored learner.json --list-size 0", "--list-size"),
        (f"solve {CLASS} --loss squared --list-size 2", "--list-size does not work with --loss"),
        (f"solve {CLASS} --loss squared --undefined 2", "--undefined does not work with --loss"),
        (f"solve {CLASS} --loss squared --fractional --engine sat", "--engine ilp"),
        (f"solve {CLASS} --loss cubed", "absolute, squared or a table's file"),
        (f"solve {CLASS} --loss .", "cannot read"),
        (f"solve {CLASS} --loss formula.cnf --certificate formula.cnf", "overwrite"),
        ("solve cantor:4 --loss absolute", "numbers, not '*'"),
        (f"solve {CLASS} --loss squared --labels 0,1,2,0.0000001", "too fine"),
        (f"solve {CLASS} --loss squared --labels 0,1,2,0.001 --engine ilp", "--engine sat"),
        ("solve cube:1,1001 --loss absolute", "at most 1,000 labels"),
        (f"solve {CLASS} --undefined 2 --labels 0,1,2", "--labels holds '2'"),
        ("solve cube:2,1 --undefined 0", "every cell"),
        (f"predict {CLASS} --undefined 2 --train x1=2 --at x2", "undefined"),
        (f"predict {CLASS} --undefined 2 --agnostic --train x1=2 --at x2", "undefined"),
        ("predict partial.words --undefined * --train x1=0 --at x2", "defined"),
        ("draw partial.words --undefined * -o out.svg", "nothing to draw"),
        (f"synthesize {CLASS} -n 2 --learner local --fractional", "--learner local"),
        (f"synthesize {CLASS} -n 2 --learner erm --fractional --explain", "--explain"),
        (f"synthesize {CLASS} -n 2 --learner erm --fractional --size-based", "--size-based"),
        (f"synthesize {CLASS} -n 2 --learner erm --fractional --proof p", "--proof clashes"),
        (f"synthesize {CLASS} -n 2 --learner erm --fractional --engine flow", "--engine ilp"),
    ],
)
def test_bad_options(arguments, complaint, command, folder):
    (folder / "partial.words").write_text("0*\n*1\n")
    assert complaint in command(*arguments.split()).error


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        (",0,1\n0,0,-1\n1,1,0\n", "predicting '0' for '1' cannot be negative"),
        (",0,1\n0,0,1\n1,1,1/2\n", "diagonal must be 0"),
        (",0,2\n0,0,1\n2,1,0\n", "lacks a label"),
        (",0,1\n0,0,1\n", "lacks a label"),
        (",0,1\n0,0,nan\n1,1,0\n", "takes a number"),
        (",0,1,1.0\n0,0,1,1\n1,1,0,0\n", "given twice"),
        (",0,1\n0,0\n1,1,0\n", "row 2 has 2 cells"),
        ("", "rows of one length"),
        ("\udcff", "UTF-8"),
    ],
)
def test_bad_tables(table, complaint, command, folder):
    (folder / "loss.csv").write_text(table, errors="surrogateescape")
    assert complaint in command("solve", "cube:2", "--loss", "loss.csv").error


def test_a_table_has_a_row_for_each_prediction(command, folder):
    (folder / "loss.csv").write_text(
        "\ufeffp\\y, 1.0, 0, maybe\n0,5,0,9\n1,0,5,9\nmaybe,.5,.25,0\n"
    )
    line = "solve", "cube:1", "--loss", "loss.csv", "--json"
    assert "'maybe', which the class lacks" in command(*line).error
    assert command(*line, "--labels", "0,1").json["alpha"] == "5"
    outcome = command("solve", "cube:1", "--loss", "loss.csv", "--labels", "0,1,maybe", "--json")
    assert outcome.json["alpha"] == "1/2" and "warning" not in outcome.err


@pytest.mark.parametrize("mark", ["*", "NA", "?"])
def test_a_likely_mark_is_pointed_out(mark, command, folder):
    (folder / "class.csv").write_text(f"a,b\n0,0\n0,{mark}\n1,0\n")
    assert "--undefined" in command("solve", "class.csv").err
    assert "warning" not in command("solve", "class.csv", "--undefined", mark).err
    assert "missing value" in command("solve", "class.csv", "--undefined", "-").error
    assert "warning" not in command("solve", "cantor:4", "--sample", "x1").err


def one_point(labels, **statement):
    question = {"kind": "sample", "sample": [0], "agnostic": False, "acyclic": False}
    return {
        "format": "oigsat certificate",
        "version": 2,
        "class": {"points": ["x1"], "labels": labels, "rows": [[0], [1]]},
        "statements": [statement | {"question": question | statement["question"]}],
    }


def test_a_proof_about_another_mark_is_refused(tmp_path, command):
    """The graph has one vertex, but two if the mark 1.0 is read as 1."""
    proof = {"alpha": "0", "encoder": 1, "cardinality": "seqcounter", "drat": "-2 0\n0\n"}
    document = one_point(
        ["0", "1.0"],
        question={"fractional": False, "undefined": "1.0"},
        claim="fails",
        alpha="0",
        lower={"type": "proof", **proof},
    )
    (tmp_path / "c.json").write_text(json.dumps(document))
    outcome = command("verify", tmp_path / "c.json")
    assert outcome.status != 0 and "canonical" in outcome.out + outcome.err


def test_a_bound_too_long_to_print_is_still_checked():
    unit, tiny = 10**3999, f"1/{10**3999 + 1}"
    loss = {"0": {"0": "0", "1": tiny}, "1": {"0": tiny, "1": "0"}}
    upper = {"type": "distributions", "denominator": unit, "shares": [1, unit - 1]}
    statement = {"question": {"fractional": True, "loss": loss}, "claim": "holds", "upper": upper}
    assert "at most 1" in checker.check(one_point(["0", "1"], alpha="1", **statement))[1]
    with pytest.raises(checker.Invalid, match="very long"):
        checker.check(one_point(["0", "1"], alpha="0", **statement))


@pytest.mark.filterwarnings("error")
def test_a_large_loss_overflows_nothing():
    loss = {0: {0: 0, 2: 2**30 - 1}, 2: {0: 1, 2: 0}}
    assert oigsat.solve([[0, 0], [2, 0], [0, 2]], loss=loss).alpha == 2
