"""``hall`` and ``check -n``: from options to a search, and from the search to a result."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Unpack

from oigsat.classes.core import HypothesisClass
from oigsat.classes.load import Source
from oigsat.engine.certificates import write_certificate
from oigsat.engine.choice import Engine, engines_for
from oigsat.errors import EngineError, InputError, Interrupted
from oigsat.graphs.one_inclusion import Graph, build_graph
from oigsat.graphs.setting import Options, Setting, takes_options
from oigsat.questions.hall.checkpoint import Checkpoint
from oigsat.questions.hall.epsilon import sample_complexity, settle_sample_complexity
from oigsat.questions.hall.evidence import Finding, HallEvidence
from oigsat.questions.hall.results import HallDecision, HallRow, HallTable
from oigsat.questions.hall.scan import Solver
from oigsat.questions.hall.search import ENUMERATION, TWINS, Progress, Search
from oigsat.questions.hall.workers import start_workers
from oigsat.questions.sample.question import SampleQuestion
from oigsat.support.bounds import TRIVIAL
from oigsat.support.deadline import Deadline, OutOfTime
from oigsat.support.files import PathLike
from oigsat.support.notation import Exact, exact_number, sample_sizes
from oigsat.support.result import Provenance, exact
from oigsat.support.run import Run, start_run


@takes_options
def hall(
    hypotheses: Source,
    n: int | str | Iterable[int] | None = None,
    *,
    distinct: bool = False,
    epsilon: Exact | float | None = None,
    exhaustive: bool = False,
    certificate: PathLike | None = None,
    checkpoint: PathLike | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    client: Any = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> HallTable:
    """The Hall complexity π(n): the largest least α over all samples of size n.

    Ctrl-C raises a ``KeyboardInterrupt`` whose ``result`` has the bounds so far.

    >>> [str(row.alpha) for row in hall("cube:2,3", "1..4").results]
    ['1', '2', '1', '1']
    """
    run, setting = start_run(options, certificate), Setting.of(options)
    if n is None and epsilon is None:
        raise InputError("hall needs -n or --epsilon")
    sizes = () if n is None else sample_sizes(n)
    rate = None if epsilon is None else exact_number(epsilon, "--epsilon")
    if rate == 0:
        raise InputError("--epsilon must be more than 0")
    if rate is not None and (setting.agnostic or distinct):
        other = "--agnostic" if setting.agnostic else "--distinct"
        raise InputError(f"--epsilon is about all realizable samples, so it clashes with {other}")
    job = HallJob(setting.load(hypotheses), setting, distinct, exhaustive, run)
    question = {"n": list(sizes), "epsilon": exact(rate)}
    on_the_way: list[int] = []

    with job.searching(sizes, checkpoint, question, progress, threads, scheduler, client) as search:
        for size in sizes:
            search.settle(size)
        if rate is not None:
            settle_sample_complexity(search, rate, on_the_way)

    rows = tuple(job.row(search, size) for size in sizes or sorted(on_the_way))
    job.certify(search, rows, None)
    complexity = None if rate is None else sample_complexity(search, rate)
    closed = all(row.alpha is not None for row in rows) and (
        complexity is None or complexity.value is not None
    )
    table = HallTable(rows, job.engine, complexity, job.scope, provenance=job.provenance(closed))
    if job.interrupted:
        raise Interrupted(table)
    return table


@dataclass
class HallJob:
    hypotheses: HypothesisClass
    setting: Setting
    distinct: bool
    exhaustive: bool
    run: Run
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

    def check(self, n: int | str, alpha: Fraction) -> HallDecision:
        size, *others = sample_sizes(n)
        if others:
            raise InputError("check takes one size for -n; hall takes a range")
        with self.searching([size]) as search:
            search.settle(size, alpha)
        row = self.row(search, size)
        self.certify(search, [row], alpha)
        provenance = self.provenance(not row.lower <= alpha < row.upper)
        decision = HallDecision(alpha, self.engine, row, self.scope, provenance=provenance)
        if self.interrupted:
            raise Interrupted(decision)
        return decision

    def row(self, search: Search, n: int) -> HallRow:
        sample = tuple(self.hypotheses.points[point] for point in search.worst_sample(n))
        lower, upper, grounds = search.lower(n), search.upper(n), search.grounds(n)
        if lower > upper:
            raise EngineError(f"a sample of size {n} needs α = {lower}, above the bound {upper}")
        rules = [rule for rule in grounds if rule != TWINS]
        upper_from = self.engine if ENUMERATION in rules else rules[0] if rules else TRIVIAL
        sources = {"lower_from": "flow" if lower else TRIVIAL, "upper_from": upper_from}
        return HallRow(
            n, sample, search.samples_solved(n), grounds, lower=lower, upper=upper, **sources
        )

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
                    # A solver that is named orients the worst sample, even where a rule is enough.
                    for size in sizes if self.engine != "flow" else ():
                        graph = build_graph(
                            self.hypotheses, search.worst_sample(size), self.setting
                        )
                        engine.answer(SampleQuestion(graph, self.setting))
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
        if self.run.certificate is not None:
            self._evidence.require_room(sizes)

    def _solver(self, engine: Engine) -> Solver | None:
        if engines_for(self.run, self.setting.fractional) == ("flow",):
            return None

        def solve(graph: Graph, best: Fraction) -> Fraction:
            question = SampleQuestion(graph, self.setting)
            # The witness only picks the question: it spares the solver a "no" that leads nowhere.
            if question.kernel_bounds(self.run.deadline).lower <= best:
                answer = engine.answer(question, min(best, Fraction(question.ceiling)))
                if answer.verdict(best) == "holds":
                    return best
            elif (answer := engine.answer(question)).closed:
                return answer.lower
            raise OutOfTime

        return solve

    def certify(self, search: Search, rows: Sequence[HallRow], alpha: Fraction | None) -> None:
        if self.run.certificate is None:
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
        with Engine(replace(self.run, deadline=deadline)) as engine:
            statements = self._evidence.statements(findings, alpha, engine)
        write_certificate(self.run, self.hypotheses, statements)
