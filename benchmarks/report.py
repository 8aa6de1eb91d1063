"""The tables of docs/benchmarks.md. A suite is a module whose ``run()`` yields them in order."""

import sys
from dataclasses import dataclass
from statistics import geometric_mean


def seconds(duration: float) -> str:
    if duration >= 1000:
        return f"{duration:,.0f} s"
    return f"{duration:.3g} s" if duration >= 0.9995 else f"{duration * 1000:.3g} ms"


def times(ratio: float) -> str:
    if ratio >= 1e5:
        digit, exponent = f"{ratio:.0e}".split("e+")
        return (
            f"{digit}·10{str(int(exponent)).translate(str.maketrans('0123456789', '⁰¹²³⁴⁵⁶⁷⁸⁹'))}×"
        )
    return f"{ratio:,.0f}×" if ratio >= 20 else f"{ratio:.{1 if ratio >= 1 else 2}f}×"


@dataclass(frozen=True)
class Speedup:
    """The peer's time over ours; only a lower bound if the peer was ``stopped``."""

    value: float
    stopped: bool = False

    def __str__(self) -> str:
        return f"≥ {times(self.value)}" if self.stopped else times(self.value)


class Cost(Speedup):
    """Our time over another, so that the worst is the largest."""


class Table:
    """A column of ratios gets its geometric mean and its worst case, unless told otherwise."""

    def __init__(self, *columns: str, summarized: bool = True) -> None:
        self._columns, self._summarized = columns, summarized
        self._rows: list[tuple[object, ...]] = []

    def add(self, *cells: object) -> None:
        assert len(cells) == len(self._columns), cells
        self._rows.append(cells)
        print(*cells, sep=" | ", file=sys.stderr, flush=True)

    def _summary(self) -> list[list[str]]:
        mean, worst = ["**Geometric mean**"], ["**Worst**"]
        for column in list(zip(*self._rows, strict=True))[1:]:
            ratios = [cell for cell in column if isinstance(cell, Speedup)]
            if len(ratios) < 2:
                mean.append("")
                worst.append("")
                continue
            average = geometric_mean(ratio.value for ratio in ratios)
            pick = max if isinstance(ratios[0], Cost) else min
            mean.append(f"**{Speedup(average, any(ratio.stopped for ratio in ratios))}**")
            worst.append(f"**{pick(ratios, key=lambda ratio: ratio.value)}**")
        return [mean, worst] if self._summarized and any(mean[1:]) else []

    def markdown(self) -> str:
        header, *rows = (
            "| " + " | ".join(map(str, row)) + " |\n"
            for row in (self._columns, *self._rows, *self._summary())
        )
        return "".join((header, "|---" * len(self._columns) + "|\n", *rows))
