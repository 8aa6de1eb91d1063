"""Python objects are read by the protocols that their libraries share."""

import gzip
import io
import tempfile
from decimal import Decimal

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

import oigsat

ROWS = [[0, 0], [0, 1], [1, 0]]
FRAME = pd.DataFrame(ROWS, columns=["p", "q"])
TEXT = FRAME.to_csv(index=False)
TENTHS = {"p": [0.1, 0.1, 0.2], "q": [0.1, 0.2, 0.1]}


class Tensor:
    """As in PyTorch, its items are tensors too, and it is hashed by identity."""

    def __init__(self, values):
        self.values = np.asarray(values)

    def __array__(self, dtype=None, copy=None):
        return self.values

    def __iter__(self):
        return map(Tensor, self.values)

    def __repr__(self):
        return f"tensor({self.values})"


class OnAnotherDevice(Tensor):
    def __array__(self, dtype=None, copy=None):
        raise TypeError("copy the tensor to host memory first")


class LazyFrame:
    columns = ("p", "q")


def rows_of(hypotheses):
    return [list(hypotheses.row(index)) for index in range(len(hypotheses))]


def spelt(zero="0", one="1"):
    return [[(zero, one)[label] for label in row] for row in ROWS]


KINDS = [f"{form}_{kind}" for form in ("coo", "csr", "dok", "lil") for kind in ("matrix", "array")]
UNNAMED = {
    **{kind: getattr(sparse, kind)(np.array(ROWS)) for kind in KINDS},
    "sparse, in a mapping": {"hypotheses": sparse.dok_array(np.array(ROWS))},
    "tensor": Tensor(ROWS),
    "tensors": list(map(Tensor, ROWS)),
    "tensors as labels": [list(Tensor(row)) for row in ROWS],
    "arrays as labels": [[row[0], np.array(row[1])] for row in ROWS],
    "Arrow arrays": list(map(pa.array, ROWS)),
    "StringDType": np.array(ROWS).astype(np.dtypes.StringDType()),
    "words of StringDType": np.array(["00", "01", "10"], np.dtypes.StringDType()),
    "a series of words": pd.Series(["00", "01", "10"]),
    "a series of lists": pd.Series(ROWS),
    "numbered series": list(map(pd.Series, ROWS)),
    "bytes as numbers": list(map(bytes, ROWS)),
}
NAMED = {
    "series": [pd.Series(row, ["p", "q"])[:: (-1) ** n] for n, row in enumerate(ROWS)],
    "Arrow": pa.table(FRAME.to_dict("list")),
    "Arrow, with an index": pa.Table.from_pandas(FRAME.set_axis([7, 3, 5])),
    "nullable": FRAME.astype("Int8"),
    "several types": FRAME.astype({"p": bool, "q": "category"}),
}


@pytest.mark.parametrize("kind", UNNAMED | NAMED)
def test_it_is_the_same_class(kind):
    loaded = oigsat.load((UNNAMED | NAMED)[kind])
    assert rows_of(loaded) == spelt()
    assert loaded.points == (("p", "q") if kind in NAMED else ("x1", "x2"))


def test_points_order_a_series_or_rename_it():
    rows = [pd.Series({"p": 0, "q": 1})]
    assert rows_of(oigsat.load(rows, points="qp")) == [["1", "0"]]
    assert rows_of(oigsat.load(rows, points="ab")) == [["0", "1"]]


def test_tensors_as_points_members_and_values():
    functions = [lambda x, row=row: Tensor(row[np.asarray(x)]) for row in ROWS]
    for source in (functions, [set(), {Tensor(1)}, {Tensor(0)}]):
        loaded = oigsat.load(source, points=Tensor([0, 1]))
        assert (loaded.points, rows_of(loaded)) == (("0", "1"), spelt())


@pytest.mark.parametrize(
    "source",
    [
        *(pd.DataFrame(TENTHS).astype({"p": kind}) for kind in ("f2", "f4", "Float32")),
        pd.DataFrame(TENTHS).astype("Float32"),
        pd.DataFrame(TENTHS).astype("f4").astype("category"),
        pa.table({"p": np.float32(TENTHS["p"]), "q": TENTHS["q"]}),
        [np.float32([0.1, 0.1]), Tensor(np.float32([0.1, 0.2])), [0.2, 0.1]],
        [pd.Series([0.1, 0.1], dtype="f4"), pd.Series([0.1, 0.2]), pd.Series([0.2, 0.1])],
    ],
)
def test_a_float_is_one_label_in_every_width(source):
    assert rows_of(oigsat.load(source)) == spelt("0.1", "0.2")


@pytest.mark.parametrize(
    ("source", "label"),
    [
        *(([[1, gap]], "1") for gap in (pd.NA, pd.NaT, np.ma.masked, Decimal("NaN"))),
        (np.array([["a", None]], np.dtypes.StringDType(na_object=None)), "a"),
        (np.ma.array(np.float32([[0.1, 5]]), mask=[[0, 1]]), "0.1"),
        (pd.DataFrame([[2**60 + 1, None]], dtype=object).astype("Int64"), str(2**60 + 1)),
        (pd.DataFrame([[0.1, None]], dtype="Float32"), "0.1"),
        (pd.DataFrame([["a", None]], dtype="string"), "a"),
        (pa.table({"p": [2**60 + 1], "q": pa.nulls(1, pa.int64())}), str(2**60 + 1)),
        ([pd.Series([True, None], dtype="boolean")], "1"),
    ],
)
def test_a_missing_value_is_an_empty_cell(source, label):
    with pytest.raises(oigsat.InputError, match=r"row 1, column 2.* is empty"):
        oigsat.load(source)
    assert rows_of(oigsat.load(source, blank="gap")) == [[label, "gap"]]


def test_an_index_names_the_rows():
    named = FRAME.set_axis(pd.Index(list("abc"), name="model"))
    for source in (named, pa.Table.from_pandas(named)):
        for names in (None, "model"):
            loaded = oigsat.load(source, names=names)
            assert (list(loaded.names), rows_of(loaded)) == (list("abc"), spelt())


def test_a_frames_columns_may_share_a_name():
    assert rows_of(oigsat.load(FRAME.set_axis(["p", "p"], axis=1), points="ab")) == spelt()


def test_an_open_file_is_read_as_its_path_is(tmp_path):
    (tmp_path / "c.sets").write_text("{}\n1\n2\n")
    (tmp_path / "c.csv.gz").write_bytes(gzip.compress(TEXT.encode()))
    array = io.BytesIO()
    np.save(array, ROWS)
    with (
        (tmp_path / "c.sets").open() as text,
        gzip.open(tmp_path / "c.csv.gz") as packed,
        tempfile.TemporaryFile() as nameless,
    ):
        nameless.write(array.getvalue())
        nameless.seek(0)
        for file in (text, packed, nameless, io.StringIO(TEXT), io.BytesIO(TEXT.encode())):
            assert rows_of(oigsat.load(file)) == spelt()
    assert rows_of(oigsat.load(io.StringIO("∅\na\nb"), input_format="sets")) == spelt()
    with pytest.raises(oigsat.InputError, match="closed file"):
        oigsat.load(text)
    with oigsat.limits(max_file_size=5), pytest.raises(oigsat.LimitError):
        oigsat.load(io.StringIO(TEXT))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ([pd.Series({"p": 0, "q": 0}), pd.Series({"p": 0, "r": 1})], "row 2 has no label for 'q'"),
        ([pd.Series({"p": 0, "q": 0}), [0, 1]], "row 1 is a series"),
        ([pd.Series([0, 1], ["p", "q"]), pd.Series([0, 1, 1], list("qpp"))], "repeated name"),
        ([b"01\n", b"10\n"], "bytes"),
        (io.TextIOWrapper(io.BytesIO(b"caf\xe9"), "utf-8"), "cannot read"),
        (Tensor([0, 1]), "2-D"),
        ([[Tensor([0])]], "not an array"),
        (OnAnotherDevice(ROWS), "host memory"),
        (sparse.coo_array((10**6, 10**6)), "too large"),
        (np.broadcast_to(0, (10**6, 10**6)), "too large"),
        (pa.table({"p": ROWS}), "holds lists"),
        (LazyFrame(), "turn the LazyFrame into"),
        (nx.path_graph(3).edges, "hypotheses"),
    ],
)
def test_what_is_no_class_is_refused(source, cause):
    with pytest.raises(oigsat.InputError, match=cause):
        oigsat.load(source)


@pytest.mark.parametrize("graph", [nx.grid_2d_graph(1, 3), nx.path_graph(["00", "01", "10"])])
def test_a_graph_is_refused_with_a_line_that_works(graph):
    with pytest.raises(oigsat.InputError, match="graph") as refusal:
        oigsat.solve(graph)
    line = str(refusal.value).partition(" are ")[2]
    loaded = eval(line, {"oigsat": oigsat, "G": graph})
    assert list(map("".join, rows_of(loaded))) == ["011", "110", "111"]
