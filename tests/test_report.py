"""Pictures, tables and NetworkX graphs; a user's text stays text in each."""

import csv
import io
from fractions import Fraction
from xml.etree import ElementTree

import brute
import matplotlib.image
import networkx as nx
import pytest
from matplotlib.figure import Figure

import oigsat
from oigsat.drawing.plot import draw_curves

FIGURE_1 = ["000", "100", "010"]
AWKWARD = ["a_b", "<b>", "[red]", "=1+1", "$x$", "50%&"]
STAR = {"points": ["p_1", "<q>"], "hypotheses": [[label, "[red]"] for label in AWKWARD]}
VIEWS = [
    {},
    {"bipartite": True, "orientation": True},
    {"fractional": True, "witness": True, "orientation": True},
    {"agnostic": True, "witness": True},
    {"levels": True},
    {"levels": True, "bipartite": True},
]


def texts_of(markup):
    return [text.strip() for text in ElementTree.fromstring(markup).itertext()]


@pytest.mark.parametrize("view", VIEWS, ids=str)
@pytest.mark.parametrize("source", [FIGURE_1, "cube:2,3", STAR], ids=["figure", "grid", "star"])
def test_every_view_in_every_format(source, view, tmp_path):
    for suffix in ("svg", "png", "tex"):
        drawing = oigsat.draw(source, tmp_path / f"g.{suffix}", **view)
    if drawing.alpha is not None:
        setting = {key: view.get(key, False) for key in ("agnostic", "fractional")}
        assert drawing.alpha == oigsat.solve(source, acyclic="levels" in view, **setting).alpha
    assert len(texts_of((tmp_path / "g.svg").read_bytes())) > drawing.vertices
    assert matplotlib.image.imread(tmp_path / "g.png")[..., :3].min() < 0.3
    tikz = (tmp_path / "g.tex").read_text()
    assert tikz.count(r"\node") >= drawing.vertices and r"\end{tikzpicture}" in tikz


def test_figure_1_has_the_vertices_and_edges_of_the_paper():
    def shown(**view):
        texts = texts_of(oigsat.draw(FIGURE_1, **view)._repr_svg_())
        return {"".join(c for c in text if c in "01?") for text in texts}

    assert shown() >= set(FIGURE_1)
    assert shown(bipartite=True) >= {*FIGURE_1, "?00", "0?0", "00?", "1?0", "10?", "?10", "01?"}


def test_labels_stay_text_in_pictures(tmp_path):
    svg = " ".join(texts_of(oigsat.draw(STAR)._repr_svg_()))
    assert all(label in svg for label in AWKWARD)
    oigsat.draw(STAR, tmp_path / "g.tex")
    tikz = (tmp_path / "g.tex").read_text()
    assert all(text in tikz for text in (r"a\_b", r"\textless{}b", r"\$x\$", r"50\%\&"))


def test_labels_stay_text_in_tables():
    result = oigsat.regularizer(STAR)
    table = result.table()
    assert all(label in str(result) for label in AWKWARD)
    assert set(texts_of(table.to_html())) >= {*AWKWARD, "<q>"}
    assert set(texts_of(f"<div>{result._repr_html_().replace('<br>', '')}</div>")) >= set(AWKWARD)
    cells = {row[0] for row in csv.reader(io.StringIO(table.to_csv()))}
    assert cells == {"p_1", "'=1+1", *AWKWARD} - {"=1+1"}
    assert all(text in table.to_latex() for text in (r"p\_1", "{[}red{]}", r"50\%\&"))


def test_a_label_cannot_control_the_terminal(command, tmp_path):
    (tmp_path / "c.json").write_text('{"points": ["\\u001b[2J"], "hypotheses": [["\\u001b"], [1]]}')
    for job in (["regularizer"], ["info"], ["hall", "-n", 1], ["solve", "--enumerate", 2]):
        outcome = command(job[0], tmp_path / "c.json", *job[1:])
        assert outcome.status == 0 and "\x1b" not in outcome.out + outcome.err, job


@pytest.mark.parametrize("labels", [None, 3])
def test_the_bipartite_networkx_graph_is_the_definition(labels):
    for seed in range(10):
        rows = brute.random_rows(seed)
        credit, edges = brute.graph(rows, None, labels)
        options = {"agnostic": True, "labels": range(3)} if labels else {}
        network = oigsat.to_networkx(rows, bipartite=True, **options)

        def numbers(labelling):
            return tuple(int(label) for label in labelling if label is not None)

        assert credit == {numbers(v): c for v, c in network.nodes(data="credit") if c is not None}
        assert edges == {
            (node.index(None), numbers(node)): sorted(map(numbers, network[node]))
            for node in network
            if None in node
        }


def test_the_cube_in_networkx():
    assert nx.is_isomorphic(oigsat.to_networkx("cube:4"), nx.hypercube_graph(4))


def test_the_plot_shows_error_rates_and_keeps_bounds_apart(command, tmp_path):
    axes = Figure(layout="constrained").add_subplot()
    half = Fraction(1, 2)
    draw_curves(axes, {"": [(1, 1, 1), (2, half, half), (4, half / 2, half)]})
    drawn = {line.get_label(): str(line.get_ydata().tolist()) for line in axes.lines}
    assert drawn == {"exact": "[1.0, 0.5, nan]", "upper bound": "[0.5]", "lower bound": "[0.25]"}
    assert command("hall", "cube:2,3", "-n", "1..4", "--plot", tmp_path / "p.svg").status == 0
    assert ElementTree.parse(tmp_path / "p.svg").getroot().tag.endswith("svg")
