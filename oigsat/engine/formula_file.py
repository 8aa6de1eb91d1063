"""A question as a file for other solvers, whose comments say which question it is."""

import json
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain

from oigsat.engine.question import StoredQuestion
from oigsat.model import formats
from oigsat.model.cnf import Cnf
from oigsat.model.constraints import Block, batches
from oigsat.solvers.proofs import Proof, read_proof, write_proof
from oigsat.support.deadline import NEVER
from oigsat.support.files import PathLike

FORMAT = "oigsat export"
VERSION = 1
# The comments that begin with this word, joined, are one JSON object.
MARK = "oigsat-json"

# CBC's readers overflow on long lines, comments included.
_WIDTH = 200
_BROKEN = (
    "oigsat: symmetry breaking: yes; one class stands for many, so added clauses can give a "
    "false UNSAT; use --clauses or --no-symmetry-breaking"
)
_UNBROKEN = "oigsat: symmetry breaking: none; each class that meets the conditions is a solution"

_log = logging.getLogger("oigsat")


def _wrapped(text: str, lead: str) -> Iterator[str]:
    return (lead + text[first : first + _WIDTH] for first in range(0, len(text), _WIDTH))


def _escaped(text: str) -> str:
    return text.encode("unicode_escape").decode()


def _map_lines(block: Block, batch: slice) -> list[str]:
    """What some of the block's variables mean."""
    first, meaning = block.first, block.meaning
    lines = [f"x{first + index}: {meaning(index)}" for index in range(batch.start, batch.stop)]
    # Most maps need neither escapes nor wrapping, and finding that out is quicker all at once.
    joined = "".join(lines)
    if _escaped(joined) == joined and max(map(len, lines)) <= _WIDTH:
        return lines
    return [
        part
        for line in map(_escaped, lines)
        for part in (line[:_WIDTH], *_wrapped(line[_WIDTH:], "... "))
    ]


@dataclass(frozen=True)
class FormulaFile:
    """``question`` at ``alpha`` in the format ``form``; without an α, its minimization."""

    question: StoredQuestion
    alpha: Fraction | int | None
    form: str
    cardinality: str
    opb_2024: bool = False

    @property
    def greatest_alpha(self) -> Fraction | int:
        """The most that a solution of the formula can need."""
        return self.question.ceiling if self.alpha is None else self.alpha

    @property
    def steps(self) -> int:
        """``greatest_alpha`` as the model counts it."""
        return self.greatest_alpha // self.question.step

    @cached_property
    def formula(self) -> formats.Formula:
        return formats.formula(
            self.question.model(),
            self.form,
            self.steps,
            self.cardinality,
            minimize=self.alpha is None,
            opb_2024=self.opb_2024,
        )

    def proof(self, path: PathLike) -> Proof:
        """Any solver's DRAT or LRAT file, as a claim to refute this formula."""
        model = self.question.model()
        drat = read_proof(path, Cnf.of(model, self.steps, self.cardinality, NEVER))
        return Proof(self.steps, self.cardinality, drat, model.encoder, self.question.step)

    def comments(self) -> Iterator[str]:
        """Lines of ASCII. They hold no date or release, so equal questions give equal files."""
        blocks = self.question.model().blocks
        maps = (_map_lines(block, batch) for block in blocks for batch in batches(block.count, 16))
        return chain(self._description(), chain.from_iterable(maps))

    def _description(self) -> Iterator[str]:
        if (question := self.question.to_json())["kind"] == "extremal":
            yield "oigsat: has a solution exactly if some class meets the conditions"
            yield _BROKEN if question.get("symmetry_breaking", True) else _UNBROKEN
        elif self.alpha is None:
            least = f"x{self.formula.variable_count}"
            if self.question.step != 1:
                least += f" times {self.question.step}"
            yield f"oigsat: the least alpha, which is {least}"[:_WIDTH]
        else:
            yield f"oigsat: has a solution exactly if alpha = {self.alpha} suffices"[:_WIDTH]
        described = {
            "format": FORMAT,
            "version": VERSION,
            "encoder": self.question.model().encoder,
            "form": self.form,
            "cardinality": self.cardinality if self.form == "cnf" else None,
            "alpha": None if self.alpha is None else str(self.alpha),
            "question": question,
            "class": self.question.hypotheses.to_json(),
        }
        # With no space in it, the text survives wrapping and the trimming of lines.
        packed = json.dumps(described, separators=(",", ":")).replace(" ", r"\u0020")
        yield from _wrapped(packed, f"{MARK} ")


def keep_proof(path: PathLike | None, question: StoredQuestion, proof: Proof | None) -> None:
    """Write the two files of ``--proof``, in the form that ``verify`` reads."""
    if path is None:
        return
    if proof is None:
        _log.warning("the SAT solver refuted nothing, so %s was not written", path)
        return
    comments = FormulaFile(question, proof.alpha * proof.step, "cnf", proof.cardinality).comments()
    write_proof(path, question.model(), proof, comments)
