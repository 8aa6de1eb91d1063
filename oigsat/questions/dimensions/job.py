"""``info``: the sizes of a class, and its dimensions with witnesses."""

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from oigsat.classes.core import HypothesisClass, Labelling
from oigsat.classes.load import Source
from oigsat.classes.readers.notices import counted
from oigsat.errors import InputError, LimitError
from oigsat.graphs.one_inclusion import build_graph
from oigsat.graphs.setting import Setting
from oigsat.questions.dimensions.measures import (
    MEASURES,
    Measured,
    begun,
    chosen_measures,
    statement_of,
)
from oigsat.questions.dimensions.measuring import MOST_SHOWN, Measure, Measuring
from oigsat.questions.dimensions.no_clash import NoClash
from oigsat.questions.dimensions.shattering import Cube, PseudoCube, largest_shattered
from oigsat.support.arrays import Bools
from oigsat.support.bounds import Counted
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.files import PathLike
from oigsat.support.finishing import job, so_far, then_saving
from oigsat.support.result import Provenance, Result
from oigsat.support.run import Run, start_run
from oigsat.support.table import Table
from oigsat.support.waiting import wait_for

_log = logging.getLogger("oigsat")


@dataclass(frozen=True)
class Dimension(Counted):
    """Bounds on a dimension. The class shatters ``points``, which gives the lower one.

    The witness is a ``pair`` of labellings of those points that differ everywhere, and whose every
    mixture the class has. Where the DS dimension needs more, it is a ``pseudo_cube`` instead.
    For lists of k, ``pair`` holds k + 1 labellings.
    """

    lower: int
    upper: int
    points: tuple[str, ...]
    pair: tuple[Labelling, ...] | None
    pseudo_cube: tuple[Labelling, ...] | None

    def _witness_text(self) -> str:
        if self.pseudo_cube is None:
            choices = zip(self.points, *(self.pair or ()), strict=True)
            return ", ".join(f"{point} ({' or '.join(labels)})" for point, *labels in choices)
        shown = [f"({', '.join(labels)})" for labels in self.pseudo_cube[:MOST_SHOWN]]
        if len(self.pseudo_cube) > MOST_SHOWN:
            shown.append(f"and {len(self.pseudo_cube) - MOST_SHOWN:,} more")
        return f"{', '.join(self.points)} by the pseudo-cube {' '.join(shown)}"


@dataclass(frozen=True)
class Info(Result):
    """``vc`` is None if the class uses more than two labels, and for lists.

    ``edges`` counts the edges with two or more vertices in the graph on all points; it is None if
    the time ran out first. Each of the ``measures`` is also an attribute, such as ``rtd``, which is
    None if it was not asked for.
    """

    hypotheses: int
    points: int
    labels: int
    edges: int | None
    vc: Dimension | None
    natarajan: Dimension
    ds: Dimension
    list_size: int = 1
    measures: dict[str, Measured] = field(default_factory=dict, hash=False)

    def __getattr__(self, name: str) -> Measured | None:
        if name not in MEASURES:
            raise AttributeError(f"'Info' object has no attribute {name!r}")
        return self.measures.get(name)

    def _dimensions(self) -> dict[str, Dimension | None]:
        return {"VC": self.vc, "Natarajan": self.natarajan, "DS": self.ds}

    @property
    def _says_something(self) -> bool:
        return self.edges is not None

    def _json_fields(self) -> dict[str, Any]:
        sizes = {key: getattr(self, key) for key in ("hypotheses", "points", "labels", "edges")}
        return sizes | {
            name.lower(): found and {"status": found.status, "value": found.value, **asdict(found)}
            for name, found in (self._dimensions() | self.measures).items()
        }

    def _summary(self) -> list[str]:
        sizes = {"hypothesis": self.hypotheses, "point": self.points, "label": self.labels}
        lines = [", ".join(counted(count, noun) for noun, count in sizes.items())]
        if self.edges is not None:
            lines[0] += f"; {counted(self.edges, 'edge')} on all points"
        for name, found in self._dimensions().items():
            if found is None:
                reason = "lists" if self.list_size > 1 else "more than two labels"
                lines.append(f"{name} dimension: not defined for {reason}")
                continue
            name = name if self.list_size == 1 else f"{self.list_size}-{name}"
            witness = f"; shatters {found._witness_text()}" if found.points else ""
            lines.append(f"{name} dimension: {_value_text(found)}{witness}")
        for name, measured in self.measures.items():
            lines.append(f"{MEASURES[name].title} ({name}): {_value_text(measured)}")
            lines.append(f"  at least {measured.lower}: {measured.lower_evidence}")
            lines.append(f"  at most {measured.upper}: {measured.upper_evidence}")
        return lines

    def table(self) -> Table:
        rows = tuple(
            (name, found.status, found.value, found.lower, found.upper, ", ".join(found.points))
            for name, found in self._dimensions().items()
            if found
        )
        rows += tuple(
            (name, found.status, found.value, found.lower, found.upper, "")
            for name, found in self.measures.items()
        )
        return Table(("dimension", "status", "value", "lower", "upper", "shattered points"), rows)


def _value_text(found: Counted) -> str:
    if found.value is None:
        return f"unknown, from {found.lower} to {found.upper}"
    return str(found.value)


def _dimension(hypotheses: HypothesisClass, found: Cube | PseudoCube, upper: int) -> Dimension:
    points = tuple(hypotheses.points[point] for point in found.points)
    if isinstance(found, Cube):
        # The groups are a product in lexicographic order, and these are its diagonal.
        stride = (len(found.starts) - 2) // (found.width - 1)
        diagonal = found.labellings(slice(None, None, stride or 1)).tolist()
        pair = tuple(map(hypotheses.spell, diagonal if stride else diagonal * 2))
        return Dimension(len(points), upper, points, pair, None)
    labellings = map(hypotheses.spell, sorted(found.labellings(slice(None)).tolist()))
    return Dimension(len(points), upper, points, None, tuple(labellings))


def _two_labels(
    hypotheses: HypothesisClass, mark: int | None, axis: int | None
) -> tuple[Bools, bool]:
    """Where, along an axis, there are at least two labels; and whether there are never more."""
    columns = hypotheses.columns
    defined = True if mark is None else columns != mark
    low = columns.min(axis, keepdims=True, where=defined, initial=np.iinfo(columns.dtype).max)
    high = columns.max(axis, keepdims=True, where=defined, initial=0)
    if len(hypotheses.labels) <= 2:
        return low < high, True
    return low < high, bool(((columns == low) | (columns == high)).all(where=defined))


def _natarajan_and_ds(
    hypotheses: HypothesisClass,
    setting: Setting,
    deadline: Deadline,
    watch: Callable[[Dimension, Dimension], None],
) -> tuple[Dimension, Dimension]:
    columns, mark = hypotheses.columns, setting.mark(hypotheses)
    width = min(setting.list_size, len(hypotheses.labels)) + 1
    shape = columns, width, -1 if mark is None else mark
    # With two labels a point, the only pseudo-cube is the cube.
    varied, alike = _two_labels(hypotheses, mark, axis=1)
    points = np.flatnonzero(varied)
    # A cube or pseudo-cube on d points has at least width^d labellings.
    most = min(len(points), sum(width**d <= len(hypotheses) for d in range(1, 64)))
    watch(*(_dimension(hypotheses, Cube.empty(*shape), most),) * 2)
    share = deadline if alike else deadline.share(1 / 2)
    cube, upper = largest_shattered(Cube.empty(*shape), points, 0, most, share)
    if alike:
        return (_dimension(hypotheses, cube, upper),) * 2

    watch(_dimension(hypotheses, cube, upper), _dimension(hypotheses, cube, most))
    known = len(cube.points)
    pseudo_cube, most = largest_shattered(PseudoCube.empty(*shape), points, known, most, deadline)
    larger, upper = largest_shattered(Cube.empty(*shape), points, known, min(upper, most), deadline)
    natarajan = _dimension(hypotheses, larger if larger.points else cube, upper)
    if len(pseudo_cube.points) > natarajan.lower:
        return natarajan, _dimension(hypotheses, pseudo_cube, most)
    return natarajan, replace(natarajan, upper=most)


def _measure(measures: dict[Measure, Measuring], run: Run) -> None:
    """Each gets an equal share of the time that is left. One that needs a solver comes last."""
    for done, measure in enumerate(sorted(measures, key=lambda each: each.needs_a_solver)):
        measuring = measures[measure]
        measuring.run = replace(run, deadline=run.deadline.share(1 / (len(measures) - done)))
        try:
            with suppress(OutOfTime):
                measure.search(measuring)
        except LimitError as error:
            _log.warning("%s has only bounds, as %s", measure.name, error)


def _require_measurable(measures: list[Measure], setting: Setting, run: Run) -> None:
    if measures and (setting.list_size > 1 or setting.undefined is not None):
        raise InputError("--measure clashes with --list-size and --undefined")
    if run.certificate is not None and not measures:
        raise InputError(f"--certificate needs --measure with some of {', '.join(MEASURES)}")
    for measure in measures:
        if measure.needs_a_solver and run.engine == "flow":
            raise InputError(f"the flow engine cannot give {measure.name}; use --engine sat or ilp")


@job
def info(
    hypotheses: Source,
    *,
    measure: str | Iterable[str] = (),
    time_limit: float | None = 30,
    list_size: int = 1,
    undefined: str | None = None,
    as_written: bool = False,
    certificate: PathLike | None = None,
    engine: str = "auto",
    solver: str | None = None,
    cardinality: str | None = None,
) -> Info:
    """Sizes and dimensions. At the time limit (None for no limit) a dimension has bounds.

    ``measure`` adds some of teaching, rtd, nctd, littlestone and graph, or "all" of them.

    >>> hexagon = info("hexagon", measure="rtd")
    >>> hexagon.vc, hexagon.natarajan.value, hexagon.ds.value, hexagon.rtd.value
    (None, 1, 2, 2)
    """
    setting = Setting(list_size=list_size, undefined=undefined, as_written=as_written)
    run = start_run(
        {"engine": engine, "solver": solver, "cardinality": cardinality, "time_limit": time_limit},
        certificate,
    )
    asked = chosen_measures(measure)
    _require_measurable(asked, setting, run)
    loaded, edges = setting.load(hypotheses), None
    measures = {each: begun(each, loaded, run) for each in asked}
    columns = loaded.columns
    binary = setting.list_size == 1 and _two_labels(loaded, setting.mark(loaded), axis=None)[1]
    most = min(len(loaded.points), len(loaded).bit_length() - 1)
    shattered = (_dimension(loaded, Cube.empty(columns), most),) * 2

    def watch(natarajan: Dimension, ds: Dimension) -> None:
        nonlocal shattered
        shattered = natarajan, ds

    def result() -> Info:
        natarajan, ds = shattered
        more = {each.name: Measured.of(measuring) for each, measuring in measures.items()}
        settled = None not in (edges, natarajan.value, ds.value, *(m.value for m in more.values()))
        sizes = len(loaded), len(loaded.points), setting.label_count(loaded), edges
        provenance = Provenance.of(loaded, "exact" if settled else "bound", **setting.extensions)
        vc = natarajan if binary else None
        return Info(*sizes, vc, natarajan, ds, setting.list_size, more, provenance=provenance)

    def certify() -> None:
        # A plain info does without the checker, which is slow to import.
        from oigsat.engine.certificates import write_certificate

        statements = [statement_of(*each) for each in measures.items()]
        write_certificate(run, loaded, statements, partial(NoClash.stored_model, loaded))

    so_far(result)
    deadline = run.deadline.share(1 / 2) if measures else run.deadline
    with suppress(OutOfTime):
        points = loaded.sample_indices(None)
        graph = partial(build_graph, loaded, points, replace(setting, list_size=1), deadline)
        edges = wait_for(graph, deadline).edge_count
    watch(*_natarajan_and_ds(loaded, setting, deadline, watch))
    if measures:
        with then_saving(certify):
            _measure(measures, run)
    return result()
