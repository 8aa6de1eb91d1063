"""The commands about learners: ``regularizer``, ``entropy`` and ``predict``."""

from typing import Any

import click

import oigsat
from oigsat.cli import shared
from oigsat.errors import InputError
from oigsat.support.result import Result

_alpha = click.option(
    "--alpha", metavar="A", help="The expected mistakes allowed. [default: the least α]"
)


@click.command()
@shared.reports
@shared.takes_class
@shared.stack(shared.sample, shared.setting, shared.lists)
@shared.flag("--fewest-levels", "Search by SAT for a ψ with the fewest distinct values.")
@shared.flag("--by-test-point", "Let ψ depend on the test point; it reaches the integer optimum.")
@shared.stack(shared.engine, shared.certificate)
def regularizer(hypotheses: "oigsat.HypothesisClass", **options: Any) -> Result:
    """An optimal acyclic orientation and its ψ."""
    return oigsat.regularizer(hypotheses, **options)


@click.command()
@shared.reports
@shared.takes_class
@shared.stack(_alpha, shared.sample, shared.setting, shared.lists, shared.fractional)
@shared.stack(shared.engine, shared.certificate)
def entropy(hypotheses: "oigsat.HypothesisClass", **options: Any) -> Result:
    """The maximum-entropy learner and its prior."""
    return oigsat.entropy(hypotheses, **options)


def _example(hypotheses: "oigsat.HypothesisClass", text: str) -> tuple[str, str]:
    """Split at an equals sign. A name may hold one too, so take the split that names a point."""
    splits = [(text[:i].strip(), text[i + 1 :].strip()) for i, c in enumerate(text) if c == "="]
    if not splits:
        raise InputError(f"--train takes POINT=LABEL, not {text!r}")
    return next((split for split in reversed(splits) if split[0] in hypotheses.points), splits[0])


@click.command()
@shared.reports
@shared.takes_class
@shared.list_option("--train", "P=L,…", "Labelled points; they may repeat. [default: none]")
@click.option("--at", metavar="P", required=True, help="The test point.")
@click.option(
    "--learner",
    "kind",
    metavar="KIND",
    help="optimal, acyclic or entropy; with --stored, one of its kinds. [default: optimal]",
)
@click.option(
    "--stored",
    type=click.Path(),
    metavar="CERT",
    help="Use the learner in this certificate, which synthesize wrote.",
)
@shared.stack(shared.whole_setting, shared.fractional, _alpha)
@click.option(
    "--position",
    type=int,
    metavar="K",
    help="The test point follows K training points. For optimal with --agnostic and repeats.",
)
@click.option("--seed", type=int, metavar="N", help="Make a randomized prediction repeatable.")
@shared.time_limit
def predict(
    hypotheses: "oigsat.HypothesisClass",
    train: list[str] | None,
    at: str,
    kind: str | None,
    stored: str | None,
    position: int | None,
    seed: int | None,
    time_limit: float | None,
    **options: Any,
) -> Result:
    """A learner's prediction at one point."""
    from oigsat.questions.learners import prediction

    pairs = [_example(hypotheses, text) for text in train or ()]
    learner: oigsat.Learner
    if stored is not None:
        learner = synthesized = oigsat.learner_from_certificate(stored, kind)
        prediction.require_as_stored(learner, stored, hypotheses, options)
        kind = synthesized.kind
    else:
        kind = "optimal" if kind is None else kind
        learner = oigsat.learner(hypotheses, kind, **options)
    made = {"learner": kind, "fractional": options["fractional"], "alpha": options["alpha"]}
    return prediction.predict(learner, pairs, at, position, seed, time_limit, **made)
