"""Tables as text, CSV, LaTeX and HTML. A user's text stays text in each of them."""

import csv
import html
import io
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from oigsat.support.escaping import display_width, for_spreadsheet, visible
from oigsat.support.latex import for_latex, with_engine_note

# A str is text and gets escaped; the other types are our own numbers.
Cell = str | int | Fraction | float | None

# A browser stalls on a table of many thousand rows, and a terminal loses the answer above it.
ROWS_SHOWN = 100
# These HTML classes keep a notebook's MathJax from reading $x$.
NO_MATH = "tex2jax_ignore mathjax_ignore"


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]

    def _lines(self, escape: Callable[[str], str], number: str = "{}") -> list[list[str]]:
        def written(cell: Cell) -> str:
            if isinstance(cell, str):
                return escape(cell)
            return "" if cell is None else number.format(str(cell))

        return [list(map(written, row)) for row in (self.header, *self.rows)]

    def to_text(self) -> str:
        """Aligned columns."""
        lines = self._lines(visible)
        widths = [max(map(display_width, column)) for column in zip(*lines, strict=True)]

        def padded(cell: str, width: int) -> str:
            return cell + " " * (width - display_width(cell))

        return "\n".join("  ".join(map(padded, line, widths)).rstrip() for line in lines)

    def to_csv(self) -> str:
        """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
        out = io.StringIO()
        csv.writer(out, lineterminator="\n").writerows(self._lines(for_spreadsheet))
        return out.getvalue()

    def to_html(self) -> str:
        """A ``table`` element."""
        head, *body = self._lines(lambda text: html.escape(visible(text)))

        def row(cells: list[str], tag: str) -> str:
            return "<tr>" + "".join(f"<{tag}>{cell}</{tag}>" for cell in cells) + "</tr>"

        return (
            f'<table class="{NO_MATH}"><thead>{row(head, "th")}</thead>'
            f"<tbody>{''.join(row(cells, 'td') for cells in body)}</tbody></table>"
        )

    def to_latex(self) -> str:
        """A ``tabular`` that needs no package."""
        head, *body = (" & ".join(line) + r" \\" for line in self._lines(for_latex, "${}$"))
        alignment = "".join(
            "l" if any(isinstance(row[column], str) for row in self.rows) else "r"
            for column in range(len(self.header))
        )
        lines = (rf"\begin{{tabular}}{{{alignment}}}", r"\hline", head, r"\hline", *body, r"\hline")
        return with_engine_note("\n".join((*lines, r"\end{tabular}", "")))

    def __str__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        shown = Table(self.header, self.rows[:ROWS_SHOWN]).to_html()
        more = len(self.rows) - ROWS_SHOWN
        return shown + (f"<p>and {more:,} more</p>" if more > 0 else "")
