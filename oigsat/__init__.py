"""Exact, certified answers about the one-inclusion graphs of finite hypothesis classes.

The names in ``__all__`` are the public API. Each is imported on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from oigsat.version import __version__ as __version__

if TYPE_CHECKING:
    from oigsat.claims import check as check
    from oigsat.classes.core import HypothesisClass as HypothesisClass
    from oigsat.classes.load import load as load
    from oigsat.dimensions import Info as Info
    from oigsat.dimensions import info as info
    from oigsat.errors import EngineError as EngineError
    from oigsat.errors import InputError as InputError
    from oigsat.errors import LimitError as LimitError
    from oigsat.errors import OigsatError as OigsatError
    from oigsat.exchange.decoding import Decoding as Decoding
    from oigsat.exchange.decoding import decode as decode
    from oigsat.exchange.exporting import Export as Export
    from oigsat.exchange.exporting import export as export
    from oigsat.learners.auditing import Audit as Audit
    from oigsat.learners.auditing import audit as audit
    from oigsat.learners.base import Learner as Learner
    from oigsat.learners.maximum_entropy import MaximumEntropy as MaximumEntropy
    from oigsat.learners.maximum_entropy import entropy as entropy
    from oigsat.learners.oriented import learner as learner
    from oigsat.learners.prior import InfeasibleError as InfeasibleError
    from oigsat.learners.regularization import Regularizer as Regularizer
    from oigsat.learners.regularization import regularizer as regularizer
    from oigsat.report.drawing import Drawing as Drawing
    from oigsat.report.drawing import draw as draw
    from oigsat.report.networks import to_networkx as to_networkx
    from oigsat.sample_results import Decision as Decision
    from oigsat.sample_results import Solution as Solution
    from oigsat.single import solve as solve
    from oigsat.sizes import limits as limits
    from oigsat.stored_learner import learner_from_certificate as learner_from_certificate
    from oigsat.sweep.job import hall as hall
    from oigsat.sweep.results import HallDecision as HallDecision
    from oigsat.sweep.results import HallTable as HallTable
    from oigsat.synthesis.job import synthesize as synthesize
    from oigsat.synthesis.results import Synthesis as Synthesis
    from oigsat.synthesis.search import Separation as Separation
    from oigsat.synthesis.search import search as search
    from oigsat.verification import Verification as Verification
    from oigsat.verification import verify as verify

# No module may share a public name: importing it would put the module in that name's place.
_HOMES = {
    "HypothesisClass": "classes.core",
    "load": "classes.load",
    "solve": "single",
    "Solution": "sample_results",
    "check": "claims",
    "Decision": "sample_results",
    "synthesize": "synthesis.job",
    "Synthesis": "synthesis.results",
    "learner_from_certificate": "stored_learner",
    "search": "synthesis.search",
    "Separation": "synthesis.search",
    "verify": "verification",
    "Verification": "verification",
    "export": "exchange.exporting",
    "Export": "exchange.exporting",
    "decode": "exchange.decoding",
    "Decoding": "exchange.decoding",
    "hall": "sweep.job",
    "HallTable": "sweep.results",
    "HallDecision": "sweep.results",
    "Audit": "learners.auditing",
    "audit": "learners.auditing",
    "Learner": "learners.base",
    "MaximumEntropy": "learners.maximum_entropy",
    "entropy": "learners.maximum_entropy",
    "learner": "learners.oriented",
    "InfeasibleError": "learners.prior",
    "Regularizer": "learners.regularization",
    "regularizer": "learners.regularization",
    "info": "dimensions",
    "Info": "dimensions",
    "draw": "report.drawing",
    "Drawing": "report.drawing",
    "to_networkx": "report.networks",
    "limits": "sizes",
    "OigsatError": "errors",
    "InputError": "errors",
    "LimitError": "errors",
    "EngineError": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'oigsat' has no attribute {name!r}")
    return getattr(import_module(f"oigsat.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
