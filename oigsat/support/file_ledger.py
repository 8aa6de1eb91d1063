"""The files of one run, so that none is lost. ``files`` enters here all that it reads and writes.

An output may be neither an input nor another output. While a job is under way, a file that would
replace an older one waits beside it, and takes its place only if the job ends decided.
"""

import os
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

from oigsat.errors import InputError

PathLike = str | os.PathLike[str]

_LONGEST_NAME = 255


def real_path(path: PathLike) -> Path:
    """Unlike ``Path.resolve``, this does not fail on a loop of links."""
    return Path(os.path.realpath(path))


def _same_file(one: Path, other: Path) -> bool:
    """A device or a pipe holds nothing that could be lost, so it may be named twice."""
    if one.exists() and other.exists():
        return one.is_file() and one.samefile(other)
    return one == other


def _name_beside(path: PathLike, attempt: int) -> Path:
    """The name gets a prefix, so that its suffixes still tell the format."""
    target = real_path(path) if Path(path).is_symlink() else Path(path)
    prefix, name = "new-" if attempt == 1 else f"new{attempt}-", target.name
    while len(os.fsencode(prefix + name)) > _LONGEST_NAME:
        name = name[1:]
    return target.with_name(prefix + name)


class _Output(NamedTuple):
    option: str
    given: str


class _Place(NamedTuple):
    given: str
    written: Path


@dataclass
class FileLedger:
    """Files go by their real paths, and messages name them as the user did."""

    inputs: set[Path] = field(default_factory=set)
    outputs: dict[Path, _Output] = field(default_factory=dict)
    # Checkpoints, which a run reads, and then replaces again and again.
    resumable: set[Path] = field(default_factory=set)
    job_under_way: bool = False
    # Where the job's outputs are until it ends, and those that stay there however it ends.
    places: dict[Path, _Place] = field(default_factory=dict)
    inconclusive: set[Path] = field(default_factory=set)

    def add_input(self, source: Path) -> None:
        if source in self.resumable:
            return
        self.inputs.add(source)
        for target, output in self.outputs.items():
            if _same_file(source, target):
                raise InputError(f"{output.option} would overwrite the input {output.given}")

    def add_output(self, path: PathLike, option: str | None) -> None:
        """Without an option, it is the output that was entered under this path, if one was."""
        target = real_path(path)
        if option is None:
            option = self.outputs[target].option if target in self.outputs else "the output"
        if any(_same_file(source, target) for source in self.inputs):
            raise InputError(f"{option} would overwrite the input {path}")
        for other, output in self.outputs.items():
            if (other, output.option) != (target, option) and _same_file(other, target):
                raise InputError(f"{output.option} and {option} would both write {path}")
        self.outputs[target] = _Output(option, os.fspath(path))

    def place_of(self, path: PathLike) -> Path:
        """Where an output is to be written now."""
        self.place_together(path)
        target = real_path(path)
        return self.places[target].written if target in self.places else target

    def place_together(self, *paths: PathLike) -> None:
        """If one of these files exists, all get the same new prefix."""
        targets = list(map(real_path, paths))
        is_settled = targets[0] in self.places or targets[0] in self.resumable
        if is_settled or not self.job_under_way:
            return
        names = targets
        if any(target.is_file() for target in targets):
            choices = ([_name_beside(path, attempt) for path in paths] for attempt in count(1))
            names = next(each for each in choices if all(map(self._is_free, each)))
        for target, path, name in zip(targets, paths, names, strict=True):
            self.places[target] = _Place(os.fspath(path), name)

    def _is_free(self, name: Path) -> bool:
        return not os.path.lexists(name) and real_path(name) not in self.outputs

    def _waiting(self) -> dict[Path, _Place]:
        places = self.places.copy().items()
        return {to: place for to, place in places if place.written != to and place.written.exists()}

    def replace_older_files(self) -> None:
        for target, place in self._waiting().items():
            if target not in self.inconclusive:
                place.written.replace(target)

    def saved_beside(self) -> dict[str, str]:
        """For each output that has not replaced the older file, the name that it has."""
        return {place.given: str(place.written) for place in self._waiting().values()}

    def end_job(self) -> dict[str, str]:
        """Return ``saved_beside``, and let later files be written in place again."""
        beside = self.saved_beside()
        self.job_under_way, self.places = False, {}
        return beside
