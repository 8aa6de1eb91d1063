"""Whatever we write reads back as the same class, and is still harmless in a spreadsheet."""

import csv
import io
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oigsat
from oigsat.classes.spelling import tidy
from oigsat.classes.writing import ClassTable

PIECES = [*"01aA'\"+-=@,;|#.*?\\ \t\n\r\0\x1b{}[]é−😀", "ve", "NA", "Total", "id", "---", "\\n"]
PIECES += ["Unnamed: 0", "# ", "1.0", "```", "yes", "\u200d", "\x85", "@relation", "BZh"]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join).map(tidy)
NAMES = st.lists(TEXTS.filter(bool), min_size=1, max_size=4, unique=True)


@st.composite
def classes(draw):
    points, labels = draw(NAMES), draw(NAMES)
    row = st.tuples(*[st.sampled_from(labels)] * len(points))
    rows = draw(st.lists(row, min_size=1, max_size=6))
    return oigsat.load(rows, points=points).with_labels(draw(st.sampled_from([None, labels])))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("written")


@settings(max_examples=400)
@given(classes(), st.sampled_from(["c.csv", "c.txt"]))
def test_awkward_labels_and_names_read_back(folder, hypotheses, name):
    text = ClassTable.of(hypotheses).to_csv()
    (folder / name).write_bytes(text.encode())
    assert oigsat.load(folder / name) == hypotheses
    assert oigsat.load(folder / name, as_written=True) == hypotheses
    cells = [cell for row in csv.reader(io.StringIO(text)) for cell in row]
    assert not [cell for cell in cells if re.match(r"=|[-+@]\s*[^\s\d.]", cell)]
    assert oigsat.load(hypotheses.to_json()) == hypotheses
    assert oigsat.load(io.StringIO(json.dumps(hypotheses.to_json()))) == hypotheses


@settings(max_examples=100)
@given(NAMES)
def test_traces_read_back_whatever_the_points_are_called(folder, names):
    points = {"hypotheses": [[x] for x in range(len(names))], "names": names}
    made = oigsat.traces("boxes", points, output=folder / "traces.csv")
    assert oigsat.load(folder / "traces.csv") == made


@pytest.mark.parametrize("within", ["cantor:4", [{0}, {0, 1}], [["+ve", "-ve"], ["NA", "'+ve"]]])
@pytest.mark.parametrize("where", ["size<=1", "size>=2"])
def test_extremal_writes_the_class_that_it_found(within, where, tmp_path):
    found = oigsat.extremal(within=within, where=where, output=tmp_path / "c.csv")
    assert oigsat.load(tmp_path / "c.csv") == found.hypotheses


def test_an_ordinary_class_is_a_plain_table():
    signs = oigsat.load([["+ve", "-ve"], ["-ve", "-ve"]], points="ab")
    assert ClassTable.of(signs).to_csv() == "a,b\n'+ve,'-ve\n'-ve,'-ve\n"
    for family in ("cube:3,4", "thresholds:6", "hexagon", "pad:2", "random:4,5,9,1"):
        assert ClassTable.of(oigsat.load(family)).to_csv().startswith("x1,x2")


@pytest.mark.parametrize("name", ["c.json", "c.sets", "c.csv.gz", "c.xlsx", "c.gml"])
def test_a_name_that_promises_another_format_is_refused(name, tmp_path):
    with pytest.raises(oigsat.InputError, match="CSV"):
        oigsat.extremal(points=1, labels=2, output=tmp_path / name)
