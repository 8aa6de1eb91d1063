"""Whatever tool saved a class, it is read rightly, or refused with the cause."""

import bz2
import gzip
import io
import json
import lzma
import sys
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook
from scipy.io import arff

import oigsat

FILES = Path(__file__).parent / "data" / "files"
ROWS = list(product((0, 1), repeat=3))[:7]
FRAME = pd.DataFrame(ROWS, columns=list("pqr"))
NAMED = FRAME.set_axis([f"h{number}" for number in range(7)]).rename_axis("model")
PLAIN = FRAME.to_csv(index=False)
LONG = NAMED.reset_index().melt("model", var_name="point", value_name="label")
CODECS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress}


def each(form, separator=",", zero="0", one="1"):
    """A line for each row; ``form`` takes its cells and its number."""
    cells = (separator.join((zero, one)[label] for label in row) for row in ROWS)
    return "".join(form.format(row, number) + "\n" for number, row in enumerate(cells, 1))


def sets(form, empty, separator=", ", member="{}"):
    rows = ([member.format(x) for x, y in zip("pqr", row, strict=True) if y] for row in ROWS)
    return "".join((form % separator.join(row) if row else empty) + "\n" for row in rows)


ARFF = "% demo\n@RELATION 'a b'\n@attribute 'p' {0, 1}\n"
ARFF += "@ATTRIBUTE q\tNUMERIC\n@attribute r{0,1}\n@DATA\n"
NUMERIC = "@relation r\n" + "".join(f"@attribute {x} real\n" for x in "pqr") + "@data\n"
CXT = "7\n3\n\n" + each("{1}") + "p\nq\nr\n" + each("{}", "", ".", "X")
SPARSE = "".join(
    "{" + ", ".join(f"{x} 1" for x in range(3) if row[x]) + "} % a note\n" for row in ROWS
)
EDGES = "1\n2\n3\n1 2\n1 3\n2 3\n"


@pytest.fixture
def saved(tmp_path):
    def save(content, name):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def rows_of(hypotheses):
    return [tuple(map(int, hypotheses.row(index))) for index in range(len(hypotheses))]


@pytest.mark.parametrize(
    "case", json.loads((FILES / "index.json").read_text()), ids=lambda case: case["args"]
)
def test_the_reported_files(case, command, monkeypatch):
    monkeypatch.chdir(FILES)
    name, right = case["args"].split()[1], case["right"]
    outcome = command(*case["args"].split(), "--json")
    read, *messages = outcome.err.replace(name, "").splitlines()
    messages = [line for line in messages if not line.startswith("oigsat: read ")]
    if outcome.status == 0 and not messages:
        assert f"{right['hypotheses']} hypotheses, {right['points']} points" in read
        assert outcome.json["alpha"] == right["alpha"]
    else:
        assert any(word in "".join(messages or [read]) for word in case["or_a_message_with"])


READ = {
    "write.table": ("c.txt", '"p" "q" "r"\n' + each('"{1}" {0}', " "), {}),
    "write.table, commas": ("c.csv", "p,q,r\n" + each("h{1},{0}"), {}),
    "write.table, --header": ("c.tsv", "p\tq\tr\n" + each("{1}\t{0}", "\t"), {"header": True}),
    "write.table, title": ("c.csv", "My class\np,q,r\n" + each("{1},{0}"), {}),
    "to_string": ("c.txt", FRAME.to_string(), {}),
    "to_string, named index": ("c.txt", NAMED.to_string(), {}),
    "to_string, --names": ("c.txt", NAMED.rename_axis(None).to_string(), {"names": 1}),
    "to_string, numbered": ("c.txt", pd.DataFrame(ROWS).to_string(), {"points": "pqr"}),
    "to_string, transposed": ("c.txt", FRAME.T.to_string(), {"transpose": True}),
    "title of two words": ("c.txt", "My class\nid p q r\n" + each("h{1} {0}", " "), {"names": 1}),
    "comments": ("c.csv", '# a, "b, c\n' + PLAIN + "# 1,1,1\n#\n## end\n", {}),
    "comment as wide as the table": ("c.txt", "# made by me\np q r\n" + each("{}", " "), {}),
    "comment above numbers": (
        "c.txt",
        "# made by me\n7 8 9\n" + each("{}", " "),
        {"points": "pqr"},
    ),
    "savetxt, numbered": ("c.csv", "# 1,2,3\n" + each("{}"), {"points": "pqr"}),
    "# above the names": ("c.txt", "# p q r\n" + each("h{1} {0}", " "), {"names": "#"}),
    "savetxt": ("c.txt", "# made by me\n# p q r\n" + each("{}", " ") + "# seed is 42\n", {}),
    "savetxt, commas": ("c.csv", "# p,q,r\n" + each("{}") + "# 1,1,1\n", {}),
    "row commented out": ("c.csv", "# 1,1,1\n" + each("{}"), {"header": False, "points": "pqr"}),
    "Markdown": ("c.md", "# Title\n\n|p|q|r|\n|-|-|-|\n" + each("|{}|", "|"), {}),
    "Markdown, aligned": ("c.md", "p | q | r\n:- | -: | :-:\n" + each("{}", " | "), {}),
    "Markdown, index": ("c.md", "|  |p|q|r|\n|--:|--:|--:|--:|\n" + each("|{1}|{0}|", "|"), {}),
    "Markdown, no margins": ("c.md", "p | q | r\n- | - | -\n" + each("{}", " | "), {}),
    "tabulate": ("c.txt", "    p   q   r\n--  --  --  --\n" + each("{1} {0}", "   "), {}),
    "boxed": ("c.txt", "+---+---+\n|p|q|r|\n+===+===+\n" + each("|{}|\n+---+---+", "|"), {}),
    "psql": ("c.txt", " p | q | r\n---+---+---\n" + each(" {}", " | "), {}),
    "records": ("c.jsonl", FRAME.to_json(orient="records", lines=True), {}),
    "one array as lines": ("c.jsonl", FRAME.to_json(orient="records", indent=1), {}),
    "lists": ("c.ndjson", each("[{}] \n"), {"points": "pqr"}),
    "Python sets": ("c.sets", sets("{%s}", "set()", member="'{}'"), {}),
    "frozensets": ("c.txt", sets("frozenset({%s})", "frozenset()"), {}),
    "LaTeX": ("c.sets", sets(r"\{%s\}", r"\emptyset"), {}),
    "LaTeX rows": ("c.tex", sets(r"$\left\{%s\right\}$, \\", r"$\varnothing$, \\"), {}),
    "itemsets": ("c.dat", sets("%s ", "set()", " "), {"input_format": "sets"}),
    "crosses": ("c.csv", ",p,q,r\n" + each("h{1},{0}", zero=""), {"blank": 0}),
    "crosses, no names": ("c.csv", "p,q,r\n" + each("{}", zero=""), {"blank": "0"}),
    "crosses, margin": (
        "c.csv",
        "id,p,q,r,\n" + each("h{1},{0},", zero="") + ",,,,\n,,,,\n",
        {"blank": 0, "names": "id"},
    ),
    "crosses, no header": (
        "c.csv",
        each("{}", zero=""),
        {"blank": 0, "header": False, "points": "pqr"},
    ),
    "crosses, Markdown": ("c.md", "|p|q|r|\n|-|-|-|\n" + each("|{}|", "|", " "), {"blank": 0}),
    "ARFF": ("c.arff", ARFF + each("{} % a note", ", ", one="'1'"), {}),
    "ARFF, sparse": ("c.txt", ARFF + SPARSE, {}),
    "ARFF, unknowns": ("c.arff", ARFF + each("{}", zero="?"), {"blank": 0}),
    "ARFF, spelt numbers": ("c.arff", NUMERIC + each("{}", ",", "-0.0", "01"), {}),
    "ARFF, sparse and numeric": ("c.arff", NUMERIC + SPARSE.replace(" 1}", " 1e0}"), {}),
    "context, comment": ("c.cxt", "B\n\n" + CXT.replace("\n\n", "\nby me\n"), {}),
    "context, comment, no suffix": ("c.txt", "B\nb\n" + CXT.replace("\n\n", "\n1 2\n"), {}),
    "context, no fifth line": ("c.cxt", "B\n\n" + CXT.replace("\n\n", "\n"), {}),
    "NumPy's strings": ("c.sets", sets("{%s}", "set()", member="np.str_('{}')"), {}),
    "context": ("c.cxt", "B\n\n" + CXT, {}),
    "context, named": ("c.txt", "B\nanimals\n" + CXT.replace("X", "x"), {}),
    "context, no name line": ("c.cxt", "B\n" + CXT, {}),
}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("kind", READ)
def test_it_is_read_rightly_and_quietly(kind, ending, saved, caplog):
    name, text, options = READ[kind]
    loaded = oigsat.load(saved(text.replace("\n", ending), name), **options)
    assert (loaded.points, rows_of(loaded)) == (tuple("pqr"), ROWS)
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


@pytest.mark.parametrize("kind", [kind for kind in READ if READ[kind][0] in ("c.txt", "c.csv")])
def test_standard_input_is_read_alike(kind, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(READ[kind][1].encode())))
    assert rows_of(oigsat.load("-", **READ[kind][2])) == ROWS


def test_arff_agrees_with_scipy(saved):
    text = "@relation r\n@attribute a {'x y',z}\n@attribute b {u,v}\n@data\n'x y',u\nz,u\nz,v\n"
    theirs = arff.loadarff(io.StringIO(text))[0].tolist()
    assert oigsat.load(saved(text, "c.arff")).digest == oigsat.load(theirs, points="ab").digest


@pytest.mark.parametrize("kind", ["{1.1,1.10}", "string"])
def test_the_words_of_arff_stay_apart(kind, saved, command):
    path = saved(f"@relation r\n@attribute a {kind}\n@data\n1.1\n1.10\n", "c.arff")
    loaded = oigsat.load(path)
    assert (len(loaded), loaded.labels, loaded.label_index("1.10")) == (2, ("1.1", "1.10"), 1)
    assert "cannot tell" in command("solve", path, "--undefined", "1.10").error


def test_arff_declares_the_labels_of_the_columns_that_are_read(saved):
    text = "@relation r\n@attribute id {g,h}\n@attribute a {-1,0,+1}\n@data\ng,-1\nh,+1\n"
    path = saved(text, "c.arff")
    for options in ({"names": "id"}, {"drop": "id"}, {"names": "id", "transpose": True}):
        assert oigsat.load(path, **options).labels == ("-1", "0", "1")
    loaded = oigsat.load(path, names="id")
    assert oigsat.solve(loaded, loss="absolute").alpha == 1
    assert oigsat.solve(loaded, loss="absolute", labels=[-1, 1]).alpha == 2


@pytest.mark.parametrize("one", ["np.int64(1)", "np.float32(1.0)", "tensor(1)"])
def test_a_printed_scalar_is_its_value_in_a_set(one, saved):
    loaded = oigsat.load(saved(f"{{{one}}}\n{{1, np.uint8(0)}}\n", "c.sets"))
    assert (loaded.points, rows_of(loaded)) == (("0", "1"), [(0, 1), (1, 1)])


@pytest.mark.parametrize("start", ["c a note\np hs 4 6\n", "% a note\n6 4\n"])
def test_a_hypergraph_keeps_its_unused_vertices(start, saved):
    loaded = oigsat.load(saved(start + EDGES, "c.hgr"))
    assert rows_of(loaded) == [(*row, 0) for row in ROWS[1:]]


def test_blank_fills_python_objects_too():
    assert rows_of(oigsat.load(FRAME.replace(0, np.nan), blank=0)) == ROWS
    for source, blank in (("cube:2", 0), (ROWS, " ")):
        with pytest.raises(oigsat.InputError, match="--blank"):
            oigsat.load(source, blank=blank)


REFUSED = [
    ("c.dat", EDGES, "--input-format sets"),
    ("c.dat", "1 2 3\n1 2\n2 3\n3\n", "--input-format sets"),
    ("c.dat", "1 2\n1 3\n2 3\n", "--input-format sets"),
    ("c.csv", "bread\nbread milk\nmilk tea\ntea\nbread tea\n", "one column"),
    ("c.txt", "a b\nc\nd\ne f\ng\n", "one column"),
    ("c.sets", "\\{1,\\,2\\}\n", "not plainly one point"),
    ("c.csv", "rows\n" + each("{}", ":"), "one column"),
    ("c.csv", ",pred\n" + each('h{1},"[{0}]"'), "one column"),
    ("c.csv", ",pred\n" + each("h{1},{0}", " ", "no", "yes"), "one column"),
    ("c.txt", each("[{}]"), "jsonl"),
    ("c.txt", each("({})"), "jsonl"),
    ("c.txt", each('["{}"]', '","'), "jsonl"),
    ("c.csv", "p,q,r\n" + each("[{}]"), "bracket"),
    ("c.csv", "p,q,r\n" + each("array([{}])", ", "), "bracket"),
    ("c.txt", "p q r\n" + each("({})", " ", "'a'", "'b'"), "bracket"),
    ("c.txt", str(np.array(ROWS)), "not JSON"),
    ("c.csv", "p,q\n" + each("{}"), "column 3 is missing"),
    ("c.csv", "h0,1,0\n" + each("h{1},{0}"), "column 4 is missing"),
    ("c.csv", ",0,1,2\n" + each("{1},{0}") + "8,7,8,9\n" * 2 + ",0,1,2\n", "--header"),
    ("c.csv", NAMED.to_csv().removeprefix("model") + "Total,3,3,3\n", "'Total'"),
    ("c.csv", pd.concat([FRAME, FRAME.agg(["mean", "std"])]).to_csv(), "'mean'"),
    ("c.csv", LONG.set_index("model").to_csv(), "long table", "--names", "model"),
    ("c.csv", PLAIN + "r,p,q\n1,1,1\n", "row 9 repeats the header", "--header"),
    ("c.csv", 2 * ("1,2,3\n" + each("{}")), "row 9 repeats the header", "--header"),
    ("c.csv", "p,q\nX,\n,X\nX,X\n", "--blank LABEL"),
    ("c.csv", ",p,q\nh1,X,\n,,\nh2,,X\n", "row 3 has no name", "--blank", "0", "--header"),
    ("c.sets", "empty\n{a}\n", "row 1 ('empty')"),
    ("c.sets", "character(0)\n{a}\n", "row 1"),
    ("c.sets", "{a}\n{a, b}\ntwo sets\n", "row 3"),
    ("c.sets", "h1 = {a}\nh2 = {a, b}\n", "row 1"),
    ("c.sets", "[]\n[1]\n[1, 2]\n", "row 1"),
    ("c.sets", "h1: a\nh2: a b\n", "row 1"),
    ("c.sets", "1 #SUP: 3\n1 2 #SUP: 2\n", "row 1"),
    ("c.sets", "@CONVERTED_FROM_TEXT\n1 2\n", "row 1"),
    ("c.sets", "1 -1 2 -1 -2\n", "row 1"),
    ("c.sets", "1 (3)\n1 2 (2)\n", "row 1"),
    ("c.sets", "{(0,1), (1,1)}\n", "not plainly one point"),
    ("c.sets", "{1, ..., 5}\n", "not plainly one point"),
    ("c.jsonl", "[0, 1]\n[1,\n", "not JSON"),
    ("c.arff", ARFF + "0,1\n", "row 7 has 2 values for 3"),
    ("c.arff", ARFF + "0,?,1\n", "--blank LABEL"),
    ("c.arff", ARFF + "0,1,1,{5}\n", "weight"),
    ("c.arff", ARFF + "{3 1}\n", "below 3"),
    ("c.arff", ARFF + "{0 1, 0 0}\n", "once"),
    ("c.arff", ARFF + "0,'1,1\n", "unclosed quote"),
    ("c.arff", ARFF + "0,1,2\n", "row 7: '2' is not declared for 'r'"),
    ("c.arff", ARFF + "1.0,1,1\n", "'1.0' is not declared"),
    ("c.arff", ARFF + "{2 yes}\n", "'yes' is not declared"),
    ("c.arff", ARFF + "0,one,1\n", "'q' is numeric, but 'one' is not"),
    ("c.arff", ARFF + "# 1 1\n", "'#' is not declared"),
    ("c.arff", "# a note\n" + ARFF, "% comment"),
    ("c.arff", ARFF.replace("NUMERIC", "relational"), "row 4: an @attribute is"),
    ("c.arff", ARFF.replace("{0,1}", "{0,1"), "row 5: an @attribute is"),
    ("c.cxt", "B\n\n" + CXT.replace("\n\n", "\n") + "XXX\n", "17 lines"),
    ("c.arff", PLAIN, "@attribute"),
    ("c.cxt", PLAIN, "starts with B"),
    ("c.cxt", "B\n\n" + CXT[:-4], "17 lines"),
    ("c.cxt", "B\n\n" + CXT.replace("XX.", "X?."), "row 22"),
    ("c.hgr", "p hs 3 7\n" + EDGES, "promises 7"),
    ("c.hgr", "p hs 2 6\n" + EDGES, "'3'"),
    ("c.hgr", "6 3 1\n" + EDGES, "weights"),
    ("c.hgr", "p hs 999999999 1\n1\n", "too large"),
    ("c.csv", gzip.compress(PLAIN.encode()), "compressed"),
    ("c.csv.gz", gzip.compress(PLAIN.encode())[:-9], "cannot decompress"),
    ("c.csv.xz", PLAIN, "cannot decompress"),
]


@pytest.mark.parametrize("case", REFUSED, ids=lambda case: f"{case[0]}: {case[2]}")
def test_what_does_not_plainly_fit_is_refused(case, saved, command):
    name, content, cause, *options = case
    assert cause in command("info", saved(content, name), *options).error


MISSING = ["None", "\\N", "NULL", "#NUM!", "NA", "n/a", "?", "-", ".", "—", "unknown"]
DOUBTFUL = [
    ("c.csv", PLAIN + "True,1,1\n", "row 9, column 1 ('p') has 'True'"),
    ("c.csv", PLAIN + "np.int64(1),1,1\n", "'np.int64(1)'"),
    ("c.csv", "p,q\n0,FALSE\n1,TRUE\n", "'FALSE'"),
    ("c.csv", "p,q\nT,F\nTRUE,F\n", "'TRUE'"),
    ("c.csv", "p,q\ncat,dog\ncat.,dog\n", "'cat.'"),
    ("c.csv", "p,q\ncat,dog\n'cat',dog\n", "case or spelling"),
    ("c.csv", 'p,q\ncat,dog\n"""cat""",dog\n', "case or spelling"),
    ("c.csv", "p,q\ncat,dog\nb'cat',dog\n", "case or spelling"),
    ("c.csv", PLAIN + "**1**,1,1\n", "case or spelling"),
    ("c.csv", PLAIN + "01,1,1\n", "case or spelling"),
    *(("c.csv", PLAIN + f"1,{x},1\n", f"row 9, column 2 ('q') has {x!r}") for x in MISSING),
    ("c.csv", "p,q\nyes,no\nno,-\n", "missing value"),
    ("c.csv", "p,Notes\n0,seen\n1,seen\n", "--drop 'Notes'"),
    ("c.csv", "method,a,b\nsvm,0,0\nknn,0,1\nsvm,1,0\ntree,1,1\n", "--names 'method'"),
    ("c.csv", "p,q\nnot sure,no\nnot_sure,no\n", "case or spelling"),
    ("c.words", "01\n1*\n", "--undefined '*'"),
    ("c.csv", PLAIN + "1,1,u\n", "marks no cell", "--undefined", "U"),
    ("c.csv", "who,a,b\nsvm,0,0\nknn,0,1\ntree,1,0\n", "--names 'who'"),
    ("c.csv", "a,b,by\nno,no,svm\nno,yes,knn\nyes,no,tree\n", "--names 'by'"),
    ("c.csv", "k,a,b\n0,0,0\n1,0,1\n2,1,0\n", "--drop 'k'"),
    ("c.csv", "case,tall,old\n17,0,0\n45,0,1\n23,1,0\n88,1,1\n", "--drop 'case'"),
    ("c.csv", each("{1},{0}"), "--drop 1", "--no-header"),
    ("c.csv", "p,q\ncm,kg\n0,0\n0,1\n", "row 2 ('cm', 'kg')"),
    ("c.sets", "cat dog\n{ant}\n{bee}\n", "row 1"),
    ("c.sets", "\na\nb\n", "row 1 is blank"),
    ("c.csv", PLAIN + "#1,1,1\n", "comment"),
    ("c.csv", PLAIN + "// 1,1,1\n", "comment"),
    ("c.csv", PLAIN + "1,1,1 # new\n", "comment"),
    ("c.csv", NAMED.to_csv() + "#h8,1,1,1\n", "comment", "--names", "model"),
    ("c.csv", PLAIN + "a,b,c\n1,1,1\n", "row 9 ('a', 'b', 'c') shares no label"),
    ("c.csv", 2 * ("0,1,2\n" + each("{}")), "row 9 repeats the header", "--header"),
    ("c.csv", "p,q,r\n-,-,-\n" + each("{}"), "row 2"),
    ("c.txt", repr(np.array(ROWS)), "markup", "--no-header"),
    ("c.txt", each("[1] {}", " "), "markup", "--no-header"),
    ("c.csv", "who,word\n" + each("h{1},{0}", ""), "--names 'who'"),
    ("c.csv", "who,word\n" + each("h{1},{0}", ""), "one column", "--names", "who"),
    ("c.csv", PLAIN + "Total,3,3\n", "'Total'"),
    ("c.csv", LONG.set_axis(list("abc"), axis=1)[list("cab")][:-2].to_csv(), "long table"),
    ("c.csv", FRAME.stack().to_csv(header=False), "long table", "--no-header"),
    ("c.txt", each("{{{}}}"), "repeats a point"),
    ("c.sets", "{\\emptyset}\n{a}\n", "row 1"),
    ("c.txt", "p & q \\\\\n0 & 1 \\\\\n1 & 1 \\\\\n", "markup", "--header"),
    ("c.txt", each('"{}"', ""), "markup"),
    ("c.csv", PLAIN + "104,105,106\n1,1,1\n", "row 9"),
    ("c.csv", PLAIN + "3,3,3\n", "total or mean"),
    ("c.csv", PLAIN + "0.43,0.43,0.43\n", "total or mean"),
    ("c.csv", NAMED.to_csv() + "Yhteensä,3,3,3\n", "total or mean", "--names", "model"),
    ("c.csv", ",p,q\na,0,1\nb,1,0\nsum,1,1\n", "'sum'"),
    ("c.csv", FRAME.assign(Total=FRAME.sum(axis=1)).to_csv(), "'Total'"),
    ("c.csv", LONG.to_csv(), "long table"),
    ("c.csv", LONG.to_csv(header=False, index=False), "long table", "--no-header"),
    ("c.csv", LONG[["point", "model", "label"]].to_csv(), "long table"),
    ("c.csv", LONG[LONG.label == 1].to_csv(columns=["model", "point"]), "long table"),
    ("c.csv", "p,pred\n" + each("0,[{}]", " "), "list"),
    ("c.csv", ",pred\n" + each("h{1},{0}", "", "a", "b"), "one column"),
    ("c.sets", "Concepts\n{}\n{a}\n", "row 1 ('Concepts')"),
    ("c.sets", "items\n1 2\n3\n", "row 1 ('items')"),
    ("c.sets", "empty\na\na b\n", "row 1 ('empty')"),
    ("c.sets", "a\n\na b\n", "row 2 is blank"),
]


@pytest.mark.parametrize("case", DOUBTFUL, ids=lambda case: f"{case[0]}: {case[2]}")
def test_a_doubt_is_refused_unless_the_table_is_taken_as_written(case, saved, command):
    name, content, cause, *options = case
    error = command("info", saved(content, name), *options).error
    assert cause in error and "--as-written" in error
    assert command("info", saved(content, name), *options, "--as-written").status == 0


def test_as_written_in_python(saved):
    path = saved("a,b\n0,0\n0,1\n1,0\n1,NA\n", "c.csv")
    rows = [["0", "0"], ["0", "1"], ["1", "0"], ["1", "NA"]]
    for source in (path, pd.DataFrame(rows, columns=["a", "b"])):
        with pytest.raises(oigsat.InputError, match="'NA'"):
            oigsat.solve(source)
        assert oigsat.load(source, as_written=True) == oigsat.load(rows, points="ab")
        assert oigsat.solve(source, fractional=True, as_written=True).alpha == Fraction(3, 4)
        assert oigsat.extremal(within=source, maximize="size", as_written=True).value == 4
    assert len(oigsat.load(saved(json.dumps(rows), "c.json"))) == 4
    assert oigsat.load(saved("a\n\nb\n", "c.sets"), as_written=True) == oigsat.load(
        [{"a"}, set(), {"b"}]
    )


def test_merged_cells_are_refused_only_among_the_labels(tmp_path):
    book = Workbook()
    for row in (["A\ntitle"], ["kind", "a", "b"], ["u", 0, 0], [None, 1, 0], ["v", 1, None]):
        book.active.append(row)
    book.active.merge_cells("A1:C1")
    book.active.merge_cells("A3:A4")
    book.save(path := tmp_path / "c.xlsx")
    assert rows_of(oigsat.load(path, drop="kind", blank=1)) == [(0, 0), (1, 0), (1, 1)]
    book.active.merge_cells("B5:C5")
    book.save(path)
    with pytest.raises(oigsat.InputError, match="B5:C5 are merged"):
        oigsat.load(path, drop="kind", blank=0)
    assert rows_of(oigsat.load(path, drop="kind", blank=0, as_written=True)) == [(0, 0), (1, 0)]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("p q r\n# . .\n. # .\n# # .\n", ["#..", ".#.", "##."]),
        ("|p|q|\n|-|-|\n|+|-|\n|-|+|\n", ["+-", "-+"]),
        ("p q\n- -\n0 +\n", ["--", "0+"]),
        ("p,q\nX,O\n.,X\n", ["XO", ".X"]),
        ("a,b,c\n0,0,0\n1,0,1\n2,1,0\n3,1,1\n", ["000", "101", "210", "311"]),
        ("p,q\n0,0\n0,1\n1,0\n1,1\nu,u\n", ["00", "01", "10", "11", "uu"]),
        ("set,get\n0,1\n1,1\n", ["01", "11"]),
        ("p\n10\n11\n12\n", [["10"], ["11"], ["12"]]),
        ("p,q\nf,n\nn,n\n", ["fn", "nn"]),
        ("a,b,c\n0,0,0\n1,0,1\n2,1,0\n", ["000", "101", "210"]),
        ("x1,x2\n1,0\n2,0\n3,1\n4,1\n", ["10", "20", "31", "41"]),
        ("legs,tail,fur\n0,0,0\n1,0,1\n2,1,0\n", ["000", "101", "210"]),
        ("p,q\n0,0\n\n,\n0,1\n1,0\n1,1\n2,2\n", ["00", "01", "10", "11", "22"]),
        ("p,q\ny,y\ny,n\nn,y\nm,m\n", ["yy", "yn", "ny", "mm"]),
        ("p,q\naverage,good\ngood,good\n", [["average", "good"], ["good", "good"]]),
        ("p,count,mean\n0,0,1\n1,0,0\n0,1,1\n", ["001", "100", "011"]),
        ("p,q\n#f00,#0f0\n#f00,#f00\n", [["#f00", "#0f0"], ["#f00", "#f00"]]),
        ("p,q\n000,001\n001,001\n", [["000", "001"], ["001", "001"]]),
        ('p,q\n"(0, 1)","(1, 1)"\n', [["(0, 1)", "(1, 1)"]]),
        ("p,q\n'+ve,'-ve\n+ve,+ve\n", [["+ve", "-ve"], ["+ve", "+ve"]]),
        (f"p,q\n{0.1:.18e},0.1\n", [["0.1", "0.1"]]),
        ("p|q\n-|-\n+|-\n", ["--", "+-"]),
        ("p,q\n---,---\n+,---\n", [["---", "---"], ["+", "---"]]),
        ('p,q\n"(0, 1]",a\n"(1, 2]",a\n', [["(0, 1]", "a"], ["(1, 2]", "a"]]),
        ("p\ngood\nvery good\nNew York\n", [["good"], ["very good"], ["New York"]]),
        (",p,q\nmean,0,1\nmedian,1,1\nmode,0,0\n", ["01", "11", "00"]),
    ],
)
def test_labels_that_resemble_something_else_stay_labels(text, rows, saved):
    loaded = oigsat.load(saved(text, "c.csv"))
    assert set(map(loaded.row, range(len(loaded)))) == set(map(tuple, rows))


def test_a_count_beside_truth_values_is_no_slip(saved, command):
    path = saved("tail,legs\ntrue,0\nfalse,0\ntrue,4\n", "c.csv")
    assert len(command("solve", path).err.splitlines()) == 1


@pytest.mark.parametrize("codec", CODECS)
def test_every_format_may_be_compressed(codec, saved):
    array = io.BytesIO()
    np.save(array, np.array(ROWS))
    texts = {"csv": PLAIN, "json": json.dumps(ROWS), "txt": each("{}", ""), "arff": ARFF + SPARSE}
    texts |= {"sets": sets("%s", "{}"), "CXT": "B\n\n" + CXT}
    contents = {suffix: text.encode() for suffix, text in texts.items()} | {"npy": array.getvalue()}
    for suffix, content in contents.items():
        assert rows_of(oigsat.load(saved(CODECS[codec](content), f"c.{suffix}.{codec}"))) == ROWS


@pytest.mark.parametrize("padding", [0, 4, 200_000])
@pytest.mark.parametrize("codec", CODECS)
def test_every_stream_of_a_compressed_file_is_read(codec, padding, saved):
    streams = [CODECS[codec](line.encode()) + bytes(padding) for line in PLAIN.splitlines(True)]
    assert rows_of(oigsat.load(saved(b"".join(streams), f"c.csv.{codec}"))) == ROWS


@pytest.mark.parametrize("codec", CODECS)
def test_a_damaged_later_stream_is_refused(codec, saved, command):
    first, later = CODECS[codec](PLAIN.encode()), CODECS[codec](b"1,1,1\n")
    flipped = later[:-6] + bytes([later[-6] ^ 255]) + later[-5:]
    for tail in (b"?" + later[1:], flipped, later[:-5], later[:1], b"1,1,1\n"):
        assert "cannot decompress" in command("info", saved(first + tail, f"c.csv.{codec}")).error


@pytest.mark.parametrize("codec", CODECS)
def test_the_size_limit_holds_once_decompressed(codec, saved, command):
    path = saved(CODECS[codec](b"01\n" * 100_000), f"c.words.{codec}")
    error = command("info", path, "--max-file-size", 5000).error
    assert "once decompressed, is too large: at least 5,001 bytes" in error


def test_a_running_count_is_never_given_as_the_total(saved, command, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"01\n" * 9000)))
    small = ["--max-graph-size", 10]
    for arguments in (
        ["cantor:40"],
        ["ball:60,30"],
        ["cube:70"],
        ["-", "--max-file-size", 10],
        [saved("01\n" * 9000, "c.words"), *small],
        [saved(ARFF + SPARSE, "c.arff"), *small],
        [saved(PLAIN, "c.csv"), *small],
        [saved(json.dumps(ROWS), "c.json"), *small],
    ):
        error = command("solve", *arguments).error
        assert "too large: at least" in error or "too large: over" in error
