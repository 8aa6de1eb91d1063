"""The exact answer about one sample that ``regularizer`` and ``entropy`` start from."""

from fractions import Fraction

from oigsat.certificate import certify, graph_cells
from oigsat.classes.core import HypothesisClass
from oigsat.deadline import OutOfTime
from oigsat.engine import Answer, Engine
from oigsat.files import PathLike, require_writable
from oigsat.options import Run
from oigsat.orientation import Orientation
from oigsat.question import Bounds
from oigsat.sample import SampleQuestion, Setting
from oigsat.single import sample_graph
from oigsat.sizes import require_within


def orient(
    hypotheses: HypothesisClass,
    sample: tuple[int, ...],
    setting: Setting,
    run: Run,
    certificate: PathLike | None,
    alpha: Fraction | None = None,
) -> Answer[Orientation]:
    """The least α, or whether ``alpha`` suffices."""
    require_writable(certificate)
    if certificate is not None:
        cells = graph_cells(hypotheses, len(sample), setting.agnostic)
        require_within("max_certificate_size", cells, "the certificate")
    try:
        graph = sample_graph(hypotheses, sample, setting.agnostic, run.deadline)
    except OutOfTime:
        return Answer(run.engine, Bounds())
    question = SampleQuestion(graph, setting.fractional, setting.acyclic)
    with Engine(run) as engine:
        if alpha is None:
            answer = engine.optimize(question)
        else:
            answer = engine.decide(question, min(alpha, Fraction(len(sample))))
    if certificate is not None:
        certify(certificate, question, answer.bounds, alpha)
    return answer
