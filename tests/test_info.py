"""The dimensions and their witnesses, against the definitions."""

from itertools import combinations, product

import brute
import pytest

import oigsat
from oigsat.graphs.setting import Setting
from oigsat.support.deadline import clock


def restricted(rows, points):
    return {tuple(row[x] for x in points) for row in rows}


def has_cube(labellings):
    return any(
        all(a != b for a, b in zip(f, g, strict=True))
        and labellings.issuperset(product(*zip(f, g, strict=True)))
        for f, g in combinations(labellings, 2)
    )


def largest_pseudo_cube(labellings):
    """The union of all sets in which each member has a neighbour at every position."""
    kept = {
        f
        for f in labellings
        if all(
            any(g != f and g[:i] + g[i + 1 :] == f[:i] + f[i + 1 :] for g in labellings)
            for i in range(len(f))
        )
    }
    return kept if kept == labellings else largest_pseudo_cube(kept)


def dimension(rows, shatters):
    width = len(rows[0])
    subsets = (s for size in range(1, width + 1) for s in combinations(range(width), size))
    return max((len(s) for s in subsets if shatters(restricted(rows, s))), default=0)


def test_random_classes(kernel_mode):
    gaps = 0
    for seed in range(150):
        rows = brute.random_rows(seed, points=5, labels=6, rows=[8, 14, 40][seed % 3])
        found = oigsat.info(rows)
        assert found.natarajan.value == dimension(rows, has_cube)
        assert found.ds.value == dimension(rows, largest_pseudo_cube)
        assert (found.vc is None) == (found.labels > 2)
        assert found.edges == sum(len(edge) > 1 for edge in brute.graph(rows)[1].values())
        gaps += found.ds.value > found.natarajan.value
        for each in (found.natarajan, found.ds):
            witness = each.pseudo_cube or product(*zip(*each.pair, strict=True))
            witness = {tuple(map(int, labels)) for labels in witness}
            assert witness <= restricted(rows, [int(point[1:]) - 1 for point in each.points])
            assert largest_pseudo_cube(witness) == witness and len(each.points) == each.value
    assert gaps


@pytest.mark.parametrize(
    ("family", "vc", "natarajan", "ds"),
    [
        ("thresholds:40", 1, 1, 1),
        ("intervals:20", 2, 2, 2),
        ("ball:12,4", 4, 4, 4),
        ("cube:5,3", None, 5, 5),
        ("hexagon", None, 1, 2),
        ("cantor:8", None, 1, 1),
    ],
)
def test_known_dimensions(family, vc, natarajan, ds):
    found = oigsat.info(family)
    assert (found.vc and found.vc.value, found.natarajan.value, found.ds.value) == (
        vc,
        natarajan,
        ds,
    )


def test_no_time_gives_true_bounds(command):
    outcome = command("info", "ball:12,4", "--time-limit", 0, "--json")
    vc = outcome.json["vc"]
    assert (outcome.status, vc["value"]) == (3, None) and vc["lower"] <= 4 <= vc["upper"]


def test_reading_the_class_counts_towards_the_time_limit(monkeypatch):
    now, load = clock.now, Setting.load

    def slow_load(self, source):
        monkeypatch.setattr(clock, "now", lambda: now() + 2000)
        return load(self, source)

    monkeypatch.setattr(Setting, "load", slow_load)
    late = oigsat.info("cube:3", time_limit=1000)
    assert (late.hypotheses, late.edges, late.vc.lower, late.vc.upper) == (8, None, 0, 3)
