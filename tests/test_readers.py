"""A class as people save it is the same class, or is refused with the cause."""

import io
import json
import sys
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oigsat

POINTS = ["café", "b", "c"]
ROWS = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 2, 1]]
CLEAN = "café,b,c\n0,0,0\n1,0,0\n0,1,0\n1,2,1\n"
NAMED = "who,café,b,c\nh1,0,0,0\nh2,1,0,0\nh3,0,1,0\nh4,1,2,1\n"
BODY = CLEAN.partition("\n")[2]


def content_of(hypotheses):
    return list(hypotheses.points), set(map(hypotheses.row, range(len(hypotheses))))


def expected(points=POINTS, rows=ROWS):
    return points, {tuple(map(str, row)) for row in rows}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="class.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


TABLES = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line break": CLEAN.rstrip(),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces between": CLEAN.replace(",", "   "),
    "spaces around": CLEAN.replace(",", " , "),
    "quotes": CLEAN.replace("0", '"0"'),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "title": "My class\n\n" + CLEAN,
    "comments above tabs": "# Exported: today\n# By: the lab\n" + CLEAN.replace(",", "\t"),
    "padded title": "My class,,\n" + CLEAN,
    "pandas index": pd.DataFrame(ROWS, columns=POINTS).to_csv(),
    "repeated rows": CLEAN + BODY,
    "decomposed accent": CLEAN.replace("é", "e\u0301"),
    "floats": CLEAN.replace("1,", "1.0,"),
    "savetxt header": "# " + CLEAN.replace(",", " "),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_as_people_save_it(name, saved):
    loaded = oigsat.load(saved(TABLES[name]))
    assert content_of(loaded) == expected()
    assert loaded.digest == oigsat.load(ROWS, points=POINTS).digest


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (NAMED, {"names": "who"}),
        (NAMED, {"names": 1}),
        (NAMED, {"drop": ["who"]}),
        ("café,0,1,0,1\nb,0,0,1,2\nc,0,0,0,1\n", {"transpose": True, "names": 1}),
        ("x,h1,h2,h3,h4\ncafé,0,1,0,1\nb,0,0,1,2\nc,0,0,0,1\n", {"transpose": True}),
        (BODY, {"header": False, "points": POINTS}),
        (json.dumps({"points": POINTS, "hypotheses": ROWS}), {"input_format": "json"}),
    ],
)
def test_reading_options(text, options, saved):
    assert content_of(oigsat.load(saved(text), **options)) == expected()


def test_every_source_gives_the_same_class(saved, tmp_path):
    for kind in (np.int8, np.int64, np.float64, str):
        np.save(tmp_path / f"{kind.__name__}.npy", np.asfortranarray(ROWS).astype(kind))
    words = ["".join(map(str, row)) for row in ROWS]
    sources = [
        *tmp_path.glob("*.npy"),
        saved(json.dumps(ROWS), "rows.json"),
        saved("\r\n".join(words), "words.txt"),
        ROWS,
        np.array(ROWS),
        words,
        iter(ROWS),
        pd.DataFrame(ROWS, columns=["x1", "x2", "x3"], index=list("pqrs")),
        [dict(zip(["x1", "x2", "x3"], row, strict=True)) for row in ROWS],
    ]
    for source in sources:
        assert content_of(oigsat.load(source)) == expected(["x1", "x2", "x3"]), source


def test_functions_and_set_systems(saved):
    thresholds = expected(["1", "2"], [[0, 0], [1, 0], [1, 1]])
    functions = [lambda x, t=t: x <= t for t in range(3)]
    assert content_of(oigsat.load(functions, points=[1, 2])) == thresholds
    assert content_of(oigsat.load([set(), {1}, {2, 1}])) == thresholds
    assert content_of(oigsat.load(saved("{}\n{1}\n{2, 1}\n", "sets.txt"))) == thresholds
    assert content_of(oigsat.load(saved("∅\n1\n2 1\n", "class.sets"))) == thresholds


def test_standard_input(command, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"000\n100\n010\n")))
    outcome = command("solve", "-", "--fractional", "--json")
    assert outcome.json["alpha"] == "2/3"
    assert "read standard input: 3 hypotheses, 3 points, 2 labels" in outcome.err


def test_labels_that_floats_would_merge_stay_apart(saved):
    assert len(oigsat.load(saved("[[0.1], [0.10000000000000000001]]", "c.json"))) == 2
    assert len(oigsat.load(saved("a\n9007199254740992\n9007199254740993\n"))) == 2


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (BODY, "c.csv", "--no-header"),
        ("1,2,3\n1,1,2\n2,2,1\n", "c.csv", "could be names or labels"),
        ("a,b,c\n0,0,0\n1,0\n0,1,0\n", "c.csv", "row 3 has 2 cells, but row 1 has 3: column 3"),
        ("a,b,c\n0,0,0\n1,,0\n", "c.csv", "row 3, column 2 ('b') is empty"),
        ("a,b,a\n0,0,0\n", "c.csv", "'a'"),
        ('a,b\n0,"1\n1,0\n', "c.csv", "stray quote"),
        (CLEAN + CLEAN, "c.csv", "row 6 repeats the header"),
        (CLEAN.encode("latin-1"), "c.csv", "line 1 is not UTF-8"),
        (CLEAN.encode("utf-16"), "c.csv", "UTF-8"),
        (b"PK\x03\x04...", "c.xlsx", "cannot be read as an .xlsx"),
        ("", "c.csv", "no hypotheses"),
        ("010\n01\n", "c.txt", "row 2 has 2 cells"),
        ("[[0, 1], [0, null]]", "c.json", "row 2, column 2 is empty"),
        ("[[0, [1]]]", "c.json", "nested too deeply"),
        ("[" * 100_000, "c.json", "nested too deeply"),
        ('{"points": ["a"], "hypotheses": [[0, 1]]}', "c.json", "1 points are named"),
        ("not an array", "c.npy", "not a .npy file"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_or_ambiguous_file_gets_its_cause(content, name, cause, saved, command):
    assert cause in command("solve", saved(content, name)).error


def test_a_pickle_is_never_loaded(command, tmp_path):
    class Witness:
        def __reduce__(self):
            return open, (str(tmp_path / "unpickled"), "w")

    np.save(tmp_path / "c.npy", np.array([[Witness()]], object))
    assert "pickled" in command("solve", tmp_path / "c.npy").error
    assert not (tmp_path / "unpickled").exists()


def test_a_graph_without_edges_points_to_hall(saved, command):
    assert "`hall` looks at all samples" in command("solve", saved("a,b\n0,0\n1,1\n")).err


def test_a_class_is_its_content():
    loaded = oigsat.load(ROWS, points=POINTS)
    again = oigsat.load(io.StringIO(NAMED), names="who")
    assert loaded == again and len({loaded, again}) == 1
    others = [oigsat.load(ROWS), oigsat.load(ROWS[1:], points=POINTS), loaded.with_labels("0123")]
    assert all(loaded != other for other in [*others, ROWS])
    assert list(loaded) == sorted(expected()[1])
    assert np.asarray(loaded).tolist() == list(map(list, loaded))
    assert np.asarray(loaded, int).tolist() == sorted(ROWS)


@pytest.mark.parametrize("rows", [[[1, 2]], [[-1, 0]], [["a", "b"]], None])
def test_rows_of_labels_are_not_taken_for_places(rows):
    with pytest.raises(oigsat.InputError):
        oigsat.load({"points": ["p", "q"], "labels": ["1", "2"], "rows": rows})


def test_a_clean_file_gets_one_line_on_what_was_read(saved, command):
    (line,) = command("solve", saved(NAMED + "h5,0,0,0\n"), "--names", "who").err.splitlines()
    assert "4 hypotheses (1 repeat merged), 3 points, 3 labels" in line and "'who' names" in line


def runs(row):
    return "".join(map(str, row)).replace("0", " ").split()


@pytest.mark.parametrize(
    ("family", "labels", "belongs"),
    [
        ("cube:4,3", 3, lambda row: True),
        ("ball:4,2", 2, lambda row: sum(row) <= 2),
        ("thresholds:4", 2, lambda row: sorted(row, reverse=True) == list(row)),
        ("intervals:4", 2, lambda row: len(runs(row)) <= 1),
    ],
)
def test_families_are_their_definitions(family, labels, belongs):
    rows = filter(belongs, product(range(labels), repeat=4))
    assert content_of(oigsat.load(family)) == expected(["x1", "x2", "x3", "x4"], rows)


def test_a_random_family_never_changes():
    """People cite these by their parameters."""
    assert [oigsat.load(f"random:6,3,{rows},1").digest[:16] for rows in (9, 400)] == [
        "339ad813b0bcc112",
        "77805dc199bfffa0",
    ]
    assert len(oigsat.load("random:6,3,400,1")) == 400


PIECES = [*'01a,;\t "\n\r{}[]:|#.-é\0', "1.0", "null", '"hypotheses"', '"points"', "\ufeff", "1e9"]
SEEDS = ["", CLEAN, NAMED, json.dumps({"hypotheses": ROWS}), "{a,b}\n{}\n", "01\n10", "[0]\n[1]"]
SEEDS += ["# a b\n0 1\n1 1\n", "a b\n1 0 1\n2 1 1\n", "|a|b|\n|-|-|\n|0| |\n", "p hs 2 2\n1\n1 2\n"]
SEEDS += ["@relation r\n@attribute a {0,1}\n@data\n{0 1}\n0\n", "B\n\n2\n1\n\ng\nh\nm\nX\n.\n"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def assert_read_or_refused(path, **options):
    try:
        points, rows = content_of(oigsat.load(path, **options))
    except oigsat.InputError as error:
        assert str(error) and "\n" not in str(error)
    else:
        assert rows and all(len(row) == len(set(points)) and all(row) for row in rows)


@settings(max_examples=1000)
@given(
    st.sampled_from(SEEDS),
    st.lists(st.tuples(st.integers(0, 60), st.integers(0, 3), st.sampled_from(PIECES))),
    st.sampled_from(["csv", "json", "words", "sets", "txt", "jsonl", "arff", "cxt", "hgr"]),
    st.fixed_dictionaries(
        {},
        optional={"header": st.booleans(), "transpose": st.booleans()}
        | {"names": st.just(1), "blank": st.just(0)},
    ),
)
def test_no_text_crashes_a_reader(folder, text, edits, suffix, options):
    for start, length, piece in edits:
        text = text[:start] + piece + text[start + length :]
    (folder / f"c.{suffix}").write_bytes(text.encode())
    assert_read_or_refused(folder / f"c.{suffix}", **options)


@settings(max_examples=300)
@given(st.sampled_from("iUf"), st.lists(st.tuples(st.integers(0, 175), st.binary(max_size=2))))
def test_no_damage_crashes_the_npy_reader(folder, kind, edits):
    stream = io.BytesIO()
    np.save(stream, np.array(ROWS).astype(kind))
    content = bytearray(stream.getvalue())
    for start, piece in edits:
        content[start : start + len(piece)] = piece
    (folder / "c.npy").write_bytes(content)
    assert_read_or_refused(folder / "c.npy")
