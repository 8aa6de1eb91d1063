"""The file from which a search resumes: its ledger, and the open branches of the tree in hand."""

import hashlib
import json
import logging
import time
from dataclasses import astuple
from fractions import Fraction
from math import comb
from pathlib import Path
from typing import Any

from oigsat.errors import InputError
from oigsat.questions.hall.attempt import Attempt
from oigsat.questions.hall.branches import Branch, Claim
from oigsat.questions.hall.ledger import Effort, Ledger
from oigsat.questions.hall.root_bounds import ENUMERATION, Proved
from oigsat.questions.hall.space import Sample
from oigsat.questions.hall.trace import Trace
from oigsat.support.files import PathLike, read_json, remove_drafts, require_writable, write_text

FORMAT = "oigsat checkpoint"
# Version 3 adds the recorded trees. A file without any stays at version 2.
VERSION = 3

_SECONDS_BETWEEN_SAVES = 1.0


class Checkpoint:
    """A file for one question; without a path it keeps nothing."""

    def __init__(self, path: PathLike | None, question: dict[str, Any], ledger: Ledger) -> None:
        require_writable(path)
        self._path, self._question, self._ledger = path, question, ledger
        self._due, self._is_failing = 0.0, False
        self._attempts: dict[int, Attempt] = {}
        if path is not None:
            remove_drafts(path)
        if path is not None and Path(path).exists():
            stored = self._read(path)
            if stored["version"] == 1:
                _load_stages(ledger, stored["stages"], question["n"])
            else:
                self._load(stored)

    def attempt(self, n: int, claim: Claim, fresh: bool = False) -> Attempt:
        """The attempt at size n that was under way, if its closed branches help; or a new one."""
        kept = self._attempts.get(n)
        if fresh or kept is None or kept.proved or kept.claim.alpha > claim.alpha:
            self._attempts[n] = Attempt(self._ledger.space, claim, trace=self._ledger.new_trace())
        return self._attempts[n]

    def _read(self, path: PathLike) -> dict[str, Any]:
        stored = read_json(path)
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise InputError(f"{path} is not an oigsat checkpoint")
        if stored.get("version") not in range(1, VERSION + 1):
            raise InputError(f"{path} is a checkpoint of a later format; upgrade oigsat")
        if stored.pop("sha256", None) != _digest(stored):
            raise InputError(f"the checkpoint {path} is damaged or was edited")
        for key in (*self._question, *stored["question"]):
            if stored["question"].get(key) != self._question.get(key):
                raise InputError(
                    f"the checkpoint {path} is from another question: its {key} differs"
                )
        return stored

    def _load(self, stored: dict[str, Any]) -> None:
        ledger = self._ledger
        for points, filler, value in stored["samples"]:
            ledger.offer(Sample(tuple(points), filler), Fraction(value))
        traces = [each and Trace.of(each, ledger.most_leaves) for each in stored.get("traces", [])]
        in_turn = iter(traces)
        for (scope, n, alpha), rules in stored["proved"]:
            claim = Claim(scope, n, Fraction(alpha))
            ledger.proved.append(Proved(claim, tuple(rules), trace=next(in_turn, None)))
        ledger.effort |= {n: Effort(*counts) for n, counts in stored["effort"]}
        for size, (scope, n, alpha), rules, open_branches in stored["open"]:
            branches = (Branch(tuple(moves), *rest) for moves, *rest in open_branches)
            self._attempts[size] = Attempt(
                ledger.space, Claim(scope, n, Fraction(alpha)), branches, rules, next(in_turn, None)
            )

    def save_if_due(self) -> None:
        if time.monotonic() > self._due:
            self.save()

    def save(self) -> None:
        if self._path is None:
            return
        ledger, started = self._ledger, time.monotonic()
        unfinished = {n: each for n, each in self._attempts.items() if not each.proved}
        held = [each.trace for each in ledger.proved] + [a.trace for a in unfinished.values()]
        traces = [trace and trace.to_json() for trace in held]
        stored = {
            "format": FORMAT,
            "version": 2,
            "question": self._question,
            "samples": [[*astuple(sample), value] for sample, value in ledger.samples.values()],
            "proved": [[astuple(each.claim), each.rules] for each in ledger.proved],
            "effort": [[n, astuple(effort)] for n, effort in ledger.effort.items()],
            "open": [
                [
                    n,
                    astuple(each.claim),
                    sorted(each.rules),
                    [list(vars(b).values()) for b in each.branches],
                ]
                for n, each in unfinished.items()
            ],
        }
        if any(traces):
            stored |= {"version": VERSION, "traces": traces}
        text = json.dumps({**stored, "sha256": _digest(stored)}, default=str) + "\n"
        try:
            write_text(self._path, text)
            self._is_failing = False
        except InputError as error:
            if not self._is_failing:
                logging.getLogger("oigsat").warning("%s; the search goes on", error)
            self._is_failing = True
        # A large one is saved less often.
        self._due = started + max(_SECONDS_BETWEEN_SAVES, 20 * (time.monotonic() - started))


def _digest(stored: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(stored, sort_keys=True, default=str).encode()).hexdigest()


def _load_stages(ledger: Ledger, stages: list[dict[str, Any]], sizes: list[int]) -> None:
    """Version 1 enumerated *stages*: sets, sets with a filler first, or multisets, of one size.

    What carries over is each one's worst sample, and the sizes whose stages were all finished.
    """
    space, upper = ledger.space, {}
    # With distinct points it numbered all of them, and otherwise as the space does.
    merged = {x: i for i, twins in enumerate(space.twins) for x in twins}
    for entry in stages:
        (shape, size, points), value = entry["stage"], Fraction(entry["value"])
        choice = [merged[x] for x in entry["choice"]] if space.distinct else entry["choice"]
        sample = Sample(tuple(choice[1:]), choice[0]) if shape == 1 else Sample(tuple(choice))
        ledger.offer(sample, value)
        ledger.spent(sample.least_size).solved += entry["solved"]
        ranks = comb(points + (size - 1) * (shape == 2), size) * (points if shape == 1 else 1)
        if int(entry["cursor"], 16) == ranks:
            upper[size, shape == 1] = Fraction(entry["bound"])
    for n in {*map(space.size, sizes), *(size + 2 * filled for size, filled in upper)}:
        shapes = [(n, False)] * (n <= len(space) or not space.fills)
        shapes += [(size, True) for size in range(1, n - 1) if space.fills]
        bounds = (upper.get(shape, ledger.root_bounds.of(shape[0]).claim.alpha) for shape in shapes)
        claim = Claim(space.scope, n, max(bounds, default=Fraction(0)))
        if upper.keys() & shapes and claim.alpha <= ledger.lower(space.scope, n):
            ledger.proved.append(Proved(claim, (ENUMERATION,)))
