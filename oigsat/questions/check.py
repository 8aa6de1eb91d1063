"""``check``: one claim about one sample, or about every sample of a size."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Unpack

from oigsat.classes.load import Source
from oigsat.errors import InputError
from oigsat.questions.sample.job import Decision, check_sample
from oigsat.questions.sample.predictions import Predictions
from oigsat.support.files import PathLike
from oigsat.support.notation import Exact
from oigsat.support.run import EngineOptions

if TYPE_CHECKING:
    from oigsat.questions.hall.results import HallDecision


def check(
    hypotheses: Source,
    alpha: Exact,
    *,
    sample: Iterable[object] | None = None,
    n: int | str | None = None,
    distinct: bool = False,
    exhaustive: bool = False,
    agnostic: bool = False,
    labels: Iterable[object] | None = None,
    fractional: bool = False,
    acyclic: bool = False,
    require: Predictions | None = None,
    forbid: Predictions | None = None,
    enumerate: int | None = None,
    certificate: PathLike | None = None,
    proof: PathLike | None = None,
    **options: Unpack[EngineOptions],
) -> "Decision | HallDecision":
    """Whether the sample's graph is α-coorientable; with ``n``, whether all of that size are.

    >>> check("cube:7", 3).status
    'fails'
    """
    common: dict[str, Any] = {
        "agnostic": agnostic,
        "labels": labels,
        "fractional": fractional,
        "acyclic": acyclic,
        "certificate": certificate,
        **options,
    }
    one_sample: dict[str, Any] = {
        "sample": sample,
        "require": require,
        "forbid": forbid,
        "enumerate": enumerate,
        "proof": proof,
    }
    every_sample: dict[str, Any] = {"distinct": distinct, "exhaustive": exhaustive}
    if n is None:
        if needs_n := [name for name, given in every_sample.items() if given]:
            raise InputError(f"--{needs_n[0]} needs -n")
        return check_sample(hypotheses, alpha, **one_sample, **common)
    if clashing := [name for name, given in one_sample.items() if given is not None]:
        raise InputError(f"--{clashing[0]} is about one sample, so it clashes with -n")
    from oigsat.questions.hall.job import check_every_sample

    return check_every_sample(hypotheses, alpha, n, **every_sample, **common)
