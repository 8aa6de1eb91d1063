"""``draw``: a picture of one sample's graph, with the evidence about it."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Unpack

import numpy as np

from oigsat.classes.core import HypothesisClass
from oigsat.classes.load import Source
from oigsat.classes.readers.notices import counted
from oigsat.drawing.canvas import paint, picture_format
from oigsat.drawing.networks import shared_edges
from oigsat.drawing.scene import Scene
from oigsat.drawing.svg import to_svg
from oigsat.drawing.tikz import to_tikz
from oigsat.drawing.views import Subject, bipartite_view, graph_view
from oigsat.errors import InputError, LimitError
from oigsat.graphs import flow
from oigsat.graphs.evidence import Orientation, VertexSet
from oigsat.graphs.one_inclusion import Graph, build_graph
from oigsat.graphs.setting import OptimumOptions, Setting, takes_options
from oigsat.questions.learners.regularization import regularize
from oigsat.questions.sample.job import sample_graph
from oigsat.support.deadline import NEVER
from oigsat.support.files import PathLike, one_run, write_text
from oigsat.support.limits import capped_power
from oigsat.support.result import Provenance, Result, exact
from oigsat.support.run import Run
from oigsat.support.table import Cell, Table
from oigsat.version import __version__

_WRITERS = {"svg": to_svg, "tex": to_tikz, "tikz": to_tikz}
# The bipartite view writes out n labellings of n labels for each vertex.
_LABELS_PER_VERTEX = 1000


@dataclass(frozen=True)
class Drawing(Result):
    """A picture, which a notebook shows. ``alpha`` is None if it shows no evidence about α.

    ``edges`` counts those with two or more vertices. ``table()`` is the key to the vertices.
    """

    output: str | None
    vertices: int
    edges: int
    alpha: Fraction | None
    _setting: Setting = field(repr=False)
    _subject: Subject = field(repr=False)
    _scene: Scene = field(repr=False)

    def _json_fields(self) -> dict[str, Any]:
        sizes = {"vertices": self.vertices, "edges": self.edges}
        return {"output": self.output, **sizes, "alpha": exact(self.alpha)}

    def _summary(self) -> list[str]:
        line = f"{counted(self.vertices, 'vertex')}, {counted(self.edges, 'edge')}"
        if self.alpha is not None:
            line += f"; α = {self.alpha} ({self._setting}, n = {len(self._subject.graph.sample)})"
        return [line if self.output is None else f"wrote {self.output}: {line}"]

    def table(self) -> Table:
        subject = self._subject
        columns: dict[str, Iterable[Cell]] = {}
        if subject.graph.agnostic:
            columns["credit"] = subject.graph.credit.tolist()
        if subject.witness is not None:
            columns["witness"] = [
                "yes" if v in subject.witness else "no" for v in range(self.vertices)
            ]
        if subject.psi is not None:
            columns["psi"] = subject.psi
        rows = zip(subject.short_names(), subject.labellings, *columns.values(), strict=True)
        header = ("vertex", *subject.graph.point_names, *columns)
        return Table(header, tuple((name, *labels, *rest) for name, labels, *rest in rows))

    def _repr_html_(self) -> Any:
        """None makes a notebook take the SVG, which it shows even in an untrusted file."""
        return None

    def _repr_svg_(self) -> str:
        return to_svg(self._scene)


def _require_drawable(vertices: int, positions: int, bipartite: bool, most: int) -> None:
    if most < 1:
        raise InputError("--max-vertices must be at least 1")
    advice = f"choose fewer points with --sample, or raise --max-vertices from {most:,}"
    if vertices > most:
        count = f"{vertices:,}" if vertices < 10**18 else "over 10^18"
        raise LimitError(f"the graph is too large to draw: it has {count} vertices; {advice}")
    if bipartite and vertices * positions**2 > _LABELS_PER_VERTEX * most:
        raise LimitError(f"the bipartite view of {positions:,} points is too large; {advice}")


def _subject(
    graph: Graph, setting: Setting, orientation: bool, witness: bool, levels: bool
) -> tuple[Subject, Fraction | None]:
    labellings = graph.labellings()
    if not (orientation or witness or levels):
        return Subject(graph, labellings, None, None, None), None
    bounds = flow.optimize(graph, setting)
    learner, psi = bounds.learner if orientation else None, None
    marked: frozenset[int] | None = None
    if levels:
        found = regularize(graph.hypotheses, graph.sample, setting, Run())
        psi = list(map(found.psi().__getitem__, labellings))
        order = sorted(range(len(psi)), key=psi.__getitem__)
        learner = Orientation.following(graph, np.array(order, np.int32))
    if witness:
        # That α is at least 0 needs no witness.
        dense = bounds.refutation if bounds.lower > 0 else None
        marked = frozenset(dense.vertices.tolist() if isinstance(dense, VertexSet) else ())
    predictions = None if learner is None else learner.predictions()
    return Subject(graph, labellings, predictions, marked, psi), bounds.upper


def _origin(hypotheses: HypothesisClass, setting: Setting) -> str:
    return f"oigsat {__version__}; {setting}; class SHA-256 {hypotheses.digest}"


@takes_options
@one_run()
def draw(
    hypotheses: Source,
    output: PathLike | None = None,
    *,
    sample: Iterable[object] | None = None,
    bipartite: bool = False,
    orientation: bool = False,
    witness: bool = False,
    levels: bool = False,
    max_vertices: int = 300,
    **options: Unpack[OptimumOptions],
) -> Drawing:
    """Draw a sample's graph, and write it if ``output`` ends in .svg, .png, .pdf, .tex or .tikz.

    ``fractional`` and ``acyclic`` choose the optimum that ``orientation`` and ``witness`` show;
    given alone, they show the orientation. ``levels`` shows the ψ of ``regularizer``.

    >>> print(draw("ball:3,1", orientation=True, fractional=True))
    4 vertices, 3 edges; α = 3/4 (realizable, fractional, n = 3)
    """
    asked = Setting.of(options)
    if levels and asked.fractional:
        raise InputError("--levels and --fractional clash: a regularizer makes no random choices")
    setting = replace(asked, acyclic=asked.acyclic or levels)
    suffix = "" if output is None else picture_format(output, ("png", "pdf"), _WRITERS)
    loaded = setting.load(hypotheses)
    points = loaded.sample_indices(sample)
    if setting.agnostic:
        count = capped_power(setting.label_count(loaded), len(points))
        _require_drawable(count, len(points), bipartite, max_vertices)
    # The regularizer gives the warning about a graph without edges itself.
    graph = (build_graph if levels else sample_graph)(loaded, points, setting, NEVER)
    if not graph.vertex_count:
        raise InputError("the graph has no vertices, so there is nothing to draw")
    _require_drawable(graph.vertex_count, len(points), bipartite, max_vertices)

    orientation = orientation or ((asked.fractional or asked.acyclic) and not witness)
    subject, alpha = _subject(graph, setting, orientation, witness, levels)
    scene = Scene((bipartite_view if bipartite else graph_view)(subject), _origin(loaded, setting))
    if output is not None and suffix in _WRITERS:
        write_text(output, _WRITERS[suffix](scene))
    elif output is not None:
        paint(scene, output, suffix)
    return Drawing(
        None if output is None else os.fspath(output),
        graph.vertex_count,
        len(shared_edges(subject.labellings)),
        alpha,
        setting,
        subject,
        scene,
        provenance=Provenance.of(loaded, "exact", **setting.to_json(), sample=graph.point_names),
    )
