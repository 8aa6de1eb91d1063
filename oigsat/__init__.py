"""Exact, certified answers about the one-inclusion graphs of finite hypothesis classes.

The names in ``__all__`` are the public API. Each is imported on first use.
"""

from importlib import import_module

from oigsat.version import __version__ as __version__

# Importing typing would prolong the moment before the command can catch Ctrl-C.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from oigsat.classes.core import HypothesisClass as HypothesisClass
    from oigsat.classes.geometry.job import traces as traces
    from oigsat.classes.load import load as load
    from oigsat.drawing.job import Drawing as Drawing
    from oigsat.drawing.job import draw as draw
    from oigsat.drawing.networks import to_networkx as to_networkx
    from oigsat.errors import EngineError as EngineError
    from oigsat.errors import InputError as InputError
    from oigsat.errors import LimitError as LimitError
    from oigsat.errors import OigsatError as OigsatError
    from oigsat.errors import TimeLimitError as TimeLimitError
    from oigsat.exchange.decoding import Decoding as Decoding
    from oigsat.exchange.decoding import decode as decode
    from oigsat.exchange.exporting import Export as Export
    from oigsat.exchange.exporting import export as export
    from oigsat.exchange.exporting import export_extremal as export_extremal
    from oigsat.exchange.stored_learner import learner_from_certificate as learner_from_certificate
    from oigsat.exchange.verification import Verification as Verification
    from oigsat.exchange.verification import verify as verify
    from oigsat.questions.check import check as check
    from oigsat.questions.dimensions.job import Info as Info
    from oigsat.questions.dimensions.job import info as info
    from oigsat.questions.extremal.job import extremal as extremal
    from oigsat.questions.extremal.results import Extremal as Extremal
    from oigsat.questions.extremal.spelling import has as has
    from oigsat.questions.hall.job import hall as hall
    from oigsat.questions.hall.results import HallDecision as HallDecision
    from oigsat.questions.hall.results import HallTable as HallTable
    from oigsat.questions.learners.audit_result import Audit as Audit
    from oigsat.questions.learners.auditing import audit as audit
    from oigsat.questions.learners.base import Learner as Learner
    from oigsat.questions.learners.maximum_entropy import MaximumEntropy as MaximumEntropy
    from oigsat.questions.learners.maximum_entropy import entropy as entropy
    from oigsat.questions.learners.oriented import learner as learner
    from oigsat.questions.learners.prior import InfeasibleError as InfeasibleError
    from oigsat.questions.learners.regularization import Regularizer as Regularizer
    from oigsat.questions.learners.regularization import regularizer as regularizer
    from oigsat.questions.risk.job import risk as risk
    from oigsat.questions.risk.results import Risk as Risk
    from oigsat.questions.sample.job import solve as solve
    from oigsat.questions.sample.results import Decision as Decision
    from oigsat.questions.sample.results import Solution as Solution
    from oigsat.questions.synthesis.job import synthesize as synthesize
    from oigsat.questions.synthesis.results import Synthesis as Synthesis
    from oigsat.questions.synthesis.separation import Separation as Separation
    from oigsat.questions.synthesis.separation import search as search
    from oigsat.support.limits import limits as limits

# No module may share a public name: importing it would put the module in that name's place.
_NAMES = {
    "classes.core": "HypothesisClass",
    "classes.geometry.job": "traces",
    "classes.load": "load",
    "drawing.job": "draw Drawing",
    "drawing.networks": "to_networkx",
    "errors": "OigsatError InputError LimitError TimeLimitError EngineError",
    "exchange.decoding": "decode Decoding",
    "exchange.exporting": "export export_extremal Export",
    "exchange.stored_learner": "learner_from_certificate",
    "exchange.verification": "verify Verification",
    "questions.check": "check",
    "questions.dimensions.job": "info Info",
    "questions.extremal.job": "extremal",
    "questions.extremal.results": "Extremal",
    "questions.extremal.spelling": "has",
    "questions.hall.job": "hall",
    "questions.hall.results": "HallTable HallDecision",
    "questions.learners.audit_result": "Audit",
    "questions.learners.auditing": "audit",
    "questions.learners.base": "Learner",
    "questions.learners.maximum_entropy": "MaximumEntropy entropy",
    "questions.learners.oriented": "learner",
    "questions.learners.prior": "InfeasibleError",
    "questions.learners.regularization": "Regularizer regularizer",
    "questions.risk.job": "risk",
    "questions.risk.results": "Risk",
    "questions.sample.job": "solve",
    "questions.sample.results": "Solution Decision",
    "questions.synthesis.job": "synthesize",
    "questions.synthesis.results": "Synthesis",
    "questions.synthesis.separation": "search Separation",
    "support.limits": "limits",
}
_HOMES = {name: home for home, names in _NAMES.items() for name in names.split()}
__all__ = list(_HOMES)


def __getattr__(name: str) -> "Any":
    if name not in _HOMES:
        raise AttributeError(f"module 'oigsat' has no attribute {name!r}")
    return getattr(import_module(f"oigsat.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
