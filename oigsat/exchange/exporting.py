"""``export``: a question as DIMACS CNF, OPB, LP or MPS."""

import logging
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Unpack

from oigsat.classes.load import Source
from oigsat.classes.renamings import Generator
from oigsat.engine.formula_file import FormulaFile
from oigsat.errors import InputError
from oigsat.graphs.setting import LossOptions, Setting, takes_options
from oigsat.problem.scoring import Scoring
from oigsat.questions.extremal.conditions import Classes, Files, Where
from oigsat.questions.extremal.constraints import Style
from oigsat.questions.extremal.implied import in_words
from oigsat.questions.extremal.own import Own
from oigsat.questions.extremal.question import Existence
from oigsat.questions.sample.job import SampleJob, refuse_with
from oigsat.questions.sample.predictions import Predictions
from oigsat.questions.synthesis.question import learner_question
from oigsat.support.compression import content_suffix, write_pieces
from oigsat.support.files import PathLike, one_run, require_writable
from oigsat.support.notation import Exact, exact_number
from oigsat.support.result import Provenance, Result, exact
from oigsat.support.run import FORMATS, Run, checked_cardinality
from oigsat.support.table import Table

_log = logging.getLogger("oigsat")


@dataclass(frozen=True)
class Export(Result):
    """A file that was written. ``alpha`` is None if it asks for the least α."""

    output: str
    format: str
    alpha: Fraction | None
    variables: int
    constraints: int

    def _json_fields(self) -> dict[str, Any]:
        return {
            "output": self.output,
            "format": self.format,
            "alpha": exact(self.alpha),
            "variables": self.variables,
            "constraints": self.constraints,
        }

    def _summary(self) -> list[str]:
        asked = "the least α" if self.alpha is None else f"α = {self.alpha}"
        if "where" in (question := self.provenance.conventions["question"]):
            asked = (
                " and ".join([*question["where"], *Own.restored(question).phrases]) or "any class"
            )
        rows = "clauses" if self.format == "cnf" else "rows"
        where = "standard output" if self.output == "-" else self.output
        return [
            f"wrote {where}: {self.format.upper()} for {asked}, "
            f"{self.variables:,} variables, {self.constraints:,} {rows}"
        ]

    def table(self) -> Table:
        fields = self._json_fields()
        return Table(tuple(fields), (tuple(fields.values()),))


def _checked_format(output: PathLike, given: str | None, cardinality: str | None) -> str:
    by_suffix = suffix if (suffix := content_suffix(output)) in FORMATS else None
    if given is None and by_suffix is None and output != "-":
        raise InputError(f"end {output} in .{', .'.join(FORMATS)}, or give --format")
    if (form := by_suffix or "cnf" if given is None else given) not in FORMATS:
        raise InputError(f"unknown --format {given!r}; use {', '.join(FORMATS)}")
    if by_suffix not in (None, form):
        raise InputError(f"--format {given} clashes with the suffix of {output}")
    if cardinality is not None and form != "cnf":
        raise InputError(f"--cardinality is for CNF, so it clashes with {form.upper()}")
    require_writable(None if output == "-" else output)
    return form


def _one_alpha(alpha: Any, setting: Setting) -> Fraction | None:
    if alpha is None:
        return None
    value = exact_number(alpha, "--alpha")
    if value.denominator != 1 and setting.loss is None:
        raise InputError(f"--alpha must be a whole number in an export, not {value}")
    return value


@takes_options
@one_run()
def export(
    hypotheses: Source,
    alpha: Exact | Iterable[Exact] | None = None,
    *,
    output: PathLike,
    format: str | None = None,
    cardinality: str | None = None,
    sample: Iterable[object] | None = None,
    acyclic: bool = False,
    require: Predictions | None = None,
    forbid: Predictions | None = None,
    n: int | str | Iterable[int] | None = None,
    learner: str | None = None,
    repeats: bool = False,
    opb_2024: bool = False,
    **options: Unpack[LossOptions],
) -> Export:
    """Write whether ``alpha`` suffices as a formula; without it, the minimization of α.

    ``output`` is a file, whose suffixes give the format and any compression, or ``"-"``.
    The question is about one sample, or with ``n`` and ``learner`` is that of ``synthesize``.
    ``opb_2024`` adds ``#equal=`` and ``intsize=`` to OPB's first line, which older readers refuse.
    """
    form = _checked_format(output, format, cardinality)
    if opb_2024 and form != "opb":
        raise InputError(f"--opb-2024 is for OPB, so it clashes with {form.upper()}")
    if alpha is None and form not in ("lp", "mps"):
        raise InputError(f"{form.upper()} needs --alpha; only LP and MPS can minimize α")
    encoding = checked_cardinality(cardinality)
    setting = Setting.of(options, acyclic=acyclic)
    loaded = setting.load(hypotheses)
    if n is None and learner is None:
        if repeats:
            raise InputError("--repeats needs -n and --learner; --sample may repeat a point")
        claimed, points = _one_alpha(alpha, setting), loaded.sample_indices(sample)
        question = SampleJob(loaded, points, setting, Run(), require, forbid).question()
        return _write(FormulaFile(question, claimed, form, encoding, opb_2024), output)

    if n is None or learner is None:
        raise InputError("-n and --learner go together; --learner optimal allows any learner")
    refuse_with("--learner", sample=sample, require=require, forbid=forbid, acyclic=acyclic or None)
    asked = learner_question(Scoring(loaded, setting), learner, n, alpha, repeats)
    return _write(FormulaFile(*asked, form, encoding, opb_2024), output)


@one_run()
def export_extremal(
    *,
    points: int | None = None,
    labels: int | None = None,
    output: PathLike,
    within: Source | None = None,
    as_written: bool = False,
    invariant: Generator | Iterable[Generator] = (),
    where: Where = (),
    clauses: Files = (),
    symmetry_breaking: bool = True,
    list_size: int = 1,
    format: str | None = None,
    cardinality: str | None = None,
) -> Export:
    """Write the question of ``extremal``, whether some class meets the conditions, as a formula.

    Without ``symmetry_breaking`` each such class is a solution, so that clauses may be added.
    """
    form = _checked_format(output, format, cardinality)
    classes = Classes.of(
        points, labels, list_size, where, within, invariant, as_written, clauses, symmetry_breaking
    )
    question = Existence(classes, Style(linear=form != "cnf"))
    written = _write(FormulaFile(question, 0, form, checked_cardinality(cardinality)), output)
    if lemmas := question.lemmas:
        _log.warning("the formula has the empty clause: no class exists, by %s", in_words(lemmas))
    return replace(written, alpha=None)


def _write(exported: FormulaFile, output: PathLike) -> Export:
    formula, question = exported.formula, exported.question
    pieces = formula.text(exported.comments())
    if output == "-":
        sys.stdout.writelines(piece.decode() for piece in pieces)
        sys.stdout.flush()
    else:
        write_pieces(output, pieces)
    return Export(
        str(output),
        exported.form,
        None if exported.alpha is None else Fraction(exported.alpha),
        formula.variable_count,
        formula.constraint_count,
        provenance=Provenance.of(question.hypotheses, "exact", question=question.to_json()),
    )
