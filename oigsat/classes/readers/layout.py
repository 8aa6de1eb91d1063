"""From a grid to a class: which cells are names, which are left out, and which are labels."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from oigsat.classes.core import HypothesisClass, default_points, from_codes, shortlist
from oigsat.classes.readers.doubts import refuse
from oigsat.classes.readers.grid import Grid, renumber
from oigsat.classes.readers.header import are_distinct, judge_first_row
from oigsat.classes.spelling import canonical_label, tidy
from oigsat.errors import InputError
from oigsat.support.arrays import Ints

_UNNAMED = re.compile(r"(Unnamed: [0-9.]+)?")


class Layout(NamedTuple):
    """The reading options. They speak of the table as it is written, before any transposing."""

    names: str | None = None
    drop: Sequence[str] = ()
    header: bool | None = None
    transpose: bool = False
    points: Sequence[str] | None = None
    blank: str | None = None
    as_written: bool = False
    # Whether the cells are coordinates, and not labels.
    of_points: bool = False


class Arrangement:
    """Sets columns and the header aside one step at a time, noting each step for the user."""

    def __init__(self, grid: Grid, layout: Layout) -> None:
        self.cell = "number" if layout.of_points else "label"
        rows, columns = ("points", "coordinates") if layout.of_points else ("hypotheses", "points")
        if grid.cells.size == 0:
            raise InputError(f"the class has no {columns if len(grid.cells) else rows}")
        self.grid, self.layout, self.notes = grid, layout, list(grid.notes)
        if grid.skipped:
            self.notes.append(f"skipped {shortlist(grid.skipped, 3)}")
        self.kept = list(range(grid.cells.shape[1]))
        self.names_column: int | None = None
        self.column_names, self.top = grid.column_names, 0
        self.row_kind, self.column_kind = (columns, rows) if layout.transpose else (rows, columns)
        self.empty = [code for code, text in enumerate(grid.texts) if not text]
        self.first = grid.spell(grid.cells[0]) if grid.expects_header or layout.header else [""]
        self.first[0] = self.first[0].removeprefix("# ")

    def read(self) -> tuple[HypothesisClass, Grid]:
        """The class, and the part of the grid that holds its labels."""
        grid, header, width = self.grid, self.layout.header, len(self.kept)
        if grid.column_names is not None:
            if (named := len(grid.column_names)) != width:
                raise InputError(f"{named} points are named, but the rows have {width} labels")
            if header is False:
                raise InputError("--no-header does not apply: the points have names")
        elif header or (header is None and grid.expects_header and self._evidently_headed()):
            self._take_header()
        self._set_named_columns_aside()
        self._set_unnamed_columns_aside()
        if grid.expects_header and header is None and self.kept and not self.top:
            self._decide_header()
        return self._build()

    def _body(self) -> Ints:
        cells = self.grid.cells[self.top :]
        return cells if len(self.kept) == cells.shape[1] else cells[:, self.kept]

    def _column(self, column: int) -> list[str]:
        return self.grid.spell(self.grid.cells[self.top :, column])

    def _title(self, column: int) -> str:
        name = self.column_names and self.column_names[column]
        return f"column {name!r}" if name else f"column {column + 1}"

    def _evidently_headed(self) -> bool:
        """Whether an option names a cell of the first row, or that row starts as pandas' does."""
        given = {tidy(name).casefold() for name in [*self.layout.drop, self.layout.names or "1"]}
        named = any(cell.casefold() in given and not cell.isdecimal() for cell in self.first)
        return named or bool(_UNNAMED.fullmatch(self.first[0]) and are_distinct(self._column(0)))

    def _take_header(self) -> None:
        self.column_names, self.top = self.first, 1
        self.notes.append(f"row {self.grid.line(0)} names the {self.column_kind}")

    def _take_names(self, column: int) -> None:
        self.kept.remove(column)
        self.names_column = column
        self.notes.append(f"{self._title(column)} names the {self.row_kind}")

    def _find_column(self, given: str, option: str) -> int:
        known, name, width = self.column_names or [], tidy(given), self.grid.cells.shape[1]
        if name not in known:
            known, name = [text.casefold() for text in known], name.casefold()
        if known.count(name) > 1:
            raise InputError(f"{option}: several columns are named {given!r}; give its number")
        if name in known:
            return known.index(name)
        if re.fullmatch("[0-9]{1,9}", name) and 1 <= int(name) <= width:
            return int(name) - 1
        shown = self.column_names or (self.first if self.grid.expects_header else [])
        choices = f"a name ({shortlist(shown)}) or " if shown else ""
        raise InputError(f"{option}: no column {given!r}; give {choices}a number from 1 to {width}")

    def _set_named_columns_aside(self) -> None:
        headless = not self.grid.expects_header or self.layout.header is False
        usual = default_points(len(self.kept)) if headless and self.layout.drop else []
        if self.column_names is None and set(usual) & set(self.layout.drop):
            self.column_names = usual
        dropped = {self._find_column(name, "--drop") for name in self.layout.drop}
        self.kept = [column for column in self.kept if column not in dropped]
        self.notes += [f"dropped {self._title(column)}" for column in sorted(dropped)]
        if self.layout.names is not None:
            if (column := self._find_column(self.layout.names, "--names")) in dropped:
                raise InputError(f"--names and --drop both give {self._title(column)}")
            self._take_names(column)

    def _set_unnamed_columns_aside(self) -> None:
        """A spreadsheet's empty margins, and the index columns that pandas and R write."""
        grid, layout = self.grid, self.layout
        if self.empty and grid.expects_header and not (layout.blank and layout.header is False):
            filled = np.asarray(~np.isin(grid.cells, self.empty).all(axis=0))
            self.kept = [column for column in self.kept if filled[column]]
        while self.column_names and self.kept and self.column_names[0] not in grid.verbatim:
            column = self.kept[0]
            values = _UNNAMED.fullmatch(self.column_names[column]) and self._column(column)
            if not values or not are_distinct(values):
                break
            if self.names_column is not None or grid.row_names or all(map(str.isdecimal, values)):
                self.notes.append(f"dropped the index in column {self.kept.pop(0) + 1}")
            else:
                self._take_names(column)
        # In a transposed table the header is the first column.
        unnamed = layout.transpose and grid.expects_header and self.names_column is None
        if unnamed and self.kept[1:] and judge_first_row(self._body().T, grid.texts) == "names":
            self._take_names(self.kept[0])

    def _decide_header(self) -> None:
        verdict = judge_first_row(cells := self._body(), self.grid.texts)
        if verdict == "names":
            self._take_header()
            self._set_unnamed_columns_aside()
        elif not (verdict == "labels" and self.layout.transpose and self.names_column is not None):
            held = f"{self.cell}s"
            seems = f"looks like {held}" if verdict == "labels" else f"could be names or {held}"
            other = ", or --input-format sets, words or jsonl if this is no table"
            raise InputError(
                f"row {self.grid.line(0)} ({shortlist(self.grid.spell(cells[0]), 4)}) {seems}: "
                f"give --no-header if it holds {held}, --header if it names the "
                f"{self.column_kind}{'' if self.layout.of_points else other}"
            )

    def _build(self) -> tuple[HypothesisClass, Grid]:
        grid, cells, blank, cell = self.grid, self._body(), self.layout.blank, self.cell
        lines = (grid.lines or range(1, len(grid.cells) + 1))[self.top :]
        names = grid.row_names if self.names_column is None else self._column(self.names_column)
        heads = self.column_names and [self.column_names[column] for column in self.kept]
        if len(cells) == 0:
            raise InputError(f"there is only a header; give --no-header if that row holds {cell}s")
        if blank and names and "" in names:
            raise InputError(f"row {lines[names.index('')]} has no name; remove it or name it")
        if not self.layout.as_written:
            refuse(
                f"the cells {name} are merged; unmerge them, and give each its {cell}"
                for name, down, across in grid.merged
                if any(x in across for x in self.kept) and any(line in down for line in lines)
            )
        cells, used = (cells, None) if cells.shape == grid.cells.shape else renumber(cells)
        texts = [grid.texts[code] or blank or "" for code in used or range(len(grid.texts))]
        if grid.declared:
            texts += sorted(
                {text for x in self.kept for text in grid.declared[x]}.difference(texts)
            )
        labels = [text if text in grid.verbatim else canonical_label(text) for text in texts]
        if changed := [pair for pair in zip(texts, labels, strict=True) if pair[0] != pair[1]]:
            self.notes.append("numbers such as {:.30} read as {:.30}".format(*changed[0]))
        if not are_distinct(labels):
            distinct, recode = np.unique(np.array(labels, object), return_inverse=True)
            cells, labels = recode.astype(cells.dtype)[cells], list(distinct)
        body = replace(grid, cells=cells, texts=labels, column_names=heads, row_names=names)
        body = replace(body, lines=lines, places=self.kept, notes=self.notes)
        if "" in labels:
            advice = f"give it a {cell}, or give --blank {cell.upper()}"
            raise InputError(f"{body.cell_with('')}; {advice}")
        if self.layout.transpose:
            cells, names, heads = cells.T, heads, names
        if (points := self.layout.points or heads) and "" in points:
            where = points.index("")
            hint = self.top and not self.layout.transpose and self.kept[where:]
            advice = f"; name it in the header, or give --drop {hint[0] + 1}" if hint else ""
            raise InputError(f"point {where + 1} has no name{advice}")
        return from_codes(cells, labels, points, names).with_labels(grid.labels), body
