"""A loss is the same however it is given, and is never read the other way round."""

import gzip
import io
from fractions import Fraction

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

import oigsat
from oigsat.graphs.loss import Loss

CORNER = ["00", "10", "01"]
ROWS = [[0, 1], [3, 0]]
STORED = {"0": {"0": "0", "1": "1"}, "1": {"0": "3", "1": "0"}}
FRAME = pd.DataFrame(ROWS)
BY_TRUTH = FRAME.T.rename_axis(index="y_true", columns="y_pred")
CLEAN = "loss,0,1\n0,0,1\n1,3,0\n"


def written(write, *arguments):
    stream = io.BytesIO()
    write(stream, *arguments)
    return stream.getvalue()


@pytest.fixture
def saved(tmp_path):
    def save(content, name="loss.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def warnings(caplog):
    return [record.message for record in caplog.records if record.levelname == "WARNING"]


FILES = {
    "semicolons.csv": CLEAN.replace(",", ";"),
    "tabs.tsv": CLEAN.replace(",", "\t"),
    "spaces.txt": CLEAN.replace(",", "  "),
    "title.csv": "Costs, in euros\n\n" + CLEAN,
    "comments.csv": "# by me\n" + CLEAN + "# the end\n",
    "margins.csv": ",,,,\n" + "".join(f",{line},\r\n" for line in CLEAN.split()) + ",,,,\n",
    "order.csv": ",1,0\n1,0,3\n0,1,0\n",
    "decimal-commas.csv": "loss;0;1\n0;0,0;1,00\n1;3,0;0,000\n",
    "markdown.md": "|loss|0|1|\n|-|-|-|\n|0|0|1|\n|1|3|0|\n",
    "index.csv": pd.read_csv(io.StringIO(CLEAN))[::-1].to_csv(),
    "to_string.txt": FRAME.to_string(),
    "savetxt.txt": "# " + CLEAN.replace(",", " "),
    "remarks.csv": "loss,0,1,Remarks\n0,0,1,seen\n1,3,0,\n",
    "stated.csv": "rows are predictions, columns are truths\n" + CLEAN,
    "zero-corner.csv": CLEAN.replace("loss", "0"),
    "by-prediction.csv": CLEAN.replace("loss", "Predicted\\True"),
    "by-truth.csv": "true label \\ predicted label,0,1\n0,0,3\n1,1,0\n",
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "loss.xlsx": written(FRAME.to_excel),
    "loss.parquet": written(FRAME[::-1].to_parquet),
    "by-truth.parquet": written(BY_TRUTH.to_parquet),
    "loss.npy": written(np.save, ROWS),
}
OBJECTS = {
    "rows": ROWS,
    "array": np.array(ROWS, float),
    "sparse": sparse.dok_array(np.array(ROWS)),
    "frame": FRAME,
    "frame, in another order": FRAME.iloc[::-1, ::-1],
    "frame, by truth": BY_TRUTH,
    "frame, with a column of predictions": pd.read_csv(io.StringIO(CLEAN))[::-1],
    "Arrow": pa.table({"prediction": [1, 0], "0": [3, 0], "1": [0, 1]}),
    "mapping of series": dict(FRAME.iterrows()),
    "function": lambda p, y: ROWS[p][y],
    "function, truth first": lambda y_true, y_pred: ROWS[y_pred][y_true],
    "function, label first": lambda label, pred: ROWS[pred][label],
    "function, only the truth named": lambda target, b: ROWS[b][target],
    "function, only the prediction named": lambda a, label_hat: ROWS[label_hat][a],
}


@pytest.mark.parametrize("name", FILES)
def test_a_table_as_people_save_it(name, saved, caplog):
    assert Loss.of(saved(FILES[name], name)).to_json() == STORED
    assert not warnings(caplog)


@pytest.mark.parametrize("kind", OBJECTS)
def test_a_loss_as_a_python_object(kind, caplog):
    assert Loss.of(OBJECTS[kind]).tabulated(("0", "1")).to_json() == STORED
    assert not warnings(caplog)


def test_r_writes_no_corner():
    table = io.StringIO('"a" "b" "c"\n"a" 0 5 7\n"b" 1 0 1\n"c" 2 2 0\n')
    assert Loss.of(table).to_json()["a"] == {"a": "0", "b": "5", "c": "7"}


def test_a_function_is_stored_as_its_table(tmp_path):
    path, options = tmp_path / "c.json", {"loss": OBJECTS["function"], "fractional": True}
    assert oigsat.solve(CORNER, certificate=path, **options).alpha == Fraction(6, 7)
    assert oigsat.verify(path)
    assert oigsat.hall(CORNER, 2, certificate=path, **options).exit_status == 0
    assert oigsat.verify(path)


def test_a_function_gets_exact_numbers_and_words():
    found = oigsat.solve([[0.1], [0.3]], loss=lambda p, y: abs(p - y))
    assert found.alpha == Fraction(1, 5)
    assert oigsat.solve([["a"], ["b"]], loss=lambda p, y: p.upper() != y.upper()).alpha == 1


@pytest.mark.parametrize("corner", ["actual", "true/pred", "Truth vs. guess", "class\\predicted"])
def test_a_corner_in_doubt_is_refused_unless_the_table_is_symmetric(corner, saved, command):
    table = CLEAN.replace("loss", corner)
    assert "true\\pred" in command("solve", "cube:1", "--loss", saved(table)).error
    assert command("solve", "cube:1", "--loss", saved(table.replace("3", "1"))).status == 0


@pytest.mark.parametrize(
    "table",
    [
        CLEAN.replace("loss", "wahr\\gesagt"),
        ",predicted,\n" + CLEAN,
        "rows are the true labels\n" + CLEAN.replace("loss", ""),
        "# a\n# b\n# c\n# so " + "very " * 20 + "late: a row is the truth\n" + CLEAN,
    ],
)
def test_other_talk_of_the_axes_is_refused_unless_as_written(table, saved, command):
    line = "solve", "ball:2,1", "--fractional", "--loss", saved(table)
    assert "true\\pred" in command(*line).error
    assert command(*line, "--as-written", "--json").json["alpha"] == "6/7"
    assert oigsat.solve(CORNER, loss=line[-1], fractional=True, as_written=True).alpha == Fraction(
        6, 7
    )


def test_parameters_that_contradict_each_other_are_refused_if_the_order_matters():
    with pytest.raises(oigsat.InputError, match="both name the truth"):
        oigsat.solve(CORNER, loss=lambda y, target: ROWS[y][target])
    assert oigsat.solve(CORNER, loss=lambda y, target: abs(y - target)).alpha == 1


def test_a_float_means_the_simple_fraction_nearest_to_it(tmp_path):
    assert oigsat.solve(CORNER, loss=[[0, 1 / 3], [1 / 3, 0]]).alpha == Fraction(1, 3)
    found = oigsat.solve([[0], [1 / 3], [1]], loss="absolute", certificate=tmp_path / "c.json")
    assert found.alpha == Fraction(2, 3) and oigsat.verify(tmp_path / "c.json")


def test_a_header_in_another_case_names_the_same_labels():
    table = io.StringIO("LOSS,low,high\nLOW,0,1\nHIGH,3,0\n")
    named = [["low", "low"], ["high", "low"], ["low", "high"]]
    assert oigsat.solve(named, loss=table, fractional=True).alpha == Fraction(6, 7)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("0,1\n3,0\n", "first row"),
        ("0,1,1\n1,0,1\n1,1,0\n", "first row"),
        ("0,1,2\n1,0,1\n2,1,0\n", "first row"),
        ("loss;0;1\n0;0;1,000\n1;3;0\n", "not '1,000'"),
        ("loss,0,1\n0,0,1\n,3,0\n", "no label"),
        ("loss,0,1\n0,0,1\n1,3,0,7\n", "column 4 is extra"),
    ],
)
def test_a_bad_table_gets_its_cause(table, cause, saved, command):
    error = command("solve", "cube:1", "--loss", saved(table)).error
    assert cause in error and "--input-format" not in error


@pytest.mark.parametrize(
    ("loss", "cause"),
    [
        (ROWS, "arrays count from 0"),
        (np.zeros((1001, 1001), int), "at most 1,000 labels"),
        (np.zeros(2), "no 2-D table"),
        (io.StringIO('{"1": {"1": 0}}'), "no 2-D table"),
        (lambda p, y: 1 / (p - y), "fails on predicting '1' for '1'"),
        (lambda p, y: p - y, "negative"),
        (7, "a loss is"),
    ],
)
def test_a_bad_object_gets_its_cause(loss, cause):
    with pytest.raises(oigsat.InputError, match=cause):
        oigsat.solve([[1], [2]], loss=loss)
