"""The file from which a search resumes: its ledger, and the open branches of the tree in hand."""

import hashlib
import json
import logging
import time
from dataclasses import astuple
from fractions import Fraction
from pathlib import Path
from typing import Any

from oigsat.errors import InputError
from oigsat.questions.hall.attempt import Attempt
from oigsat.questions.hall.branches import Branch, Claim
from oigsat.questions.hall.first_checkpoints import load_stages
from oigsat.questions.hall.ledger import Effort, Ledger
from oigsat.questions.hall.root_bounds import Proved
from oigsat.questions.hall.space import Sample
from oigsat.questions.hall.trace import Trace
from oigsat.support.files import PathLike, read_json, require_resumable, write_text

FORMAT = "oigsat checkpoint"
VERSION = 3

_SECONDS_BETWEEN_SAVES = 1.0


class Checkpoint:
    """A file for one question; without a path it keeps nothing."""

    def __init__(self, path: PathLike | None, question: dict[str, Any], ledger: Ledger) -> None:
        self._path, self._question, self._ledger = path, question, ledger
        self._due, self._is_failing = 0.0, False
        self._attempts: dict[int, Attempt] = {}
        if path is not None:
            require_resumable(path)
        if path is not None and Path(path).exists():
            stored = self._read(path)
            if stored["version"] == 1:
                load_stages(ledger, stored["stages"], question["n"])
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
        stored = {
            "format": FORMAT,
            "version": VERSION,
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
            "traces": [trace and trace.to_json() for trace in held],
        }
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
