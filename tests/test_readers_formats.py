"""Files that libraries read, and files that are named for what they are."""

import datetime
import gzip
import io
import pickle
import subprocess
import sys
import tarfile
import zipfile
from functools import partial

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import mmwrite, savemat

import oigsat
from oigsat.classes.readers.files import FORMATS
from oigsat.cli.group import commands

ROWS = [[0, 0], [0, 2], [1, 0]]
ARRAY, SPARSE = np.array(ROWS), sparse.csr_array(np.array(ROWS))
FRAME = pd.DataFrame(ROWS, columns=["p", "q"])
NAMED = FRAME.set_axis(pd.Index(list("abc"), name="model"))
TABLE = [["p", "q"], *ROWS]
MTX = b"%%MatrixMarket matrix "


def written(write, *arguments, **options):
    stream = io.BytesIO()
    write(stream, *arguments, **options)
    return stream.getvalue()


def workbook(*sheets, **cells):
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"s{number}")
        for row in rows:
            sheet.append(row)
    for place, value in cells.items():
        sheet[place] = value
    return written(book.save)


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def edited(content, old, new):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return zipped({name: archive.read(name).replace(old, new) for name in archive.namelist()})


def rows_of(hypotheses):
    return [list(map(int, hypotheses.row(index))) for index in range(len(hypotheses))]


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(content, name):
        (tmp_path / name).write_bytes(content)
        return name

    return save


READ = {
    "plain.xlsx": workbook(TABLE),
    "index.xlsx": written(FRAME.to_excel),
    "title.xlsx": workbook([[], [None, "My class; all of it"], [], *([None, *x] for x in TABLE)]),
    "types.xlsx": workbook([TABLE[0], [False, "0"], [], [0.0, " 2"], [True, 0]], []),
    "small-area.xlsx": edited(workbook(TABLE), b'ref="A1:B4"', b'ref="A1:A2"'),
    "text.xlsx": FRAME.to_csv().encode(),
    "plain.parquet": written(FRAME.to_parquet),
    "named.parquet": written(NAMED.to_parquet),
    "filtered.parquet": written(FRAME.set_axis([9, 2, 5]).to_parquet),
    "plain.npz": written(np.savez_compressed, ARRAY),
    "csr.npz": written(sparse.save_npz, SPARSE),
    "coo.npz": written(sparse.save_npz, SPARSE.tocoo()),
    "dense.mtx": written(mmwrite, ARRAY / 1),
    "sparse.mtx": written(mmwrite, SPARSE),
    "typed.mtx": b"\xef\xbb\xbf" + MTX + b"coordinate real general\r\n3 2 2\r\n2\t2 2\r\n3 1 1 ",
    "dense.mat": written(savemat, {"H": ARRAY / 1}, do_compression=True),
    "sparse.mat": written(savemat, {"H": SPARSE}),
    "char.mat": written(savemat, {"H": ["00", "02", "10"]}),
}


@pytest.mark.parametrize("name", READ)
def test_it_is_read_by_path_compressed_or_open(name, saved, caplog):
    content = READ[name]
    others = [saved(gzip.compress(content), f"{name}.gz"), io.BytesIO(content)]
    for source in (saved(content, name), *others * name.startswith("plain")):
        loaded = oigsat.load(source)
        assert rows_of(loaded) == ROWS
        assert loaded.points == (("p", "q") if name.endswith(("xlsx", "quet")) else ("x1", "x2"))
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


def test_the_reading_options_hold(saved):
    noted = NAMED.assign(day=datetime.date(2024, 1, 2))
    for write in (noted.to_excel, noted.to_parquet):
        loaded = oigsat.load(saved(written(write), "c"), names="model", drop="day")
        assert (rows_of(loaded), list(loaded.names)) == (ROWS, list("abc"))
    crosses = workbook([["p", "q"], [], [None, 2], [1]])
    assert rows_of(oigsat.load(saved(crosses, "c.xlsx"), blank=0)) == ROWS


def test_a_symmetric_matrix_is_completed(saved):
    for form in (
        b"array real symmetric\n2 2\n0\n1\n0",
        b"coordinate pattern symmetric\n2 2 1\n2 1",
    ):
        assert rows_of(oigsat.load(saved(MTX + form, "c.mtx"))) == [[0, 1], [1, 0]]


def test_an_error_in_a_cell_is_no_blank(saved, command):
    path = saved(workbook(TABLE, A2="#DIV/0!"), "c.xlsx")
    assert "'#DIV/0!', which looks like a missing value" in command("info", path, "--blank", 0).err


STRAY = {"format": "csr", "shape": [1, 2], "data": [1], "indices": [10**9], "indptr": [0, 1]}
HUGE = sparse.coo_array(([1], ([0], [0])), shape=(10**6, 1000))
REFUSED = {
    "two.xlsx": (workbook(TABLE, TABLE), "2 sheets with data ('s0', 's1')"),
    "two.npz": (written(np.savez, a=ARRAY, b=ARRAY), "2 arrays ('a', 'b')"),
    "two.mat": (written(savemat, {"a": ARRAY, "b": 1}), "2 variables ('a', 'b')"),
    "empty.xlsx": (workbook([]), "no sheets with data"),
    "gap.xlsx": (workbook([[], *TABLE], B4=None), "row 4, column 2 ('q') is empty"),
    "cell.mat": (written(savemat, {"a": ARRAY.astype(object)}), "MATLAB cell"),
    "objects.npz": (written(np.savez, ARRAY.astype(object)), "pickled"),
    "pickled.npz": (written(np.savez, **STRAY | {"data": np.array([1], object)}), "pickle"),
    "stray.npz": (written(np.savez, **STRAY), "cannot be read"),
    "fraction.mtx": (MTX + b"coordinate integer general\n2 2 1\n1 1 1.5", "row 3"),
    "comma.mtx": (MTX + b"array real general\n1 1\n1,5", "row 3"),
    "valued.mtx": (MTX + b"coordinate pattern general\n2 2 1\n1 1 5", "row 3"),
    "short.mtx": (MTX + b"array real symmetric\n2 2\n1\n3", "promises 3"),
    "oblong.mtx": (MTX + b"array real symmetric\n2 3\n1\n3\n4", "cannot have"),
    "empty.mtx": (MTX + b"array real general\n0 0", "cannot have"),
    "twice.mtx": (MTX + b"coordinate pattern symmetric\n2 2 2\n1 2\n2 1", "twice"),
    "bare.mtx": (b"2 2 1\n1 1 5\n", "Matrix Market"),
    "huge.mtx": (written(mmwrite, HUGE), "--max-graph-size"),
    "huge.npz": (written(sparse.save_npz, HUGE), "--max-graph-size"),
    "huge.mat": (written(savemat, {"a": HUGE}), "--max-graph-size"),
    "huge.xlsx": (workbook(TABLE, XFD20000=1), "--max-graph-size"),
    **{name: (READ[name][:-30], "cannot be read") for name in READ if name.startswith("plain")},
    "no-such-type.mat": (READ["char.mat"][:176] + b"\xfe" + READ["char.mat"][177:], "damaged"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_it_is_refused_with_the_cause(name, saved, command):
    content, cause = REFUSED[name]
    assert cause in command("info", saved(content, name)).error


def test_the_limits_hold_inside_a_container(saved, command):
    zeros = pd.DataFrame({"p": np.zeros(50_000, int)})
    for content, option in (
        (written(np.savez_compressed, zeros), "--max-file-size"),
        (written(zeros.to_parquet), "--max-file-size"),
        (written(zeros.to_parquet), "--max-graph-size"),
        (workbook([["word" * 8000]] * 9), "--max-file-size"),
    ):
        assert len(content) < 40_000
        assert option in command("info", saved(content, "c"), option, 40_000).error


def tar(stream):
    with tarfile.open(fileobj=stream, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("c.csv"))


GRAPH = nx.path_graph(4)
FOREIGN = {
    "c.pkl": (pickle.dumps(ROWS), "pickle"),
    "c.pt": (zipped({"c/data.pkl": ""}), "PyTorch"),
    "c.ods": (zipped({"mimetype": ""}), ".ods"),
    "c.zip": (zipped({"c.csv": ""}), "zip archive"),
    "c.tar": (written(tar), "tar archive"),
    "c.xls": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0", ".xls"),
    "c.feather": (written(FRAME.to_feather), "Feather"),
    "c.h5": (b"\x89HDF\r\n\x1a\n\0", "HDF5"),
    "c.mat": (b"MATLAB 7.3 MAT-file\0", "-v7"),
    "c.rds": (gzip.compress(b"X\n\0\0"), "R data"),
    "c.bin": (ARRAY.tobytes(), "binary"),
    "c.cnf": (b"p cnf 2 1\n1 2 0\n", "formula"),
    "c.col": (b"c a path\np edge 3 2\ne 1 2\ne 2 3\n", "a graph"),
    "c.edgelist": (written(partial(nx.write_edgelist, GRAPH)), "a graph"),
    "c.txt": (b"digraph G {\n1 -> 2\n}\n", "a graph"),
    **{
        write.__name__: (written(partial(write, GRAPH)), "a graph")
        for write in (nx.write_graphml, nx.write_gexf, nx.write_gml, nx.write_graph6)
    },
    "c.net": (written(partial(nx.write_pajek, GRAPH)), "a graph"),
}


@pytest.mark.parametrize("name", FOREIGN)
def test_another_kind_of_file_is_named(name, saved, command):
    content, kind = FOREIGN[name]
    error = command("info", saved(content, name)).error.replace(name, "")
    assert kind in error and "as UTF-8" not in error and "sets" not in error


def test_text_that_resembles_a_signature_is_still_read(saved):
    assert oigsat.load(saved(b"PAR1,BZh\n0,1\n1,1\n", "c.csv")).points == ("PAR1", "BZh")
    assert len(oigsat.load(saved(b"p hs 2 2\n1\n1 2\n", "c.gr"))) == 2
    assert len(oigsat.load(saved(b"1 2\n2 3\n", "c.edges"), input_format="sets")) == 2


@pytest.mark.parametrize(("name", "package"), [("xlsx", "openpyxl"), ("parquet", "pyarrow")])
def test_a_missing_package_names_the_extra(name, package, saved, command, monkeypatch):
    monkeypatch.setitem(sys.modules, package, None)
    assert "oigsat[tables]" in command("info", saved(READ[f"plain.{name}"], "c")).error


def test_the_command_offers_every_format():
    options = {option.name: option for option in commands.get_command(None, "info").params}
    assert set(options["input_format"].type.choices) == set(FORMATS)


def test_plain_input_imports_no_library_of_tables(saved):
    path = saved(FRAME.to_csv().encode(), "c.csv")
    program = f"import sys, oigsat; oigsat.solve({path!r}); oigsat.load([[0]]); print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"narwhals", "openpyxl", "pandas", "pyarrow", "scipy"} & set(imported)
