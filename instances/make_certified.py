"""Write the certificates of the small classes, and the DIMACS set with its manifest.

Run it as ``python instances/make_certified.py``. The large formulas go to dimacs/large/, which
is not under version control.
"""

import csv
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import oigsat

HERE = Path(__file__).parent

# Each class, with the settings in which its least α is certified.
CLASSES = {
    "figure1.csv": ("integer", "fractional", "acyclic", "agnostic"),
    "classes/hexagon.csv": ("integer", "acyclic"),
    "classes/two-constants.csv": ("integer", "agnostic-fractional", "agnostic-acyclic"),
    "classes/square-and-pendant.csv": ("fractional", "acyclic"),
    "classes/square-and-point.csv": ("agnostic-fractional",),
    "classes/ternary-square.csv": ("integer", "fractional"),
}


class Pair(NamedTuple):
    """A formula at the least α and one just below it, with the grade of each."""

    stem: str
    family: str
    setting: str
    yes: str
    no: str


PAIRS = (
    Pair("hexagon-acyclic", "hexagon", "acyclic", "easy", "easy"),
    Pair("cube3", "cube:3", "integer", "easy", "easy"),
    Pair("cube5", "cube:5", "integer", "easy", "easy"),
    Pair("cube5-acyclic", "cube:5", "acyclic", "easy", "easy"),
    Pair("cube4x3", "cube:4,3", "integer", "easy", "easy"),
    Pair("thresholds5-agnostic", "thresholds:5", "agnostic", "easy", "easy"),
    Pair("cube7", "cube:7", "integer", "easy", "hard"),
    Pair("large/ball13r3", "ball:13,3", "integer", "easy", "easy"),
    Pair("large/cube5x3", "cube:5,3", "integer", "easy", "hard"),
    Pair("large/ball9r4", "ball:9,4", "integer", "easy", "hard"),
    Pair("large/cube10", "cube:10", "integer", "medium", "hard"),
    Pair("large/cube12", "cube:12", "integer", "hard", "hard"),
)


def flags(setting: str) -> dict[str, bool]:
    return {word: True for word in setting.split("-") if word != "integer"}


def write_pair(pair: Pair, folder: Path) -> Iterator[dict[str, object]]:
    """Write the two formulas and the certificate of both answers; yield their manifest rows."""
    certificate, options = f"{pair.stem}.json", flags(pair.setting)
    (folder / certificate).parent.mkdir(parents=True, exist_ok=True)
    least = oigsat.solve(pair.family, certificate=folder / certificate, **options).lower
    for alpha, answer, grade in ((least, "SAT", pair.yes), (least - 1, "UNSAT", pair.no)):
        name = f"{pair.stem}-alpha{alpha}.cnf"
        written = oigsat.export(pair.family, alpha, output=folder / name, **options)
        yield {
            "file": name,
            "class": pair.family,
            "setting": pair.setting,
            "alpha": alpha,
            "answer": answer,
            "grade": grade,
            "variables": written.variables,
            "clauses": written.constraints,
            "certificate": certificate,
            "sha256": hashlib.sha256((folder / name).read_bytes()).hexdigest(),
        }


def main() -> None:
    (HERE / "certificates").mkdir(exist_ok=True)
    for name, settings in CLASSES.items():
        for setting in settings:
            certificate = HERE / "certificates" / f"{Path(name).stem}.{setting}.json"
            oigsat.solve(HERE / name, certificate=certificate, **flags(setting))
    rows = [row for pair in PAIRS for row in write_pair(pair, HERE / "dimacs")]
    with (HERE / "dimacs" / "manifest.csv").open("w", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main()
