"""``search`` against a plain enumeration, and the separating classes that we keep."""

import random
import re
from itertools import combinations, permutations, product

import pytest
from brute_learners import (
    HIERARCHY,
    KINDS,
    SEPARATIONS,
    every_class,
    least,
    renamings,
    rows_in,
    serves,
)

import oigsat
from oigsat.classes.canonical import canonical
from oigsat.questions.synthesis.small_classes import Naming, grown
from oigsat.support.deadline import Deadline

RULED_OUT = {(a, b) for chain in HIERARCHY for i, a in enumerate(chain) for b in chain[i:]}
RULED_OUT |= {(kind, "worst-erm") for kind in KINDS}
GAPS = [gap for gap in permutations(KINDS, 2) if gap not in RULED_OUT]


def up_to_renaming(points, labels, size):
    """The least member of each orbit."""
    left = set(every_class(points, labels, size))
    while left:
        orbit = set(renamings(min(left), labels))
        left -= orbit
        yield min(orbit)


@pytest.mark.parametrize(("points", "labels", "most"), [(3, 2, 8), (2, 3, 9), (4, 2, 5), (3, 3, 4)])
def test_the_list_has_each_class_once(points, labels, most):
    level = [((0,) * points,)]
    for size in range(2, most + 1):
        level = list(grown(level, Naming(points, labels), Deadline()))
        found = sorted(min(renamings(rows, labels)) for rows in level)
        assert found == sorted(up_to_renaming(points, labels, size))


@pytest.mark.parametrize(
    "naming", [Naming(2, 2, has_mark=True), Naming(2, 3, labels_are_alike=False)]
)
def test_a_mark_or_a_loss_allows_fewer_renamings(naming):
    def least_image(rows):
        names = permutations(range(naming.labels)) if naming.labels_are_alike else [range(3)]
        images = product(permutations(range(2)), *[[(*each, 2) for each in names]] * 2)
        return min(tuple(sorted((a[row[x]], b[row[y]]) for row in rows)) for (x, y), a, b in images)

    level = naming.single_rows()
    for size in range(1, 6):
        assert sorted(map(least_image, level)) == sorted(
            set(map(least_image, every_class(2, 3, size)))
        )
        level = list(grown(level, naming, Deadline()))


@pytest.mark.parametrize(
    "setting",
    [
        {"agnostic": True},
        {"undefined": "*"},
        {"loss": "absolute"},
        {"list_size": 2, "agnostic": True},
    ],
    ids=str,
)
def test_a_search_in_another_setting(setting, tmp_path):
    labels = 3 if setting.keys() & {"loss", "list_size"} else 2
    files = {"output": tmp_path / "gap.csv", "certificate": tmp_path / "c.json"}
    found = oigsat.search(points=2, labels=labels, gap="global,optimal", n=2, **files, **setting)
    assert oigsat.load(files["output"]) == found.hypotheses and oigsat.verify(files["certificate"])

    def alphas(rows):
        asked = setting | {"labels": range(labels)}
        return tuple(oigsat.synthesize(rows, 2, kind, **asked).alpha for kind in found.gap)

    assert found.alphas == alphas(found.hypotheses) and found.alphas[0] > found.alphas[1]
    cells = "01*" if "undefined" in setting else "012"[:labels]
    for rows in combinations(product(cells, repeat=2), len(found.hypotheses) - 1):
        assert len(set(alphas(list(map(list, rows))))) == 1


def cycles(*lengths):
    """Rows that are the edges of cycles. Refinement alone cannot tell these apart."""
    starts = [sum(lengths[:i]) for i in range(len(lengths))]
    edges = [
        (s + i, s + (i + 1) % n) for s, n in zip(starts, lengths, strict=True) for i in range(n)
    ]
    return tuple(tuple(int(x in edge) for x in range(len(edges))) for edge in edges)


def test_classes_with_many_symmetries_keep_their_form_under_renaming():
    rng = random.Random(0)
    classes = [cycles(12), cycles(6, 6), cycles(3, 4, 5), cycles(3, 3, 6), cycles(3, 3, 3, 3)]
    classes += [tuple(product(range(2), repeat=5)), tuple((i, i) for i in range(14))]
    assert len(set(map(canonical, classes))) == len(classes)
    for rows in classes * 4:
        columns = rng.sample(list(zip(*rows, strict=True)), len(rows[0]))
        names = [rng.sample(range(14), 14) for _ in columns]
        renamed = [[new[y] for y in column] for column, new in zip(columns, names, strict=True)]
        shuffled = rng.sample(list(zip(*renamed, strict=True)), len(rows))
        assert canonical(tuple(shuffled)) == canonical(rows)


@pytest.mark.parametrize("gap", GAPS, ids=",".join)
def test_search_finds_the_fewest_hypotheses(gap):
    def values(rows):
        return tuple(least(rows, kind, 2) for kind in gap)

    classes = (rows for size in range(1, 5) for rows in up_to_renaming(4, 2, size))
    fewest = next((len(rows) for rows in classes if values(rows)[0] > values(rows)[1]), None)
    result = oigsat.search(points=4, labels=2, gap=gap, n=2, max_hypotheses=4)
    if fewest is None:
        assert (result.status, result.exhausted, result.classes_tried) == ("none", 4, 30)
    else:
        rows = tuple(tuple(map(int, row)) for row in result.to_json()["hypotheses"])
        assert (result.status, len(rows), result.exhausted) == ("found", fewest, fewest - 1)
        assert result.alphas == values(rows) and result.alphas[0] > result.alphas[1]


@pytest.mark.parametrize("path", sorted(SEPARATIONS.glob("*-below-*.csv")), ids=lambda p: p.stem)
def test_a_kept_class_separates_its_kinds(path, tmp_path):
    better, worse = path.stem.split("-below-")
    rows = rows_in(path)
    listed = re.search(rf"`{path.name}` \| (.*?) \|", (SEPARATIONS / "README.md").read_text())
    assert listed[1] == ", ".join("".join(map(str, row)) for row in rows)
    n, low = {"weighted-global": (3, 2), "weighted-local": (3, 1)}.get(better, (2, 1))
    for kind, alpha in ((better, low), (worse, low + 1)):
        result = oigsat.synthesize(path, n, kind, explain=True, certificate=tmp_path / "c.json")
        assert result.alpha == alpha and oigsat.verify(tmp_path / "c.json", path)
    # Brute force confirms the "no" on its few cases, so that it does not rest on the encoder.
    cases = [
        tuple((int(point[1:]) - 1, int(label)) for point, label in case.items())
        for case in result.rows[0].explanation.cases
    ]
    assert not serves(rows, worse, dict.fromkeys(cases, low))


def test_the_command_writes_the_class_and_its_certificate(command, tmp_path):
    table, path = tmp_path / "found.csv", tmp_path / "c.json"
    asked = ["search", "--points=5", "--labels=2", "--gap=local,optimal", "-n2", "--json"]
    printed = command(*asked, "-o", table, "--certificate", path).json
    assert (printed["alphas"], len(printed["hypotheses"])) == (["2", "1"], len(oigsat.load(table)))
    assert [claim[-9:] for claim in oigsat.verify(path, table).claims[2:]] == ["exactly 1"]


def test_a_search_that_is_cut_short_says_how_far_it_got(command):
    asked = ["search", "--points=4", "--labels=2", "--gap=local,acyclic", "-n2", "--json"]
    out_of_time = command(*asked, "--time-limit", 0)
    assert (out_of_time.status, out_of_time.json["exhausted"]) == (3, 1)
    out_of_room = command(*asked, "--max-graph-size", 2000)
    assert (out_of_room.status, out_of_room.json["status"]) == (3, "unknown")
    assert 1 < out_of_room.json["exhausted"] < 16 and "stops here" in out_of_room.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--points 3 --labels 2 --gap optimal,local -n 2", "never worse"),
        ("--points 3 --labels 2 --gap local -n 2", "two kinds"),
        ("--points 3 --labels 2 --gap local,best -n 2", "unknown kind"),
        ("--points 0 --labels 2 --gap local,optimal -n 2", "--points"),
        ("--points 3 --labels 2 --gap local,optimal -n 4", "exceeds"),
        ("--points 3 --labels 2 --gap local,optimal -n 2..3", "one sample size"),
        ("--points 99 --labels 2 --gap local,optimal -n 2", "too large"),
    ],
)
def test_refusals(command, arguments, cause):
    assert cause in command("search", *arguments.split()).error
