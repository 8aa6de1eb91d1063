"""``python -m benchmarks [SUITE…]`` prints the tables of docs/benchmarks.md."""

import sys
from importlib import import_module

SUITES = (
    "orientation",
    "scale",
    "tables",
    "sweep",
    "learners",
    "export",
    "encodings",
    "synthesis",
    "proofs",
    "settings",
    "extremal",
)


def main(names: list[str]) -> None:
    if unknown := set(names) - set(SUITES):
        raise SystemExit(f"no suite {min(unknown)!r}; there are {', '.join(SUITES)}")
    for name in names or SUITES:
        suite = import_module(f"benchmarks.{name}")
        print(f"\n### {(suite.__doc__ or name).splitlines()[0].rstrip('.')}\n")
        print("| Case | oigsat | Peer | Ratio | Target |\n|---|---|---|---|---|")
        for row in suite.run():
            print(row.markdown(), flush=True)


main(sys.argv[1:])
