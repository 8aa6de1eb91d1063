"""From a marginal, a target or a list of tasks, as a user gives them, to whole weights."""

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from math import gcd, lcm
from typing import Any, TypeVar

import numpy as np

from oigsat.classes.core import HypothesisClass, shortlist
from oigsat.classes.readers.files import is_file, name_of, naming, read_file
from oigsat.classes.readers.layout import Layout
from oigsat.classes.spelling import tidy, with_decimal_points
from oigsat.errors import InputError
from oigsat.problem.scoring import Scoring
from oigsat.problem.tasks import Example, Tasks
from oigsat.support.compression import content_suffix, read_content
from oigsat.support.limits import require_within
from oigsat.support.notation import exact_number, split_list

Key = TypeVar("Key")

_TASK_KEYS = ("target", "marginal", "distribution", "prior")
_COLUMNS = ("task", "target", "point", "label", "weight", "prior")
# An example in a dictionary takes about as much memory as this many cells.
_CELLS_PER_EXAMPLE = 30


def _whole(pairs: Iterable[tuple[Key, Any]], what: str) -> dict[Key, int]:
    """The positive weights, in lowest terms."""
    weights: dict[Key, Fraction] = {}
    meant: dict[str, Fraction] = {}
    for key, given in pairs:
        if key in weights:
            raise InputError(f"{what} gives one point two weights")
        # A long table has few different weights.
        if (text := repr(given)) not in meant:
            meant[text] = exact_number(given, f"a weight of {what}")
        weights[key] = meant[text]
    if not any(weights.values()):
        raise InputError(f"{what} has no positive weight")
    unit = lcm(*(weight.denominator for weight in meant.values()))
    whole = {key: each.numerator * (unit // each.denominator) for key, each in weights.items()}
    common = gcd(*whole.values())
    return {key: weight // common for key, weight in whole.items() if weight}


def _json(path: Any) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(dict(pairs)) < len(pairs):
            raise InputError(f"{path} has a key twice in one object")
        return dict(pairs)

    content = read_content(path)
    try:
        return json.loads(content, parse_float=str, object_pairs_hook=without_repeats)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}") from None


def _is_json(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and content_suffix(name_of(source)) == "json"


def _rows(source: Any) -> list[list[str]]:
    """Of a table in a file or a data frame, with its header."""
    if hasattr(source, "columns"):
        return [list(map(str, source.columns)), *np.asarray(source, object).astype(str).tolist()]
    grid = read_file(source, Layout(header=True, as_written=True))[0]
    header = [] if grid.column_names is None else [list(grid.column_names)]
    return header + [[tidy(cell) for cell in grid.spell(row)] for row in grid.cells]


def _is_weight(text: str) -> bool:
    """Whether it is meant as a number, though it may be a bad one."""
    return bool(re.fullmatch(r"[-+]?[.,]?[0-9][-+0-9.,/eE]*", text))


def _table_of_weights(hypotheses: HypothesisClass, rows: list[list[str]]) -> Any:
    """A row for each point, perhaps under a header; or a column for each; or only the weights."""
    is_wide = len(rows) == 2 and set(rows[0]) <= set(hypotheses.points)
    is_wide = is_wide and all(map(_is_weight, rows[1]))
    if is_wide and len(rows[0]) == 2 and rows[1][0] in hypotheses.points and _is_weight(rows[0][1]):
        raise InputError("a point may have a row or a column here; add the header point,weight")
    if is_wide or (len(rows) == 1 and not set(rows[0][:1]) <= set(hypotheses.points)):
        rows = [list(column) for column in zip(*rows, strict=True)]
    elif rows and not _is_weight(rows[0][-1]) and rows[0][0] not in hypotheses.points:
        rows = rows[1:]
    if not rows or len(rows[0]) > 2:
        raise InputError("a marginal is a table of two columns: a point, and its weight")
    weights = with_decimal_points([row[-1] for row in rows])
    return (
        weights
        if len(rows[0]) == 1
        else _Pairs(zip((row[0] for row in rows), weights, strict=True))
    )


class _Pairs(list[tuple[Any, Any]]):
    """Like a mapping, in which a point may come twice and so be refused."""

    def items(self) -> "_Pairs":
        return self


def read_marginal(
    hypotheses: HypothesisClass, source: Any, may_be_file: bool = True
) -> dict[int, int]:
    """The positive weight of each point. One that is not named has none."""
    if isinstance(source, str) and source == "uniform":
        return dict.fromkeys(range(len(hypotheses.points)), 1)
    is_text = isinstance(source, str) and not (may_be_file and os.path.exists(source))  # noqa: PTH110
    if is_text and ("," in source or "=" in source):
        items = split_list(source)
        source = _Pairs(item.rpartition("=")[::2] for item in items) if "=" in source else items
    elif is_text:
        raise InputError(
            f"--marginal takes any, uniform, a file, or weights such as x1=2,x2=1, not '{source}'"
        )
    elif is_file(source) or hasattr(source, "columns"):
        content = _json(source) if _is_json(source) else _rows(source)
        with naming(name_of(source)):
            weights = content if _is_json(source) else _table_of_weights(hypotheses, content)
            return read_marginal(hypotheses, weights, may_be_file=False)
    if hasattr(source, "items"):
        pairs = [(hypotheses.point_index(point), weight) for point, weight in source.items()]
    elif not isinstance(source, Iterable):
        raise InputError(f"a marginal gives weights to points, and {source!r} does not")
    elif len(pairs := list(enumerate(source))) != len(hypotheses.points):
        raise InputError(
            f"the marginal has {len(pairs)} weights, for {len(hypotheses.points)} points"
        )
    return _whole(pairs, "the marginal")


def read_target(hypotheses: HypothesisClass, given: Any) -> int:
    """A hypothesis by its name, or by its labels: with commas between them, or as one word."""
    is_text = isinstance(given, str) or not isinstance(given, Iterable)
    spellings = [split_list(str(given).strip("()")), list(str(given))] if is_text else [list(given)]
    found = (
        [hypotheses.names[tidy(str(given))]]
        if is_text and tidy(str(given)) in hypotheses.names
        else []
    )
    for labels in spellings:
        with suppress(InputError):
            if len(labels) == len(hypotheses.points):
                row = np.array(list(map(hypotheses.label_index, labels)))
                found += np.flatnonzero((row == hypotheses.columns.T).all(axis=1)).tolist()
    if len(set(found)) > 1:
        raise InputError(f"the target {given!r} names one hypothesis and spells another")
    if not found:
        known = (
            f"; the names are {shortlist(list(hypotheses.names), 4)}" if hypotheses.names else ""
        )
        raise InputError(
            f"the target {given!r} is neither the name nor the labels of a hypothesis{known}"
        )
    return found[0]


def _task_of(scoring: Scoring, target: int, marginal: Mapping[int, int]) -> dict[Example, int]:
    row = scoring.hypotheses.columns[:, target].tolist()
    for point in marginal:
        if row[point] == scoring.mark:
            raise InputError(
                f"the target is undefined at {scoring.hypotheses.points[point]}, which has weight"
            )
    return {(point, row[point]): weight for point, weight in marginal.items()}


def tasks_under(scoring: Scoring, marginal: Mapping[int, int], target: int | None) -> Tasks:
    """For the target, or for each hypothesis that is defined wherever there is weight."""
    if target is not None:
        return Tasks.of(scoring, [_task_of(scoring, target, marginal)])
    points = np.array(sorted(marginal))
    rows = scoring.hypotheses.columns[points].T
    rows = rows[(rows != scoring.mark).all(axis=1)]
    if not len(rows):
        raise InputError("no hypothesis is defined at all the points that have weight")
    require_within("max_graph_size", rows.size * _CELLS_PER_EXAMPLE, "the list of tasks")
    return Tasks.alike(scoring, points, [marginal[point] for point in points.tolist()], rows)


def every_support(scoring: Scoring, target: int | None) -> Tasks:
    """Every task is a distribution on the examples of one of these."""
    columns = scoring.hypotheses.columns
    if scoring.setting.agnostic:
        every = ((x, y) for x in range(len(columns)) for y in scoring.labels.tolist())
        return Tasks.of(scoring, [dict.fromkeys(every, 1)])
    require_within("max_graph_size", columns.size * _CELLS_PER_EXAMPLE, "the list of tasks")
    rows = columns.T.tolist() if target is None else [columns[:, target].tolist()]
    supports = [{(x, y): 1 for x, y in enumerate(row) if y != scoring.mark} for row in rows]
    if not any(supports):
        raise InputError("the target is undefined everywhere")
    return Tasks.of(scoring, list(filter(None, supports)))


def _listed_in(rows: list[list[str]]) -> list[dict[str, Any]]:
    """A table has a row for each example of each task."""
    header = [name.casefold() for name in rows[0]]
    has_labels = ("label" in header) != ("target" in header)
    if not ({"point", "weight"} <= set(header) <= set(_COLUMNS) and has_labels) or len(
        set(header)
    ) < len(header):
        raise InputError(
            "a table of tasks has the columns point and weight, and target or label; task and "
            "prior are optional"
        )
    columns = dict(zip(header, map(list, zip(*rows[1:], strict=True)), strict=False))
    columns |= {
        name: with_decimal_points(columns[name]) for name in ("weight", "prior") if name in columns
    }
    tasks: dict[object, dict[str, Any]] = {}
    for cells in zip(*columns.values(), strict=True):
        row = dict(zip(columns, cells, strict=True))
        task = tasks.setdefault(row.get("task", row.get("target")), {})
        for name in ("target", "prior"):
            if row.get(name) and task.setdefault(name, row[name]) != row[name]:
                raise InputError(f"the task {row.get('task', '')!r} has more than one {name}")
        if "target" in row:
            task.setdefault("marginal", _Pairs()).append((row["point"], row["weight"]))
        else:
            task.setdefault("distribution", []).append((row["point"], row["label"], row["weight"]))
    return list(tasks.values())


def _task(scoring: Scoring, given: Any) -> dict[Example, int]:
    hypotheses = scoring.hypotheses
    if not isinstance(given, Mapping) or not set(given) <= set(_TASK_KEYS):
        raise InputError(f"a task is an object with some of the keys {', '.join(_TASK_KEYS)}")
    if set(given) - {"prior"} == {"target", "marginal"}:
        marginal = read_marginal(hypotheses, given["marginal"], may_be_file=False)
        return _task_of(scoring, read_target(hypotheses, given["target"]), marginal)
    if set(given) - {"prior"} != {"distribution"}:
        raise InputError("a task has a target and a marginal, or else a distribution")
    entries = given["distribution"]
    if isinstance(entries, Mapping):
        entries = [
            (*key, weight) if isinstance(key, tuple) else () for key, weight in entries.items()
        ]
    if not (
        isinstance(entries, Sequence)
        and all(isinstance(e, list | tuple) and len(e) == 3 for e in entries)
    ):
        raise InputError("a distribution is a list of [point, label, weight]")
    pairs = (((hypotheses.point_index(x), hypotheses.label_index(y)), w) for x, y, w in entries)
    task = _whole(pairs, "the distribution")
    points, labels = np.array(list(task)).T
    if (labels == scoring.mark).any():
        raise InputError(f"{scoring.setting.undefined!r} means undefined, so it is no label")
    if not (scoring.setting.agnostic or (labels == hypotheses.columns[points].T).all(axis=1).any()):
        raise InputError("no hypothesis gives its labels; --agnostic allows that")
    return task


def read_tasks(scoring: Scoring, source: Any, mean: bool) -> Tasks:
    if is_file(source) or hasattr(source, "columns"):
        content = _json(source) if _is_json(source) else _rows(source)
        with naming(name_of(source)):
            return _tasks(scoring, content if _is_json(source) else _listed_in(content), mean)
    return _tasks(scoring, source, mean)


def _tasks(scoring: Scoring, given: Any, mean: bool) -> Tasks:
    if (
        isinstance(given, str | Mapping)
        or not isinstance(given, Iterable)
        or not (given := list(given))
    ):
        raise InputError("the tasks must be a list of one or more")
    tasks = []
    for number, each in enumerate(given, 1):
        with naming(f"task {number}"):
            tasks.append(_task(scoring, each))
    if not mean:
        return Tasks.of(scoring, tasks)
    if len({"prior" in each for each in given}) > 1:
        raise InputError("some tasks have a prior and some do not; give it for all, or for none")
    prior = _whole(enumerate(each.get("prior", 1) for each in given), "the prior")
    return Tasks.of(scoring, [tasks[number] for number in prior], tuple(prior.values()))
