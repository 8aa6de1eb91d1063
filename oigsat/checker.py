"""The lone checker of oigsat certificates:  python -I -S checker.py CERTIFICATE

It uses the standard library and exact arithmetic only, shares no code with the program that
writes certificates, and rebuilds every graph from the class that the certificate holds.

Exit status: 0 valid (a valid refutation too), 1 invalid, 2 unreadable or too large, 3 not decided
because the evidence includes a DRAT proof, which needs ``oigsat verify``.
"""

import argparse
import json
import math
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import chain, combinations, combinations_with_replacement, product
from pathlib import Path
from typing import Any

FORMAT = "oigsat certificate"
VERSION = 1
MAX_CELLS = 30_000_000

# Given a question and the evidence of type "proof": why the proof is wrong, or None if it is right.
ProofChecker = Callable[[dict[str, Any], dict[str, Any]], str | None]
Labels = tuple[int, ...]


class Invalid(Exception):
    """The certificate does not prove its claim."""


class Refused(Exception):
    """The certificate was not examined: it is too large, or of a later version."""


class NeedsProofChecker(Exception):
    """The evidence includes a DRAT proof."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Invalid(complaint)


def fields(value: Any, what: str, needed: str, optional: str = "") -> dict[str, Any]:
    """An object with these keys and no others, so that it says nothing that goes unchecked."""
    require(isinstance(value, dict), f"{what} is not an object")
    for key in needed.split():
        require(key in value, f"{what} lacks {key!r}")
    for key in value:
        require(key in f"{needed} {optional}".split(), f"{what} has the unknown key {key!a}")
    return dict(value)


def listed(value: Any, what: str) -> list[Any]:
    require(isinstance(value, list), f"{what} is not a list")
    return list(value)


def indices(value: Any, what: str, below: int) -> list[int]:
    in_range = all(type(item) is int and 0 <= item < below for item in listed(value, what))
    require(in_range, f"{what} must hold whole numbers from 0 to {below - 1}")
    return list(value)


def names(value: Any, what: str) -> list[str]:
    require(all(isinstance(name, str) for name in listed(value, what)), f"{what} must hold text")
    require(value and len(set(value)) == len(value), f"{what} is empty or holds a name twice")
    return list(value)


def boolean(value: Any, what: str) -> bool:
    require(isinstance(value, bool), f"{what} is not true or false")
    return bool(value)


def positive(value: Any, what: str) -> int:
    require(type(value) is int and value > 0, f"{what} is not a positive whole number")
    return int(value)


def number(value: Any) -> Fraction:
    exact = isinstance(value, str) and re.fullmatch(r"[0-9]{1,999}(/[1-9][0-9]{0,999})?", value)
    require(exact, 'alpha is not an exact number such as "2" or "7/5"')
    return Fraction(value)


def type_of(evidence: Any) -> Any:
    require(isinstance(evidence, dict), "the evidence is missing or is not an object")
    return evidence.get("type")


class Class:
    """The hypothesis class, and the allowance for the work done on it."""

    def __init__(self, stored: Any, max_cells: int = MAX_CELLS) -> None:
        stored = fields(stored, "the class", "points labels rows")
        self.points = names(stored["points"], "points")
        self.labels = names(stored["labels"], "labels")
        rows = listed(stored["rows"], "rows")
        self.rows = [tuple(indices(row, "a row", len(self.labels))) for row in rows]
        require(self.rows, "the class has no rows")
        require(
            all(len(row) == len(self.points) for row in self.rows), "a row has the wrong length"
        )
        self.max_cells = self.cells_left = max_cells

    def spend(self, cells: int) -> None:
        self.cells_left -= cells
        if self.cells_left < 0:
            raise Refused(
                f"the certificate's graphs are too large: over {self.max_cells:,} cells "
                "(rows x points); --max-certificate-size raises the limit"
            )

    def sample(self, stored: Any) -> list[int]:
        sample = indices(stored, "a sample", len(self.points))
        require(sample, "a sample is empty")
        return sample

    def __str__(self) -> str:
        counts = len(set(self.rows)), len(self.points), len(self.labels)
        return "{} hypotheses, {} points, {} labels".format(*counts)


class Graph:
    """Vertices in lexicographic order; edges by position, then by their first vertex.

    An edge with one vertex points at it and costs nothing, so ``edges`` leaves those out.
    """

    def __init__(self, hypotheses: Class, sample: list[int], agnostic: bool) -> None:
        n, self.radix = len(sample), len(hypotheses.labels)
        everything = self.radix ** min(n, 64) if agnostic else 0
        hypotheses.spend(n * max(len(hypotheses.rows), everything))
        realized = {tuple(row[point] for point in sample) for row in hypotheses.rows}
        self.vertices = list(product(range(self.radix), repeat=n)) if agnostic else sorted(realized)
        self.edges: list[list[int]] = []
        self.positions: list[int] = []
        # A labelling read as a number in base `radix`; blanking a position is then a subtraction.
        numbers = [0] * len(self.vertices)
        for position in range(n):
            numbers = [
                x * self.radix + v[position] for x, v in zip(numbers, self.vertices, strict=True)
            ]
        weight = self.radix**n
        for position in range(n):
            weight //= self.radix
            alike: dict[int, list[int]] = {}
            for index, vertex in enumerate(self.vertices):
                alike.setdefault(numbers[index] - vertex[position] * weight, []).append(index)
            self.edges += [edge for edge in alike.values() if len(edge) > 1]
            self.positions += [position] * (len(self.edges) - len(self.positions))
        # The distance to the class is a sum over positions, and the edges come by position.
        self.credit = [0 if vertex in realized else n for vertex in self.vertices]
        for edge in self.edges if agnostic else ():
            nearest = min(self.credit[v] for v in edge)
            for v in edge:
                self.credit[v] = min(self.credit[v], nearest + 1)

    def subset(self, stored: Any) -> set[int]:
        chosen = set(indices(stored, "vertices", len(self.vertices)))
        require(chosen and len(chosen) == len(stored), "the vertex list is empty or has a repeat")
        return chosen

    def density(self, subset: set[int]) -> Fraction:
        """Of k members in the set, at least k - 1 lose the edge; some vertex loses the mean."""
        lost = sum(max(sum(v in subset for v in edge) - 1, 0) for edge in self.edges)
        return Fraction(lost - sum(self.credit[v] for v in subset), len(subset))

    def least_margin(self, subset: set[int]) -> int:
        """The set's last vertex in an order loses every edge that holds another of the set."""
        margin = {v: -self.credit[v] for v in subset}
        for edge in self.edges:
            inside = [v for v in edge if v in subset]
            for v in inside if len(inside) > 1 else ():
                margin[v] += 1
        return min(margin.values())

    def distributions(self, evidence: Any) -> tuple[int, list[int]]:
        """An orientation as a denominator, and a numerator for each member of each edge in turn."""
        if type_of(evidence) == "shares":
            evidence = fields(evidence, "the orientation", "type denominator shares")
            unit = positive(evidence["denominator"], "the denominator")
            shares = indices(evidence["shares"], "shares", unit + 1)
            require(len(shares) == sum(map(len, self.edges)), "the number of shares is wrong")
            return unit, shares
        if type_of(evidence) == "order":
            order = fields(evidence, "the order", "type vertices")["vertices"]
            require(len(self.subset(order)) == len(self.vertices), "the order leaves out a vertex")
            rank = {vertex: place for place, vertex in enumerate(order)}
            heads = [min(edge, key=rank.__getitem__) for edge in self.edges]
        else:
            stored = fields(evidence, "the orientation", "type heads")["heads"]
            heads = indices(stored, "heads", len(self.vertices))
            require(len(heads) == len(self.edges), "the number of heads is not that of the edges")
        return 1, [
            int(v == head) for edge, head in zip(self.edges, heads, strict=True) for v in edge
        ]

    def worst_error(self, unit: int, shares: list[int]) -> Fraction:
        """The most, over vertices, of the expected out-degree less the credit."""
        error = [-unit * credit for credit in self.credit]
        remaining = iter(shares)
        for edge in self.edges:
            total = 0
            for v, share in zip(edge, remaining, strict=False):
                error[v] += unit - share
                total += share
            require(total == unit, "an edge does not have exactly one head among its vertices")
        return Fraction(max(error), unit)


class Setting:
    """Which graph and which optimum are meant, and so which evidence counts."""

    KEYS = "kind agnostic fractional acyclic"

    def __init__(self, question: dict[str, Any]) -> None:
        self.agnostic = boolean(question["agnostic"], "agnostic")
        self.fractional = boolean(question["fractional"], "fractional")
        self.acyclic = boolean(question["acyclic"], "acyclic")
        require(not (self.fractional and self.acyclic), "the question is fractional and acyclic")

    def lower(self, graph: Graph, evidence: Any) -> Fraction:
        evidence = fields(evidence, "the witness", "type vertices")
        subset = graph.subset(evidence["vertices"])
        if self.acyclic and evidence["type"] == "core":
            return Fraction(graph.least_margin(subset))
        require(evidence["type"] == "dense set", "that type of witness proves nothing here")
        return (
            graph.density(subset) if self.fractional else Fraction(math.ceil(graph.density(subset)))
        )

    def orientation(self, graph: Graph, evidence: Any) -> tuple[int, list[int]]:
        allowed = ["order", *["heads"] * (not self.acyclic), *["shares"] * self.fractional]
        require(type_of(evidence) in allowed, "that type of orientation proves nothing here")
        return graph.distributions(evidence)

    def __str__(self) -> str:
        learners = "fractional" if self.fractional else "acyclic" if self.acyclic else "integer"
        return f"{'agnostic' if self.agnostic else 'realizable'}, {learners}"


class OneSample:
    """The least alpha on one sample, perhaps with predictions required or forbidden."""

    def __init__(self, hypotheses: Class, question: Any) -> None:
        question = fields(question, "the question", f"{Setting.KEYS} sample", "require forbid")
        self.setting = Setting(question)
        self.fractional = self.setting.fractional
        sample = hypotheses.sample(question["sample"])
        self.graph = Graph(hypotheses, sample, self.setting.agnostic)
        points = json.dumps([hypotheses.points[point] for point in sample])
        self.subject = f"the least alpha ({self.setting}) on the sample {points}"
        self.wishes: list[tuple[int, int, bool]] = []
        for key in ("require", "forbid"):
            for wish in listed(question.get(key, []), key):
                require(len(listed(wish, key)) == 2, f"{key} must hold [position, vertex] pairs")
                (position,) = indices(wish[:1], "a position", len(sample))
                (vertex,) = indices(wish[1:], "a vertex", len(self.graph.vertices))
                self.wishes.append((position, vertex, key == "require"))
                labels = json.dumps([hypotheses.labels[y] for y in self.graph.vertices[vertex]])
                rule = "must" if key == "require" else "must not"
                self.subject += f", where position {position + 1} {rule} point at {labels}"

    def lower(self, evidence: Any) -> Fraction:
        return self.setting.lower(self.graph, evidence)

    def upper(self, evidence: Any) -> Fraction:
        unit, shares = self.setting.orientation(self.graph, evidence)
        if self.wishes:
            edges = zip(self.graph.positions, self.graph.edges, strict=True)
            share = dict(zip(((i, v) for i, edge in edges for v in edge), shares, strict=True))
            for position, vertex, wanted in self.wishes:
                obeyed = share.get((position, vertex), unit) == (unit if wanted else 0)
                require(obeyed, "the orientation breaks a required or forbidden prediction")
        return self.graph.worst_error(unit, shares)


class EverySample:
    """The Hall complexity: the most, over all samples of size n, of the least alpha."""

    def __init__(self, hypotheses: Class, question: Any) -> None:
        question = fields(question, "the question", f"{Setting.KEYS} n distinct")
        self.hypotheses, self.setting = hypotheses, Setting(question)
        self.fractional = self.setting.fractional
        self.n = positive(question["n"], "n")
        self.distinct = boolean(question["distinct"], "distinct")
        require(not self.distinct or self.n <= len(hypotheses.points), "n exceeds the points")
        hypotheses.spend(self.n)
        over = "distinct points" if self.distinct else "samples with repeats"
        self.subject = f"the Hall complexity ({self.setting}, over {over}) at n = {self.n}"

    def samples(self) -> Iterator[tuple[int, ...]]:
        """Sorted samples that between them attain the maximum.

        Realizable: no edge lies at a repeated point, so the graph falls apart by the labels of the
        repeated points. Repeating only one of them joins parts and keeps every edge.
        """
        points, n = range(len(self.hypotheses.points)), self.n
        if self.setting.agnostic and not self.distinct:
            yield from combinations_with_replacement(points, n)
            return
        yield from combinations(points, n)
        for size in range(0 if self.distinct else min(n - 1, len(points))):
            for once in combinations(points, size):
                for filler in (point for point in points if point not in once):
                    yield tuple(sorted((*once, *[filler] * (n - size))))

    def graph(self, sample: Iterable[int]) -> Graph:
        return Graph(self.hypotheses, list(sample), self.setting.agnostic)

    def lower(self, evidence: Any) -> Fraction:
        evidence = fields(evidence, "the worst sample", "type sample evidence")
        require(evidence["type"] == "worst sample", "that type of witness proves nothing here")
        sample = self.hypotheses.sample(evidence["sample"])
        require(len(sample) == self.n, "the worst sample does not have n points")
        require(not self.distinct or len(set(sample)) == self.n, "the worst sample repeats a point")
        return self.setting.lower(self.graph(sample), evidence["evidence"])

    def upper(self, evidence: Any) -> Fraction:
        evidence = fields(evidence, "the orientations", "type samples")
        require(evidence["type"] == "every sample", "that type of evidence proves nothing here")
        given = {}
        for entry in listed(evidence["samples"], "samples"):
            entry = fields(entry, "a sample's entry", "sample evidence")
            given[tuple(self.hypotheses.sample(entry["sample"]))] = entry["evidence"]
        worst = Fraction(0)
        for sample in self.samples():
            require(sample in given, f"there is no orientation for the sample {list(sample[:40])}")
            graph = self.graph(sample)
            worst = max(worst, graph.worst_error(*self.setting.orientation(graph, given[sample])))
        return worst


class Learner:
    """The least alpha of a kind of learner on all sets of n points, given bounds at other sizes."""

    KINDS = ("optimal", "proper", "erm", "global", "local", "acyclic", "worst-erm")
    fractional = False

    def __init__(self, hypotheses: Class, question: Any) -> None:
        question = fields(question, "the question", "kind learner n given")
        self.hypotheses, self.rows, self.kind = hypotheses, hypotheses.rows, question["learner"]
        require(self.kind in self.KINDS, "the learner is of no known kind")
        self.n = positive(question["n"], "n")
        require(self.n <= len(hypotheses.points), "n exceeds the points")
        self.given = [indices(pair, "given", self.n) for pair in listed(question["given"], "given")]
        require(all(len(p) == 2 and p[0] for p in self.given), "given must hold [n, alpha] pairs")
        require(not self.given or self.kind in ("global", "local"), "that kind serves one size")
        self.subject = f"the alpha of the learner kind {self.kind} on {self.n} distinct points"
        if bounds := " and ".join(f"alpha <= {a} on {n} points" for n, a in self.given):
            self.subject += f", given {bounds},"

    def fitting(self, points: Labels) -> dict[Labels, list[int]]:
        """The hypotheses that fit each labelling of some points."""
        self.hypotheses.spend(len(self.rows) * (1 + len(points) // 8) + len(points))
        groups: dict[Labels, list[int]] = {}
        for h, row in enumerate(self.rows):
            groups.setdefault(tuple([row[point] for point in points]), []).append(h)
        return groups

    def replay(self, n: int, ranks: dict[Labels, dict[int, int]] | None) -> int:
        """The most mistakes at size n; without ranks, of any consistent choice."""
        wrong: Counter[tuple[Labels, int]] = Counter()
        every_point = range(len(self.hypotheses.points))
        for points in combinations(every_point, n - 1):
            for labels, fit in self.fitting(points).items():
                # A learner that must fit the training set cannot err if only the truth does.
                if len(fit) == 1 and (*points, *labels) not in (ranks or ()):
                    continue
                self.hypotheses.spend(len(every_point) * (len(fit) * (1 + n // 8) + n))
                for x in set(every_point).difference(points):
                    sample = tuple(sorted((*points, x)))
                    keys = {"global": (), "local": (x,), "acyclic": sample}
                    key = keys.get(self.kind, (*points, *labels, *[x] * (self.kind == "optimal")))
                    rank = (ranks or {}).get(key, {})
                    pick = min(fit, key=lambda h: rank.get(h, len(rank)))
                    pick = next(iter(rank), pick) if self.kind == "proper" else pick
                    # A labelling of the sample goes by the first hypothesis that gives it.
                    truths = {self.rows[h][x]: h for h in reversed(fit)}
                    for y, h in truths.items():
                        missed = len(truths) > 1 if ranks is None else self.rows[pick][x] != y
                        wrong[sample, h] += missed
        return max(wrong.values(), default=0)

    def ranks(self, evidence: Any) -> dict[Labels, dict[int, int]]:
        require(type_of(evidence) == "preferences", "that type of learner proves nothing here")
        ranks: dict[Labels, dict[int, int]] = {}
        names = max(len(self.hypotheses.points), len(self.hypotheses.labels))
        for entry in listed(fields(evidence, "the learner", "type table")["table"], "the table"):
            require(len(listed(entry, "an entry")) == 2, "an entry is not [key, hypotheses]")
            key, order = tuple(indices(entry[0], "a key", names)), entry[1]
            rank = {h: i for i, h in enumerate(indices(order, "hypotheses", len(self.rows)))}
            require(key not in ranks and len(rank) == len(order), "the table has a repeat")
            ranks[key] = rank
        return ranks

    def upper(self, evidence: Any) -> Fraction:
        if self.kind == "worst-erm":
            require(evidence == {"type": "every choice"}, "that evidence proves nothing here")
            return Fraction(self.replay(self.n, None))
        ranks = self.ranks(evidence)
        for n, alpha in self.given:
            require(self.replay(n, ranks) <= alpha, f"the learner breaks the bound at n = {n}")
        return Fraction(self.replay(self.n, ranks))

    def cases(self, stored: Any, sizes: Iterable[int]) -> list[tuple[Labels, Labels]]:
        """Samples in increasing order, each with its labels under some hypothesis."""
        cases, allowed = [], set(sizes)
        for case in listed(stored, "cases"):
            require(len(listed(case, "a case")) == 2, "a case is not [sample, hypothesis]")
            sample = self.hypotheses.sample(case[0])
            require(sample == sorted(set(sample)) and len(sample) in allowed, "a sample is wrong")
            row = self.rows[indices(case[1:], "a case's hypothesis", len(self.rows))[0]]
            self.hypotheses.spend(len(sample) ** 2)
            cases.append((tuple(sample), tuple(row[point] for point in sample)))
        require(len(set(cases)) == len(cases), "a case is listed twice")
        return cases

    def hollow(self, evidence: Any) -> Fraction:
        """No hypothesis fits all these labels, but any n of them are fitted.

        Take the shortest prefix of the order that no n - 1 of them rule out. Some n do rule it
        out, so with any one of those held out the learner picks from the prefix, and errs.
        """
        evidence = fields(evidence, "the witness", "type points labels")
        points = tuple(self.hypotheses.sample(evidence["points"]))
        labels = tuple(indices(evidence["labels"], "labels", len(self.hypotheses.labels)))
        require(len(set(points)) == len(points) == len(labels) > self.n, "the points are wrong")
        require(labels not in self.fitting(points), "a hypothesis fits the hollow labelling")
        for some in zip(combinations(points, self.n), combinations(labels, self.n), strict=True):
            require(some[1] in self.fitting(some[0]), "no hypothesis fits n of the hollow labels")
        return Fraction(self.n)

    def lower(self, evidence: Any) -> Fraction:
        if self.kind == "worst-erm":
            return Fraction(self.replay(self.n, self.ranks(evidence)))
        if self.kind == "global" and type_of(evidence) == "hollow":
            return self.hollow(evidence)
        core = self.kind in ("acyclic", "global") and type_of(evidence) == "core"
        require(core or type_of(evidence) == "weights", "that type of witness proves nothing here")
        evidence = fields(evidence, "the witness", "type cases" if core else "type cases weights")
        cases = self.cases(evidence["cases"], [self.n])
        # The held-out points and labels of the cases, by the one pick that answers them.
        asked: dict[tuple[Labels, Labels, int], list[tuple[int, int, int]]] = {}
        sees_x = core or self.kind in ("optimal", "local", "acyclic")
        for case, (sample, labels) in enumerate(cases):
            for i, x in enumerate(sample):
                key = sample[:i] + sample[i + 1 :], labels[:i] + labels[i + 1 :], x * sees_x
                asked.setdefault(key, []).append((case, x, labels[i]))
        require(cases, "the witness has no cases")
        if core:
            # On each sample, the last case in the order loses every edge that it shares.
            shared = Counter(case for tests in asked.values() if tests[1:] for case, _, _ in tests)
            return Fraction(min(shared[case] for case in range(len(cases))))
        # Some case gets at least the weighted mean number of mistakes.
        weights = indices(evidence["weights"], "weights", 2**63)
        require(len(weights) == len(cases) and any(weights), "the weights are wrong")
        lost = 0
        for (points, labels, _), tests in asked.items():
            fit = range(len(self.rows)) if self.kind == "proper" else self.fitting(points)[labels]
            self.hypotheses.spend(len(fit) * len(tests))
            lost += min(sum(weights[c] for c, x, y in tests if self.rows[h][x] != y) for h in fit)
        return Fraction(math.ceil(Fraction(lost, sum(weights))))


def read_question(hypotheses: Class, question: Any) -> OneSample | EverySample | Learner:
    kind = question.get("kind") if isinstance(question, dict) else None
    require(kind in ("sample", "hall", "learner"), "the question is of no known kind")
    if kind == "learner":
        return Learner(hypotheses, question)
    return (
        OneSample(hypotheses, question) if kind == "sample" else EverySample(hypotheses, question)
    )


# For each type of claim: the evidence that it takes, and how it reads.
CLAIMS = {
    "optimal": ("lower upper", "is exactly {}"),
    "holds": ("upper", "is at most {}"),
    "fails": ("lower", "is more than {}"),
    "at least": ("lower", "is at least {} (a lower bound only)"),
}


def check_statement(hypotheses: Class, statement: Any, check_proof: ProofChecker | None) -> str:
    claim = statement.get("claim") if isinstance(statement, dict) else None
    require(isinstance(claim, str) and claim in CLAIMS, "a statement has no known claim")
    sides, wording = CLAIMS[str(claim)]
    statement = fields(statement, "a statement", f"question claim alpha {sides}")
    question = read_question(hypotheses, statement["question"])
    alpha = number(statement["alpha"])
    require(question.fractional or alpha.denominator == 1, "alpha must be a whole number here")
    sentence = f"{question.subject} {wording.format(alpha)}"
    if "upper" in statement:
        upper = question.upper(statement["upper"])
        require(upper <= alpha, f"the learner needs alpha = {upper}, which is more than {alpha}")
    if "lower" in statement:
        evidence = statement["lower"]
        if evidence is None:
            # A vertex of the class has no credit, so alpha is never negative.
            lower = Fraction(0)
        elif type_of(evidence) == "proof":
            require(not question.fractional, "a DRAT proof says nothing about fractions")
            require(not isinstance(question, EverySample), "a DRAT proof needs a single formula")
            lower = number(evidence.get("alpha")) + 1
            refuted = statement["question"]
            if isinstance(question, Learner) and "cases" in evidence:
                # What no learner does on some of the cases, none does on all of them.
                question.cases(evidence["cases"], [question.n, *(n for n, _ in question.given)])
                refuted = refuted | {"cases": evidence["cases"]}
            if check_proof is None:
                raise NeedsProofChecker("the evidence includes a DRAT proof; use `oigsat verify`")
            complaint = check_proof(refuted, evidence)
            require(complaint is None, f"the DRAT proof fails: {complaint}")
            sentence += "; the lower bound is a DRAT proof, and this evidence trusts the encoder"
        else:
            lower = question.lower(evidence)
        enough = lower > alpha if claim == "fails" else lower >= alpha
        require(enough, f"the witness shows only that alpha is at least {lower}")
    return sentence


def check(
    certificate: Any, max_cells: int = MAX_CELLS, check_proof: ProofChecker | None = None
) -> list[str]:
    """What the certificate proves, a sentence for each statement; otherwise an exception."""
    ours = isinstance(certificate, dict) and certificate.get("format") == FORMAT
    require(ours, "this is not an oigsat certificate")
    if positive(certificate.get("version"), "the version") > VERSION:
        raise Refused(f"the certificate's format is later than version {VERSION}; upgrade oigsat")
    certificate = fields(
        certificate, "the certificate", "format version class statements", "writer"
    )
    hypotheses = Class(certificate["class"], max_cells)
    statements = listed(certificate["statements"], "statements")
    require(statements, "the certificate states nothing")
    sentences = (check_statement(hypotheses, each, check_proof) for each in statements)
    return list(chain([f"the class has {hypotheses}"], sentences))


def parse(content: bytes) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        # Otherwise a reader of the file and this checker could see different claims.
        require(len(dict(pairs)) == len(pairs), "an object has a key twice")
        return dict(pairs)

    try:
        return json.loads(content, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError) as error:
        raise Invalid(f"it is not JSON: {error}") from None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("certificate", type=Path)
    parser.add_argument("--max-certificate-size", type=int, default=MAX_CELLS, metavar="CELLS")
    arguments = parser.parse_args()
    try:
        sentences = check(parse(arguments.certificate.read_bytes()), arguments.max_certificate_size)
    except Invalid as error:
        print(f"invalid: {error}")
        return 1
    except (Refused, OSError, MemoryError) as error:
        print(f"error: {error or 'out of memory'}", file=sys.stderr)
        return 2
    except NeedsProofChecker as error:
        print(f"not decided: {error}")
        return 3
    print("verified:", *sentences, sep="\n  ")
    return 0


if __name__ == "__main__":
    sys.exit(main())
