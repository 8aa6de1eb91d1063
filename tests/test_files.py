"""No run writes over its input, and none that is undecided replaces a file."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import oigsat
from oigsat import checker
from oigsat.errors import InputError
from oigsat.questions.hall.evidence import HallEvidence
from oigsat.questions.sample.job import SampleJob
from oigsat.support.deadline import Deadline, OutOfTime

CORNER = "a,b\n0,0\n0,1\n1,0\n"
OLDER = b"an older and better file"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("u.csv", "g.cnf", "u.svg"):
        Path(name).write_text(CORNER)
    Path("points.csv").write_text("x,y\n0,0\n3,0\n0,5\n")
    Path("loss.csv").write_text("prediction,0,1\n0,0,1\n1,1,0\n")
    Path("group.json").write_text('{"points": ["x2", "x1"]}')
    Path("soft.csv").symlink_to("u.csv")
    Path("hard.csv").hardlink_to("u.csv")
    Path("here").symlink_to(".")


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.mark.parametrize(
    "line",
    [
        "extremal --within u.csv --where size<=1 -o u.csv",
        "extremal --within u.csv --where size<=1 --certificate ./u.csv",
        "extremal --within g.cnf --input-format table --where size<=1 --export g.cnf",
        "extremal --points 2 --labels 2 --invariant group.json --certificate group.json",
        "solve g.cnf --input-format table --engine sat --proof g",
        "solve u.csv --certificate soft.csv",
        "solve soft.csv --certificate u.csv",
        "solve u.csv --certificate hard.csv",
        "solve u.csv --certificate here/u.csv",
        "solve u.csv --loss loss.csv --certificate loss.csv",
        "solve u.csv --solver ./g.cnf --certificate g.cnf",
        "check u.csv --alpha 1 -n 2 --certificate u.csv",
        "hall u.csv -n 2 --checkpoint u.csv",
        "hall u.svg --input-format table -n 2 --plot u.svg",
        "draw u.svg --input-format table -o u.svg",
        "regularizer u.csv --certificate u.csv",
        "entropy u.csv --certificate u.csv",
        "synthesize u.csv -n 2 --learner erm --certificate u.csv",
        "export g.cnf --input-format table --alpha 1 -o g.cnf",
        "traces boxes points.csv -o points.csv",
        "decode g.cnf u.csv --certificate u.csv",
    ],
)
def test_a_command_keeps_its_input(command, line):
    before = contents()
    assert "would overwrite the input" in command(*line.split()).error
    assert contents() == before


@pytest.mark.parametrize(
    "line",
    [
        "solve cube:2 --proof p --certificate p",
        "solve cube:2 --proof p --certificate here/p.cnf",
        "hall cube:2 -n 2 --checkpoint c.json --certificate c.json",
        "hall cube:2 -n 2 --plot c.svg --certificate c.svg",
        "extremal --points 2 --labels 2 -o u.csv --certificate hard.csv",
        "search --points 2 --labels 2 --gap erm,optimal -n 2 -o c --certificate c",
    ],
)
def test_two_outputs_cannot_share_a_file(command, line):
    before = contents()
    assert "would both write" in command(*line.split()).error
    assert contents() == before


@pytest.mark.parametrize(
    "call",
    [
        lambda source: oigsat.solve(source, certificate="u.csv"),
        lambda source: oigsat.hall(source, 2, certificate="hard.csv"),
        lambda source: oigsat.extremal(within=source, output=Path("soft.csv")),
        lambda source: oigsat.export(source, 1, output="u.csv", format="cnf"),
        lambda source: oigsat.export_extremal(within=source, output="u.csv", format="cnf"),
    ],
)
def test_a_function_keeps_the_file_of_its_class(call):
    loaded = oigsat.load("u.csv")
    with Path("u.csv").open() as stream:
        for source in ("u.csv", stream, loaded, loaded.with_labels("012")):
            with pytest.raises(InputError, match="would overwrite the input"):
                call(source)
    assert Path("u.csv").read_text() == CORNER


def test_the_refusal_comes_before_the_work(monkeypatch):
    monkeypatch.setattr(SampleJob, "solve", lambda *_: pytest.fail("the work began"))
    with pytest.raises(InputError, match="would overwrite"):
        oigsat.solve("u.csv", certificate="u.csv")


def test_standard_input_is_an_input():
    line = [sys.executable, "-m", "oigsat", "solve", "-", "--certificate", "u.csv"]
    with Path("u.csv").open() as stream:
        assert subprocess.run(line, stdin=stream, capture_output=True).returncode == 2
    assert Path("u.csv").read_text() == CORNER


def test_verify_keeps_the_formula_that_it_reads(command):
    oigsat.check("cube:3", 1, proof="s-1")
    before = contents()
    assert "would overwrite" in command("verify", "s-1", "--lrat", "s").error
    assert contents() == before


def test_a_file_that_an_earlier_run_read_may_be_replaced():
    for source in ("cube:2", "cube:3"):
        assert not oigsat.solve(source, certificate="c.json").saved_beside
        assert oigsat.verify("c.json", source)
    assert not list(Path().glob("new*"))


def test_an_undecided_result_is_saved_beside_the_older_file(command):
    source = Path(__file__).parent.parent / "instances/separations/acyclic-below-local.csv"
    line = ["synthesize", source, "-n2", "--learner=local", "--engine=flow", "--certificate=c.json"]
    assert "saved_beside" not in command(*line, "--json").json
    Path("c.json").write_bytes(OLDER)
    assert command(*line, "--json").json["saved_beside"] == {"c.json": "new-c.json"}
    assert "new2-c.json" in command(*line).out
    assert "new3-c.json" in command(*line, "--format=csv").err
    result = oigsat.synthesize(source, 2, "local", engine="flow", certificate="c.json")
    assert result.saved_beside == {"c.json": "new4-c.json"}
    assert Path("c.json").read_bytes() == OLDER and oigsat.verify("new4-c.json")


def test_an_undecided_plot_is_saved_beside_but_a_checkpoint_goes_on(command):
    line = ["hall", "random:23,2,150,7", "-n8", "--plot=u.svg", "--checkpoint=k", "--json"]
    for name in ("new-u.svg", "new2-u.svg"):
        assert command(*line, "--time-limit=0").json["saved_beside"] == {"u.svg": name}
    assert Path("u.svg").read_text() == CORNER and "<svg" in Path("new-u.svg").read_text()


def test_an_unchecked_certificate_replaces_nothing(monkeypatch):
    def too_slow(*_, **__):
        raise OutOfTime

    Path("c.json").write_bytes(OLDER)
    monkeypatch.setattr(checker, "check", too_slow)
    result = oigsat.solve("cube:2", certificate="c.json")
    assert (result.alpha, result.saved_beside) == (1, {"c.json": "new-c.json"})
    assert Path("c.json").read_bytes() == OLDER


@pytest.mark.parametrize(
    "ask",
    [
        lambda **keep: oigsat.solve("cube:2", **keep),
        lambda **keep: oigsat.hall("cube:3", 2, **keep),
        lambda **keep: oigsat.synthesize("cube:3", 2, "local", **keep),
    ],
)
def test_a_signal_during_the_check_keeps_the_certificate(ask, monkeypatch, caplog):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    Path("c.json").write_bytes(OLDER)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt) as stop:
        patch.setattr(checker, "check", interrupted)
        ask(certificate="c.json")
    assert stop.value.result.saved_beside == {"c.json": "new-c.json"}
    assert Path("c.json").read_bytes() == OLDER and oigsat.verify("new-c.json")
    assert "a signal came while" in caplog.text


def test_an_exact_answer_whose_evidence_came_too_late_replaces_nothing(monkeypatch):
    monkeypatch.setattr(HallEvidence, "_worst_sample", lambda *_: None)
    Path("c.json").write_bytes(OLDER)
    write = HallEvidence.write

    def late(*arguments):
        monkeypatch.setattr(Deadline, "expired", True)
        monkeypatch.setattr(Deadline, "check", lambda _: None)
        write(*arguments)

    monkeypatch.setattr(HallEvidence, "write", late)
    table = oigsat.hall("cube:3", 2, certificate="c.json")
    assert (table.exit_status, table.saved_beside) == (0, {"c.json": "new-c.json"})
    assert "is at most 1" in oigsat.verify("new-c.json").claims[1]


@pytest.mark.parametrize("older", ["p.drat", "p.drat.cnf"])
def test_after_ctrl_c_a_proof_and_its_formula_stay_a_pair(monkeypatch, older):
    solve = SampleJob.solve

    def interrupted(*arguments):
        solve(*arguments)
        raise KeyboardInterrupt

    Path(older).write_bytes(OLDER)
    monkeypatch.setattr(SampleJob, "solve", interrupted)
    with pytest.raises(KeyboardInterrupt) as stop:
        oigsat.solve("cube:3", proof="p.drat")
    assert set(stop.value.result.saved_beside.values()) == {"new-p.drat", "new-p.drat.cnf"}
    assert Path(older).read_bytes() == OLDER and oigsat.verify("new-p.drat")


STUCK = """
import time
from oigsat import cli
from oigsat.questions.hall.search import Search
from oigsat.support import backstop

backstop._LEAST_CPU_SECONDS = 0
Search.settle_sizes = lambda *_: time.sleep(600)
cli.main()
"""


def test_a_run_that_the_backstop_ends_replaces_nothing():
    line = "hall random:23,2,150,7 -n 8 --plot u.svg --time-limit 2 --json"
    done = subprocess.run([sys.executable, "-c", STUCK, *line.split()], capture_output=True)
    told = json.loads(done.stdout)
    assert told["cut_short"] and told["saved_beside"] == {"u.svg": "new-u.svg"}
    assert Path("u.svg").read_text() == CORNER and "<svg" in Path("new-u.svg").read_text()
