"""From a grid to a class: which cells are names, which are left out, and which are labels."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oigsat.classes.core import HypothesisClass, default_points, from_codes, shortlist
from oigsat.classes.readers.grid import Grid, renumber
from oigsat.classes.readers.header import first_row_stands_out, judge_first_row
from oigsat.classes.spelling import canonical_label, is_number, tidy
from oigsat.errors import InputError
from oigsat.support.arrays import Ints

_log = logging.getLogger("oigsat")


@dataclass(frozen=True)
class Layout:
    """The reading options. They speak of the table as it is written, before any transposing."""

    names: str | None = None
    drop: Sequence[str] = ()
    header: bool | None = None
    transpose: bool = False
    points: Sequence[str] | None = None


@dataclass(frozen=True)
class Reading:
    hypotheses: HypothesisClass
    rows: int
    notes: Sequence[str]


def arrange(grid: Grid, layout: Layout) -> Reading:
    if grid.cells.size == 0:
        raise InputError(f"the class has no {'points' if len(grid.cells) else 'hypotheses'}")
    return _Arrangement(grid, layout).reading()


class _Arrangement:
    """Sets columns and the header aside one step at a time, noting each step for the user."""

    def __init__(self, grid: Grid, layout: Layout) -> None:
        self.grid, self.layout, self.notes = grid, layout, list(grid.notes)
        self.kept = list(range(grid.cells.shape[1]))
        self.names_column: int | None = None
        self.column_names = grid.column_names
        self.top = 0
        self.row_kind, self.column_kind = ("hypotheses", "points")[:: -1 if layout.transpose else 1]
        self.empty = [code for code, text in enumerate(grid.texts) if not text]

    def reading(self) -> Reading:
        if self.column_names is not None:
            if len(self.column_names) != len(self.kept):
                raise InputError(
                    f"{len(self.column_names)} points are named, "
                    f"but the rows have {len(self.kept)} labels"
                )
            if self.layout.header is not None:
                raise InputError("--header and --no-header do not apply: the points have names")
        elif self.layout.header or (self.layout.header is None and self._evidently_headed()):
            self._take_header()
        self._set_named_columns_aside()
        self._set_unnamed_columns_aside()
        self._find_point_names()
        if self.column_names is None and self.layout.header is None:
            self._decide_header()
        if self.grid.unless_titled and not self.top:
            raise InputError(self.grid.unless_titled)
        return self._build()

    def _body(self, top: int) -> Ints:
        cells = self.grid.cells[top:]
        return cells if len(self.kept) == cells.shape[1] else cells[:, self.kept]

    def _column(self, column: int) -> list[str]:
        return self.grid.spell(self.grid.cells[self.top :, column])

    def _title(self, column: int) -> str:
        name = self.column_names and self.column_names[column]
        return f"column {name!r}" if name else f"column {column + 1}"

    def _wanted(self) -> list[str]:
        return [*self.layout.drop, *([] if self.layout.names is None else [self.layout.names])]

    def _evidently_headed(self) -> bool:
        """Whether an option names a cell of the first row, or that row starts as pandas' does."""
        if not self.grid.expects_header:
            return False
        first = self.grid.spell(self.grid.cells[0])
        wanted = {tidy(name).casefold() for name in self._wanted() if not tidy(name).isdecimal()}
        if wanted.intersection(map(str.casefold, first)):
            return True
        return _is_unnamed(first[0]) and _are_distinct(self.grid.spell(self.grid.cells[:, 0]))

    def _take_header(self) -> None:
        first = self.grid.spell(self.grid.cells[0])
        # numpy.savetxt writes its header as a comment.
        self.column_names, self.top = [first[0].removeprefix("# "), *first[1:]], 1
        self.notes.append(f"row {self.grid.line(0)} names the {self.column_kind}")

    def _find_column(self, given: str, option: str) -> int:
        known, name = self.column_names or [], tidy(given)
        if name not in known:
            known, name = [text.casefold() for text in known], name.casefold()
        if known.count(name) > 1:
            raise InputError(f"{option}: several columns are named {given!r}; give its number")
        if name in known:
            return known.index(name)
        width = self.grid.cells.shape[1]
        if re.fullmatch("[0-9]{1,9}", name) and 1 <= int(name) <= width:
            return int(name) - 1
        first = self.grid.expects_header and self.grid.spell(self.grid.cells[0])
        shown = self.column_names or first
        choices = f"a name ({shortlist(shown)}) or " if shown else ""
        raise InputError(f"{option}: no column {given!r}; give {choices}a number from 1 to {width}")

    def _set_named_columns_aside(self) -> None:
        headless = not self.grid.expects_header or self.layout.header is False
        if self.column_names is None and headless and self.layout.drop:
            usual = default_points(len(self.kept))
            self.column_names = usual if set(usual) & set(self.layout.drop) else None
        dropped = {self._find_column(name, "--drop") for name in self.layout.drop}
        self.kept = [column for column in self.kept if column not in dropped]
        self.notes += [f"dropped {self._title(column)}" for column in sorted(dropped)]
        if self.layout.names is not None:
            column = self._find_column(self.layout.names, "--names")
            if column in dropped:
                raise InputError(f"--names and --drop both give {self._title(column)}")
            self._take_names(column)

    def _take_names(self, column: int) -> None:
        self.kept.remove(column)
        self.names_column = column
        self.notes.append(f"{self._title(column)} names the {self.row_kind}")

    def _set_unnamed_columns_aside(self) -> None:
        """A spreadsheet's empty margins, and the index columns that pandas and R write."""
        if self.empty and self.grid.expects_header:
            filled = np.asarray(~np.isin(self.grid.cells, self.empty).all(axis=0))
            self.kept = [column for column in self.kept if filled[column]]
        while self.column_names and self.kept and _is_unnamed(self.column_names[self.kept[0]]):
            column = self.kept[0]
            values = self._column(column)
            if not _are_distinct(values):
                return
            named = self.names_column is not None or self.grid.row_names is not None
            if named or all(map(str.isdecimal, values)):
                self.kept.remove(column)
                self.notes.append(f"dropped the index in column {column + 1}")
            else:
                self._take_names(column)

    def _find_point_names(self) -> None:
        """In a transposed table the header is the first column."""
        unnamed = self.names_column is None and self.grid.row_names is None
        possible = self.layout.transpose and self.grid.expects_header and len(self.kept) > 1
        if (
            possible
            and unnamed
            and judge_first_row(self._body(self.top).T, self.grid.texts) == "names"
        ):
            self._take_names(self.kept[0])

    def _decide_header(self) -> None:
        if not self.kept:
            return
        cells, texts, line = self._body(0), self.grid.texts, self.grid.line(0)
        first = self.grid.spell(cells[0])
        if not self.grid.expects_header:
            if _are_distinct(first) and first_row_stands_out(cells, texts):
                _log.warning(f"row {line} looks like names but was read as labels; see --header")
            return
        verdict = judge_first_row(cells, texts)
        if verdict == "names":
            self._take_header()
        elif not (verdict == "labels" and self.layout.transpose and self.names_column is not None):
            words = len(first) == 1 and len(first[0]) > 1
            seems = "looks like labels" if verdict == "labels" else "could be names or labels"
            raise InputError(
                self.grid.unless_titled
                or f"row {line} ({shortlist(first, 4)}) {seems}: give --no-header if it "
                f"holds labels, or --header if it names the {self.column_kind}"
                + (", or --input-format words if each character is a label" if words else "")
            )

    def _build(self) -> Reading:
        grid, cells = self.grid, self._body(self.top)
        if len(cells) == 0:
            raise InputError("there is only a header; give --no-header if that row holds labels")
        self._refuse_empty_cells(cells)
        row_names = grid.row_names if self.names_column is None else self._column(self.names_column)
        column_names = self.column_names and [self.column_names[column] for column in self.kept]
        if self.top and not any(map(is_number, column_names or ())):
            self._refuse_second_header(cells)
        if self.top and not self.layout.transpose and first_row_stands_out(cells, grid.texts):
            _log.warning(
                f"row {grid.line(1)} ({shortlist(grid.spell(cells[0]), 4)}) shares no label with "
                "the rows below, but was read as a hypothesis; keep just one row of names"
            )
        texts = grid.texts
        if cells.shape != grid.cells.shape:
            cells, used = renumber(cells)
            texts = [texts[code] for code in used]
        if self.layout.transpose:
            cells, row_names, column_names = cells.T, column_names, row_names
        points = self.layout.points or column_names
        if points and "" in points:
            where = points.index("")
            raise InputError(
                f"point {where + 1} has no name"
                if self.layout.transpose or not self.top
                else f"row {grid.line(0)}, column {self.kept[where] + 1} is empty; "
                f"name that point, or give --drop {self.kept[where] + 1}"
            )
        labels = list(map(canonical_label, texts))
        if changed := [pair for pair in zip(texts, labels, strict=True) if pair[0] != pair[1]]:
            self.notes.append("numbers such as {:.30} read as {:.30}".format(*changed[0]))
        hypotheses = from_codes(cells, labels, points, row_names).with_labels(grid.labels)
        return Reading(hypotheses, len(cells), self.notes)

    def _refuse_empty_cells(self, cells: Ints) -> None:
        if self.empty and (gaps := np.isin(cells, self.empty)).any():
            row, column = divmod(int(gaps.argmax()), cells.shape[1])
            name = self.column_names and self.column_names[self.kept[column]]
            raise InputError(
                f"row {self.grid.line(self.top + row)}, column {self.kept[column] + 1}"
                f"{f' ({name!r})' if name else ''} is empty; every point needs a label"
            )

    def _refuse_second_header(self, cells: Ints) -> None:
        """Files joined end to end repeat their header, and only there do its words occur."""
        header = self._body(0)[0]
        copies = (cells == header).all(axis=1)
        if copies.any() and len(header) > 1 and not np.isin(cells[~copies], header).any():
            line = self.grid.line(1 + int(copies.argmax()))
            raise InputError(f"row {line} repeats the header; remove it")


def _is_unnamed(name: str) -> bool:
    return re.fullmatch(r"(Unnamed: [0-9.]+)?", name) is not None


def _are_distinct(values: Sequence[str]) -> bool:
    return len(set(values)) == len(values)
