"""Certificates and exports of questions about every class, and instances/extremal/."""

import hashlib
import json
import re
from pathlib import Path

import pytest
from brute_extremal import labellings, measured
from outside_tools import run_tool

import oigsat
from oigsat import checker
from oigsat.engine.formula_file import FormulaFile
from oigsat.exchange.reading import read_exported
from oigsat.questions.extremal.conditions import Classes
from oigsat.questions.extremal.constraints import Style
from oigsat.questions.extremal.first_encoder import FirstExistence
from oigsat.questions.extremal.question import Example, Existence
from oigsat.support.deadline import OutOfTime

ROOT = Path(__file__).parents[1]
INSTANCES = ROOT / "instances/extremal"
FORMULAS = json.loads((ROOT / "tests/data/extremal.json").read_text())


def certified(folder, **question):
    oigsat.extremal(**question, certificate=folder / "c.json")
    return (folder / "c.json").read_text()


@pytest.fixture(scope="module")
def densest(tmp_path_factory):
    question = {"points": 2, "labels": 4, "where": "natarajan<=1", "maximize": "alpha"}
    return certified(tmp_path_factory.mktemp("densest"), **question)


@pytest.mark.parametrize("shape", [(3, 2, 1), (2, 3, 1), (2, 4, 2), (2, 4, 1)], ids=str)
def test_the_lone_checker_measures_as_brute_force_does(shape):
    for mask, values in list(measured(*shape).items())[:: 1 + 4 * (shape[1] == 4)]:
        where = [f"{name}={value}" for name, value in values.items()]
        rows = [v for v in range(len(labellings(*shape[:2]))) if mask >> v & 1]
        member = Classes.of(*shape, where).member(rows)
        statement = Example(member).to_json()
        certificate = {"format": checker.FORMAT, "version": 2, "statements": [statement]}
        certificate["class"] = member.hypotheses.to_json()
        assert checker.check(certificate)[1].endswith(" and ".join(where))
        for wrong in (text.replace("=", sign) for text in where for sign in "<>"):
            statement["question"]["where"] = [*where, wrong]
            with pytest.raises(checker.Invalid, match="the class has"):
                checker.check(certificate)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("alpha=10/9", "alpha=9/8", "has alpha=10/9"),
        ("alpha>10/9", "alpha>1", "DRAT proof fails"),
        ('"natarajan<=1","alpha>', '"natarajan<=2","alpha>', "DRAT proof fails"),
        ('"natarajan<=1","alpha=', '"vc<=1","alpha=', "not defined"),
        ('"natarajan<=1","alpha=', '"girth<=1","alpha=', "no known form"),
        ('"labels":4', '"labels":5', "other numbers"),
        ('"kind":"extremal"', '"kind":"sample"', "another kind"),
        ('"cube":""', '"cube":"1"', "a cube is missing"),
        ('"cuts":[]', '"cuts":[[0]]', "not too dense"),
        ('"cuts":[]', '"cuts":[[16]]', "a cut must hold"),
        ('"alpha":"0"', '"alpha":"1"', "another formula"),
        ('"claim":"none"', '"claim":"found"', "lacks"),
    ],
)
def test_an_altered_certificate_is_invalid(densest, old, new, reason):
    assert old in densest
    assert reason in oigsat.verify(json.loads(densest.replace(old, new))).reason


def test_a_witness_that_is_not_densest_settles_nothing(densest):
    certificate = json.loads(densest)
    certificate["statements"][0]["lower"]["vertices"] = [0]
    assert "does not settle" in oigsat.verify(certificate).reason


def test_cubes_may_not_overlap(densest):
    certificate = json.loads(densest)
    (proof,) = certificate["statements"][1]["proofs"]
    for cubes, valid in ((["0", "10", "11"], True), (["0", "00", "01"], False), ([], False)):
        certificate["statements"][1]["proofs"] = [proof | {"cube": cube} for cube in cubes]
        assert oigsat.verify(certificate).valid == valid


def test_the_lone_checker_leaves_a_refutation_undecided(densest):
    with pytest.raises(checker.NeedsProofChecker):
        checker.check(json.loads(densest))


def test_cuts_are_stored_and_measured_again(tmp_path, monkeypatch):
    for module in ("encoding", "implied"):
        monkeypatch.setattr(f"oigsat.questions.extremal.{module}.contradiction", lambda *_: ())
    # Only a part of such a class is too dense, so counting on the whole class misses it.
    text = certified(tmp_path, points=4, labels=2, where=["alpha<1", "size>4", "acyclic=2"])
    assert json.loads(text)["statements"][0]["proofs"][0]["cuts"]
    (claim,) = oigsat.verify(json.loads(text)).claims
    assert claim.endswith("trusts the encoder and its symmetry breaking")
    assert "not too dense" in oigsat.verify(json.loads(text.replace("alpha<1", "alpha<=1"))).reason


@pytest.mark.parametrize(
    ("tool", "form"), [("cadical", "cnf"), ("clasp", "opb"), ("glpsol", "lp"), ("cbc", "mps")]
)
def test_export_solve_and_decode(command, tmp_path, tool, form):
    formula, certificate = tmp_path / f"f.{form}", tmp_path / "c.json"
    line = ["extremal", "--points=2", "--labels=3", "--where=natarajan<=1", "--export", formula]
    assert "natarajan<=1 and alpha=1" in command(*line, "--where=alpha=1").out
    found = oigsat.decode(formula, run_tool(tool, formula), certificate=certificate)
    assert (found.status, len(found.hypotheses)) == ("found", 6)
    assert oigsat.verify(certificate, found.hypotheses)
    command(*line, "--where=size>6")
    denied = command("decode", formula, run_tool(tool, formula), "--json")
    assert (denied.status, denied.json["status"]) == (3, "unknown")


def test_an_outside_proof_confirms_a_denial(tmp_path):
    formula, proof, certificate = (tmp_path / name for name in ("f.cnf", "p.drat", "c.json"))
    oigsat.export_extremal(points=2, labels=4, where=["ds<=1", "size>7"], output=formula)
    said = run_tool("cadical", formula, proof)
    assert oigsat.decode(formula, said, proof=proof, certificate=certificate).status == "none"
    assert oigsat.verify(certificate).claims == oigsat.verify(formula, proof=proof).claims != ()
    formula.write_text(formula.read_text().replace("size>7", "size>6"))
    assert not oigsat.verify(formula, proof=proof)


def formula_hash(question, form):
    text = b"".join(FormulaFile(question, 0, form, "seqcounter").formula.text(["a comment"]))
    return hashlib.sha256(re.sub(rb"(?m)^[c*\\] .*\n", b"", text)).hexdigest()[:16]


@pytest.mark.parametrize("line", FORMULAS)
def test_a_formula_of_encoder_1_keeps_its_bytes(line):
    form, points, labels, heads, *where = line.split()
    classes = Classes.of(int(points), int(labels), int(heads), where)
    question = FirstExistence(classes, Style(linear=form != "cnf"))
    assert formula_hash(question, form) == FORMULAS[line]


@pytest.mark.parametrize(
    ("shape", "where", "within", "invariant", "released"),
    [
        ((None, None), "vc<=2 size>12", "slice:6,3", (), "3109ce1fdaaa2f78"),
        ((4, 3), "ds<=1 size>5", None, "rotate-points", "ef65475086e920bb"),
        ((None, None), "vc<=2 acyclic>=2", "ball:6,3", "rotate-points", "d22a0d8c634ff4ee"),
        ((3, 3), "ds>natarajan ds<=2", None, (), "7bb827de5dec1031"),
        ((2, 65), "ds>=2", None, (), "5a150e24c78a49b6"),
    ],
)
def test_a_formula_of_encoder_2_keeps_its_bytes(shape, where, within, invariant, released):
    classes = Classes.of(*shape, 1, where.split(), within, invariant)
    assert formula_hash(Existence(classes), "cnf") == released


@pytest.mark.parametrize("form", ["cnf", "opb", "lp", "mps"])
def test_encoder_1_is_read_and_no_longer_written(tmp_path, form):
    stored = read_exported(ROOT / f"tests/data/exports/extremal-1.{form}.gz").question
    path = tmp_path / f"f.{form}"
    oigsat.export_extremal(points=2, labels=3, where=["ds<=1", "size>=4"], output=path)
    written = read_exported(path).question
    assert (stored.classes, stored.encoder, written.encoder) == (written.classes, 1, 2)


@pytest.mark.parametrize(
    ("shape", "where", "lemmas"),
    [
        ((4, 9), "natarajan<=1 ds>=4", "counting"),
        ((3, 3), "natarajan>=2 ds<2", "product"),
        ((3, 3), "natarajan>ds", "product"),
        ((4, 3), "alpha>=2 acyclic<=2", "dense-set"),
        ((3, 4), "ds<=2 alpha>2", "dense-set full-core"),
        ((4, 3), "acyclic>=3 alpha<3/2", "margin"),
        ((3, 3), "size>5 size<3", "range"),
        ((3, 2), "vc>3", "range"),
    ],
)
def test_a_lemma_is_named_in_place_of_a_proof(tmp_path, caplog, shape, where, lemmas):
    question = {"points": shape[0], "labels": shape[1], "where": where.split()}
    names = [f"the {lemma} lemma" for lemma in lemmas.split()]
    certificate, formula = tmp_path / "c.json", tmp_path / "f.cnf"
    results = [oigsat.extremal(**question, certificate=each) for each in (None, certificate)]
    oigsat.export_extremal(**question, output=formula)
    (proof := tmp_path / "p.drat").write_text("0\n")
    (said := tmp_path / "said").write_text("s UNSATISFIABLE\n")
    results.append(oigsat.decode(formula, said, proof=proof))
    assert all((each.status, each.to_json()["lemmas"]) == ("none", names) for each in results)
    checks = oigsat.verify(certificate), oigsat.verify(formula, proof=proof)
    for text in (*map(str, (*results, *checks)), caplog.text):
        assert all(name in text for name in names) and "DRAT" not in text


def test_a_stored_proof_is_called_what_it_is():
    assert "the counting lemma" in str(oigsat.verify(INSTANCES / "forty-two-labels.json"))
    # Encoder 1 knew no such lemma, so here the solver did the work.
    assert "DRAT" in str(oigsat.verify(INSTANCES / "six-labels.json"))


def test_a_refutation_outlives_a_proof_that_is_cut_off(monkeypatch, tmp_path, caplog):
    def cut_off(*_):
        raise OutOfTime

    monkeypatch.setattr("oigsat.questions.extremal.deciding.refute", cut_off)
    path = tmp_path / "c.json"
    found = oigsat.extremal(points=3, labels=2, where="vc<=1", maximize="size", certificate=path)
    assert (found.status, found.value) == ("optimal", 4) and "solver's word" in found.refutation
    assert "before the last refutation had a proof" in caplog.text
    assert oigsat.verify(path).claims[-1].endswith("has vc<=1 and size=4")


@pytest.mark.parametrize(
    ("name", "claim"),
    [
        ("six-labels", "no class on 3 points and 6 labels has natarajan<=1 and ds>=3;"),
        (
            "seven-labels",
            "no class on 3 points and 7 labels has natarajan<=1 and ds>=3 and size<42;",
        ),
        ("forty-two-labels", "no class on 4 points and 42 labels has natarajan<=1 and ds>=4;"),
        ("twenty-six", "the class, on 4 points and 3 labels, has ds<=2 and acyclic>2 and size<=26"),
        ("slice", "a class of 45 hypotheses, within the class of the certificate"),
        ("dense", 'the class, on 2 points and 57 labels, invariant under "rotate-labels", has'),
        ("warmuth", "no class on 5 points and 2 labels has vc<=2 and rtd>=3 and size<10;"),
        ("seven-points", "the class, on 7 points and 2 labels, has vc<=4 and acyclic>4"),
    ],
)
def test_the_stored_certificates(name, claim):
    saved = INSTANCES / f"{name}.csv"
    verified = oigsat.verify(INSTANCES / f"{name}.json", saved if "seven" in name else None)
    assert verified.claims[-1].startswith(claim)


def test_the_hard_formulas_are_what_the_readme_says():
    row = r"(?m)^\| `(\S+\.xz)` \| (\d+) \| (\d+) \| `(\S+)`, `(\S+)` \|"
    rows = re.findall(row, (INSTANCES / "README.md").read_text())
    assert {name for name, *_ in rows} == {path.name for path in INSTANCES.glob("*.xz")}
    for name, n, k, *where in rows:
        classes = read_exported(INSTANCES / name).question.classes
        assert (classes.points, classes.labels, *map(str, classes.where)) == (
            int(n),
            int(k),
            *where,
        )
