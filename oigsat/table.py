"""Tables as text, CSV, LaTeX and HTML. A user's text stays text in each of them."""

import csv
import html
import io
from dataclasses import dataclass
from fractions import Fraction

# A str is text and gets escaped; the other types are our own numbers.
Cell = str | int | Fraction | float | None


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]

    def _lines(self) -> list[list[str]]:
        rows = (self.header, *self.rows)
        return [["" if cell is None else str(cell) for cell in row] for row in rows]

    def to_text(self) -> str:
        lines = self._lines()
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)

    def to_csv(self) -> str:
        out = io.StringIO()
        csv.writer(out, lineterminator="\n").writerows(self._lines())
        return out.getvalue()

    def to_html(self) -> str:
        rows = ("".join(f"<td>{html.escape(cell)}</td>" for cell in row) for row in self._lines())
        return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"

    def to_latex(self) -> str:
        special = {ord(char): rf"\texttt{{\symbol{{{ord(char)}}}}}" for char in r"\{}$&#^_~%[<>"}
        rows = (" & ".join(cell.translate(special) for cell in line) for line in self._lines())
        body = "".join(f"{row} \\\\\n" for row in rows)
        return f"\\begin{{tabular}}{{{'l' * len(self.header)}}}\n{body}\\end{{tabular}}\n"
