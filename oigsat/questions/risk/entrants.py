"""From what a user gives as a learner to those whose risk is worked out."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from oigsat.errors import InputError
from oigsat.problem.kinds import KINDS
from oigsat.questions.learners.base import Learner
from oigsat.questions.learners.oriented import learner as graph_learner
from oigsat.questions.learners.subjects import PsiTable
from oigsat.questions.risk.erms import FirstFit, Majority, WorstErm
from oigsat.questions.risk.given import GivenLearner, GivenPsi
from oigsat.questions.risk.question import Entrant, Question
from oigsat.questions.risk.randomized import BestRandomized
from oigsat.questions.risk.ranked import BestRanked
from oigsat.support.notation import Exact, exact_number, split_list

_ERMS: dict[str, type[Entrant]] = {each.name: each for each in (FirstFit, WorstErm, Majority)}
_RANDOMIZED = ("optimal", "proper", "erm")
_RANKED = ("global", "local", "weighted-global", "weighted-local")
# The learners of ``predict``: their kind there, and whether they are fractional.
_ON_GRAPHS = {
    "one-inclusion": ("optimal", False),
    "one-inclusion-fractional": ("optimal", True),
    "one-inclusion-acyclic": ("acyclic", False),
    "one-inclusion-entropy": ("entropy", False),
}
NAMES = (*_ERMS, *_ON_GRAPHS, *_RANDOMIZED, *_RANKED)


class Reading(NamedTuple):
    """The options that say how a function or a ψ is meant, as for ``audit``."""

    every_order: bool | None = None
    soft: bool | None = None
    factor: Exact | None = None


def entrants_of(learner: Any, psi: Any, reading: Reading, question: Question) -> list[Entrant]:
    if learner is None:
        learner = ["optimal"] if psi is None else []
    given = _with_names(learner) + ([] if psi is None else [("psi", psi)])
    if not given:
        raise InputError("--learner names no learner")
    found, is_psi = list[Entrant](), False
    for name, each in given:
        if each is psi or hasattr(each, "items"):
            found.append(_regularizer(name, each, reading, question))
            is_psi = True
        elif isinstance(each, str):
            found.append(_named(each, question))
        else:
            found.append(GivenLearner(name, each, question, reading.every_order))
        found[-1].require_meaning(question)
    if not is_psi and (reading.soft or reading.factor is not None):
        raise InputError(f"{'soft' if reading.soft else 'factor'} is for a regularizer")
    return found


def _with_names(learner: Any) -> list[tuple[str, Any]]:
    """A list may hold (name, learner) pairs. A kind that is named twice counts once."""
    is_several = isinstance(learner, Iterable) and not isinstance(learner, str | Mapping)
    named: dict[str, Any] = {}
    for each in learner if is_several and not hasattr(learner, "items") else [learner]:
        if isinstance(each, str):
            named |= {name: name for name in split_list(each)}
            continue
        if isinstance(each, tuple) and len(each) == 2 and not isinstance(each[1], str):
            stem, each = str(each[0]), each[1]
        elif isinstance(each, Learner):
            stem = f"given {getattr(each, 'kind', 'learner')}"
        else:
            stem = "psi" if hasattr(each, "items") else getattr(each, "__name__", "function")
        name, copies = (stem := stem.strip("<>")), 1
        while name in named or name in NAMES:
            name = f"{stem} ({(copies := copies + 1)})"
        named[name] = each
    return list(named.items())


def _named(name: str, question: Question) -> Entrant:
    if name in _ERMS:
        return _ERMS[name]()
    if name in _RANDOMIZED:
        return BestRandomized(KINDS[name])
    if name in _RANKED:
        return BestRanked(KINDS[name])
    if name not in _ON_GRAPHS:
        raise InputError(f"unknown --learner {name!r}; use {', '.join(NAMES)}")
    (kind, fractional), setting = _ON_GRAPHS[name], question.scoring.setting
    options = {
        key: value for key, value in vars(setting).items() if key not in ("fractional", "acyclic")
    }
    made = graph_learner(question.scoring.hypotheses, kind, fractional=fractional, **options)
    return GivenLearner(name, made, question, every_order=None)


def _regularizer(name: str, psi: Any, reading: Reading, question: Question) -> Entrant:
    # A factor changes nothing where ψ only breaks ties.
    if reading.soft is None and reading.factor is None:
        raise InputError(
            "ψ has two readings: give soft=True if it is added to the mean training loss, or "
            "soft=False if it only chooses among the rows of least training loss"
        )
    factor = Fraction(1) if reading.factor is None else exact_number(reading.factor, "factor")
    table = PsiTable(psi, question.scoring, factor)
    return GivenPsi(name, table, question.scoring, soft=reading.soft is not False)
