"""What a sweep has established, and the file from which it resumes."""

import hashlib
import json
import time
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from oigsat.errors import InputError
from oigsat.questions.hall.stages import Choice, Stage
from oigsat.support.files import PathLike, read_json, require_writable, write_text

FORMAT = "oigsat checkpoint"
VERSION = 1

_SECONDS_BETWEEN_SAVES = 1.0


@dataclass
class StageState:
    """No sample of rank below ``cursor`` is above ``bound``; ``choice`` attains ``value``."""

    choice: Choice
    value: Fraction = Fraction(0)
    cursor: int = 0
    bound: Fraction = Fraction(0)
    solved: int = 0
    rules: frozenset[str] = frozenset()


States = dict[Stage, StageState]


class Checkpoint:
    """A file for one question; without a path it keeps nothing."""

    def __init__(self, path: PathLike | None, question: dict[str, Any]) -> None:
        require_writable(path)
        self._path, self._question = path, question
        self._saved_at = 0.0

    def load(self) -> States:
        if self._path is None or not Path(self._path).exists():
            return {}
        stored = read_json(self._path)
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise InputError(f"{self._path} is not an oigsat checkpoint")
        if stored.get("version") != VERSION:
            raise InputError(f"{self._path} is a checkpoint of a later format; upgrade oigsat")
        if stored.pop("sha256", None) != _digest(stored):
            raise InputError(f"the checkpoint {self._path} is damaged or was edited")
        for key, value in self._question.items():
            if stored["question"].get(key) != value:
                raise InputError(
                    f"the checkpoint {self._path} is from another question: its {key} differs"
                )
        return {
            Stage(*entry["stage"]): StageState(
                tuple(entry["choice"]),
                Fraction(entry["value"]),
                int(entry["cursor"], 16),
                Fraction(entry["bound"]),
                entry["solved"],
                frozenset(entry["rules"]),
            )
            for entry in stored["stages"]
        }

    def save_if_due(self, states: States) -> None:
        if time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES:
            self.save(states)

    def save(self, states: States) -> None:
        if self._path is None:
            return
        stages = [
            {
                "stage": [stage.shape, stage.size, stage.points],
                "choice": list(state.choice),
                "value": str(state.value),
                "cursor": hex(state.cursor),
                "bound": str(state.bound),
                "solved": state.solved,
                "rules": sorted(state.rules),
            }
            for stage, state in states.items()
        ]
        stored = {"format": FORMAT, "version": VERSION, "question": self._question}
        stored["stages"] = stages
        write_text(self._path, json.dumps({**stored, "sha256": _digest(stored)}) + "\n")
        self._saved_at = time.monotonic()


def _digest(stored: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(stored, sort_keys=True).encode()).hexdigest()
