"""``check``: one claim about one sample, or about every sample of a size."""

from collections.abc import Iterable
from typing import Unpack

from oigsat.classes.load import Source
from oigsat.errors import InputError
from oigsat.graphs.setting import Options, Setting, takes_options
from oigsat.questions.hall.job import HallJob
from oigsat.questions.hall.results import HallDecision
from oigsat.questions.sample.job import SampleJob, refuse_with
from oigsat.questions.sample.predictions import Predictions
from oigsat.questions.sample.results import Decision
from oigsat.support.files import PathLike
from oigsat.support.finishing import job
from oigsat.support.notation import Exact, exact_number
from oigsat.support.run import start_run


@takes_options
@job
def check(
    hypotheses: Source,
    alpha: Exact,
    *,
    sample: Iterable[object] | None = None,
    n: int | str | None = None,
    distinct: bool = False,
    exhaustive: bool = False,
    require: Predictions | None = None,
    forbid: Predictions | None = None,
    enumerate: int | None = None,
    certificate: PathLike | None = None,
    proof: PathLike | None = None,
    **options: Unpack[Options],
) -> Decision | HallDecision:
    """Whether the sample's graph is α-coorientable; with ``n``, whether all of that size are.

    >>> check("cube:7", 3).status
    'fails'
    """
    every_sample = {"distinct": distinct, "exhaustive": exhaustive}
    one_sample = {"sample": sample, "require": require, "forbid": forbid}
    if n is None and (needs_n := [name for name, given in every_sample.items() if given]):
        raise InputError(f"--{needs_n[0]} needs -n")
    if n is not None:
        refuse_with("-n", **one_sample, enumerate=enumerate, proof=proof)
    run, setting = start_run(options, certificate, proof), Setting.of(options)
    claimed = exact_number(alpha, "--alpha")
    if claimed.denominator != 1 and not (setting.fractional or setting.loss):
        raise InputError(f"--alpha {claimed} is not a whole number, so it needs --fractional")
    loaded = setting.load(hypotheses)
    if n is not None:
        return HallJob(loaded, setting, distinct, exhaustive, run).check(n, claimed)
    points = loaded.sample_indices(sample)
    return SampleJob(loaded, points, setting, run, require, forbid, enumerate).check(claimed)
