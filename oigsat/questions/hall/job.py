"""``hall`` and ``check -n``: from options to a search, and from the search to a result."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Unpack

from oigsat.classes.core import HypothesisClass
from oigsat.classes.load import Source, load
from oigsat.engine.certificates import write_certificate
from oigsat.engine.choice import Engine
from oigsat.errors import EngineError, InputError, Interrupted
from oigsat.graphs.one_inclusion import Graph
from oigsat.questions.hall.checkpoint import Checkpoint
from oigsat.questions.hall.epsilon import sample_complexity, settle_sample_complexity
from oigsat.questions.hall.evidence import Finding, HallEvidence
from oigsat.questions.hall.results import HallDecision, HallRow, HallTable
from oigsat.questions.hall.scan import Solver
from oigsat.questions.hall.search import Progress, Search
from oigsat.questions.hall.workers import start_workers
from oigsat.questions.sample.job import checked_alpha
from oigsat.questions.sample.question import SampleQuestion, Setting
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.files import PathLike, require_writable
from oigsat.support.notation import Exact, exact_number, sample_sizes
from oigsat.support.result import Provenance, exact
from oigsat.support.run import EngineOptions, Run, start_run


def hall(
    hypotheses: Source,
    n: int | str | Iterable[int] | None = None,
    *,
    distinct: bool = False,
    agnostic: bool = False,
    labels: Iterable[object] | None = None,
    fractional: bool = False,
    acyclic: bool = False,
    epsilon: Exact | float | None = None,
    exhaustive: bool = False,
    certificate: PathLike | None = None,
    checkpoint: PathLike | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    client: Any = None,
    progress: Progress | None = None,
    **options: Unpack[EngineOptions],
) -> HallTable:
    """The Hall complexity π(n): the largest least α over all samples of size n.

    Ctrl-C raises a ``KeyboardInterrupt`` whose ``result`` has the bounds so far.

    >>> [str(row.alpha) for row in hall("cube:2,3", "1..4").results]
    ['1', '2', '1', '1']
    """
    run, setting = start_run(**options), Setting(agnostic, fractional, acyclic)
    if n is None and epsilon is None:
        raise InputError("hall needs -n or --epsilon")
    sizes = () if n is None else sample_sizes(n)
    rate = None if epsilon is None else exact_number(epsilon, "--epsilon")
    if rate == 0:
        raise InputError("--epsilon must be more than 0")
    if rate is not None and (agnostic or distinct):
        other = "--agnostic" if agnostic else "--distinct"
        raise InputError(f"--epsilon is about all realizable samples, so it clashes with {other}")
    job = _Job(
        load(hypotheses).with_labels(labels), setting, distinct, exhaustive, run, certificate
    )
    question = {"n": list(sizes), "epsilon": exact(rate)}
    on_the_way: list[int] = []

    with job.searching(sizes, checkpoint, question, progress, threads, scheduler, client) as search:
        for size in sizes:
            search.settle(size)
        if rate is not None:
            settle_sample_complexity(search, rate, on_the_way)

    rows = tuple(_row(search, size) for size in sizes or sorted(on_the_way))
    job.certify(search, rows, None)
    complexity = None if rate is None else sample_complexity(search, rate)
    closed = all(row.alpha is not None for row in rows) and (
        complexity is None or complexity.value is not None
    )
    table = HallTable(rows, job.engine, complexity, job.scope, provenance=job.provenance(closed))
    if job.interrupted:
        raise Interrupted(table)
    return table


def check_every_sample(
    hypotheses: Source,
    alpha: Exact,
    n: int | str,
    *,
    distinct: bool,
    exhaustive: bool,
    agnostic: bool,
    labels: Iterable[object] | None,
    fractional: bool,
    acyclic: bool,
    certificate: PathLike | None,
    **options: Unpack[EngineOptions],
) -> HallDecision:
    """``check`` with ``n``."""
    run, setting = start_run(**options), Setting(agnostic, fractional, acyclic)
    claimed, sizes = checked_alpha(alpha, fractional), sample_sizes(n)
    if len(sizes) > 1:
        raise InputError("check takes one size for -n; hall takes a range")
    job = _Job(
        load(hypotheses).with_labels(labels), setting, distinct, exhaustive, run, certificate
    )
    with job.searching(sizes) as search:
        search.settle(sizes[0], claimed)
    row = _row(search, sizes[0])
    job.certify(search, [row], claimed)
    provenance = job.provenance(not row.lower <= claimed < row.upper)
    decision = HallDecision(claimed, job.engine, row, job.scope, provenance=provenance)
    if job.interrupted:
        raise Interrupted(decision)
    return decision


def _row(search: Search, n: int) -> HallRow:
    points = search.sweep.hypotheses.points
    sample = tuple(points[point] for point in search.worst_sample(n))
    lower, upper = search.lower(n), search.upper(n)
    if lower > upper:
        raise EngineError(f"a sample of size {n} needs α = {lower}, above the bound {upper}")
    return HallRow(n, lower, upper, sample, search.samples_solved(n), search.grounds(n))


@dataclass
class _Job:
    hypotheses: HypothesisClass
    setting: Setting
    distinct: bool
    exhaustive: bool
    run: Run
    certificate: PathLike | None
    interrupted: bool = field(default=False, init=False)

    @property
    def engine(self) -> str:
        return "flow" if self.run.engine == "auto" else self.run.engine

    @property
    def scope(self) -> str:
        return f"{self.setting}, {'distinct points' if self.distinct else 'repeats allowed'}"

    @property
    def _evidence(self) -> HallEvidence:
        return HallEvidence(self.hypotheses, self.setting, self.distinct)

    def provenance(self, settled: bool) -> Provenance:
        conventions = {**self.setting.to_json(), "distinct": self.distinct}
        return Provenance.of(self.hypotheses, "exact" if settled else "bound", **conventions)

    @contextmanager
    def searching(
        self,
        sizes: Sequence[int],
        checkpoint_path: PathLike | None = None,
        question: dict[str, Any] | None = None,
        progress: Progress | None = None,
        threads: int | None = None,
        scheduler: str | None = None,
        client: Any = None,
    ) -> Iterator[Search]:
        """A search for the block to drive. The deadline and Ctrl-C end the block quietly."""
        self._refuse_early(sizes, remote=scheduler is not None or client is not None)
        whole_question = {
            "class": self.hypotheses.digest,
            **self.setting.to_json(),
            "distinct": self.distinct,
            "exhaustive": self.exhaustive,
            "engine": self.engine,
            **(question or {}),
        }
        checkpoint = Checkpoint(checkpoint_path, whole_question)
        with ExitStack() as resources:
            engine = resources.enter_context(Engine(self.run))
            search = Search(
                self.hypotheses,
                self.setting,
                distinct=self.distinct,
                exhaustive=self.exhaustive,
                solver=self._solver(engine),
                workers=resources.enter_context(start_workers(threads, scheduler, client)),
                checkpoint=checkpoint,
                deadline=self.run.deadline,
                progress=progress,
            )
            for size in sizes:
                search.require_feasible(size)
            checkpoint.save(search.states)
            try:
                with suppress(OutOfTime):
                    yield search
            except KeyboardInterrupt:
                self.interrupted = True
            checkpoint.save(search.states)

    def _refuse_early(self, sizes: Sequence[int], remote: bool) -> None:
        points = len(self.hypotheses.points)
        if self.distinct and sizes[-1] > points:
            raise InputError(
                f"--distinct needs n ≤ {points}, the number of points, not {sizes[-1]}"
            )
        if remote and self.engine != "flow":
            raise InputError(f"a cluster runs the flow engine, so it clashes with {self.engine}")
        if self.certificate is not None:
            require_writable(self.certificate)
            self._evidence.require_room(sizes)

    def _solver(self, engine: Engine) -> Solver | None:
        if engine.names(self.setting.fractional) == ("flow",):
            return None

        def solve(graph: Graph, best: Fraction) -> Fraction:
            question = SampleQuestion(graph, self.setting.fractional, self.setting.acyclic)
            # The witness only picks the question: it spares the solver a "no" that leads nowhere.
            if question.kernel_bounds(self.run.deadline).lower <= best:
                answer = engine.decide(question, min(best, Fraction(question.ceiling)))
                if answer.verdict(best) == "holds":
                    return best
            elif (answer := engine.optimize(question)).closed:
                return answer.lower
            raise OutOfTime

        return solve

    def certify(self, search: Search, rows: Sequence[HallRow], alpha: Fraction | None) -> None:
        if self.certificate is None:
            return
        findings = [
            Finding(
                row.n,
                row.lower,
                search.worst_sample(row.n),
                bounded=row.upper <= (row.lower if alpha is None else alpha),
            )
            for row in rows
        ]
        deadline = Deadline.after(0) if self.interrupted else self.run.deadline
        statements = self._evidence.statements(findings, alpha, deadline)
        write_certificate(self.certificate, self.hypotheses, statements)
