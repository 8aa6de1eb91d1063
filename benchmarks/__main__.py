"""``python -m benchmarks [SUITE…]`` writes docs/benchmarks.md with new tables, into build/.

A suite's tables replace those under the heading that ends with its name.
"""

import re
import sys
from pathlib import Path

from benchmarks.harness import tables

ROOT = Path(__file__).parents[1]
PAGE, RESULT = ROOT / "docs/benchmarks.md", ROOT / "build/benchmarks.md"


def sections() -> dict[str, str]:
    """The page's text, by the suite that its heading names."""
    parts = re.split(r"(?m)^(?=## )", PAGE.read_text("utf-8"))
    return {(re.findall(r"\A.*: `(\w+)`\n", part) or [part])[0]: part for part in parts}


def main(names: list[str]) -> None:
    page = sections()
    suites = [name for name in page if name.isidentifier()]
    if unknown := set(names) - set(suites):
        raise SystemExit(f"no suite {min(unknown)!r}; there are {', '.join(suites)}")
    RESULT.parent.mkdir(exist_ok=True)
    for name in names or suites:
        print(f"\n{name}", file=sys.stderr)
        *before, last = re.split(r"(?m)(?:^\|.*\n)+", page[name])
        page[name] = "".join(map("".join, zip(before, tables(name), strict=True))) + last
        RESULT.write_text("".join(page.values()), "utf-8")
    print(f"\nwrote {RESULT.relative_to(ROOT)}", file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1:])
