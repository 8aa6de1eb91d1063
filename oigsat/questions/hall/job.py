"""``hall`` and ``check -n``: from options to a search, and from the search to a result."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, partial
from typing import Any, TypeVar, Unpack

from oigsat.classes.core import HypothesisClass
from oigsat.classes.load import Source
from oigsat.engine.choice import Engine
from oigsat.engine.workers import start_workers, usable_cores
from oigsat.errors import EngineError, InputError
from oigsat.graphs.setting import Options, Setting, takes_options
from oigsat.questions.hall.checkpoint import Checkpoint
from oigsat.questions.hall.epsilon import AgnosticThreshold, RealizableThreshold, Threshold
from oigsat.questions.hall.evidence import HallEvidence, most_leaves
from oigsat.questions.hall.kernels.path import UP_TO
from oigsat.questions.hall.ledger import Ledger
from oigsat.questions.hall.results import HallDecision, HallRow, HallTable, Largest, rules_of
from oigsat.questions.hall.root_bounds import COVERING, ENUMERATION, TWINS, Proved, RootBounds
from oigsat.questions.hall.search import Progress, Search
from oigsat.questions.hall.space import Space
from oigsat.questions.sample.job import sample_engines
from oigsat.questions.sample.question import SampleQuestion
from oigsat.support import backstop
from oigsat.support.bounds import TRIVIAL
from oigsat.support.deadline import GRACE, Deadline, OutOfTime
from oigsat.support.files import PathLike
from oigsat.support.finishing import job, so_far, then_saving, winding_up
from oigsat.support.notation import Exact, exact_number, sample_sizes
from oigsat.support.result import Provenance, Result, exact
from oigsat.support.run import Run, start_run

# Where evidence is to follow, the search gets this share of the time.
_SEARCH_SHARE = 0.9
# Leaves that a named solver would need days to orient.
_MOST_FOR_A_SOLVER = 100_000_000
# The default time limit of the agnostic sample complexity, whose sizes may be far out of reach.
_AGNOSTIC_SECONDS = 30

Shown = TypeVar("Shown", bound=Result)


@takes_options
@job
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

    With ``n="all"``, its largest value over all sizes, at the least n that has it.
    With ``epsilon``, the sample complexity; if agnostic, the default time limit is 30 seconds.
    Ctrl-C raises a ``KeyboardInterrupt`` whose ``result`` has the bounds so far.

    >>> [str(row.alpha) for row in hall("cube:2,3", "1..4").results]
    ['1', '2', '1', '1']
    >>> [(row.n, str(row.alpha)) for row in hall("cube:2,3", "all").results]
    [(2, '2')]
    """
    if epsilon is not None and options.get("agnostic") and options.get("time_limit") is None:
        options["time_limit"] = _AGNOSTIC_SECONDS
    run, setting = start_run(options, certificate), Setting.of(options)
    if n is None and epsilon is None:
        raise InputError("hall needs -n or --epsilon")
    every_size = isinstance(n, str) and n == "all"
    sizes = () if n is None or every_size else sample_sizes(n)
    rate = None if epsilon is None else exact_number(epsilon, "--epsilon")
    if rate == 0:
        raise InputError("--epsilon must be more than 0")
    if rate is not None and distinct:
        raise InputError("--epsilon is about samples of every size, so it clashes with --distinct")
    if every_size and setting.agnostic:
        raise InputError("-n all clashes with --agnostic, where π can grow with n for ever")
    resources = _Resources(checkpoint, progress, threads, scheduler, client)
    return HallJob(setting.load(hypotheses), setting, distinct, exhaustive, run, resources).table(
        sizes, every_size, rate
    )


@dataclass(frozen=True)
class _Resources:
    checkpoint: PathLike | None = None
    progress: Progress | None = None
    threads: int | None = None
    scheduler: str | None = None
    client: Any = None


@dataclass
class HallJob:
    hypotheses: HypothesisClass
    setting: Setting
    distinct: bool
    exhaustive: bool
    run: Run
    resources: _Resources = field(default_factory=_Resources)

    def __post_init__(self) -> None:
        fastest = sample_engines(self.hypotheses, self.setting, self.run)[0]
        self.engine = fastest if self.run.engine == "auto" else self.run.engine
        self._by_solver = self.run.engine not in ("auto", "flow")
        # Who solves the samples in the search.
        self._source = (
            "flow" if not self.setting.loss else "lp" if self.setting.fractional else "lp and sat"
        )
        self._space = Space(self.hypotheses, self.setting, self.distinct, not self.exhaustive)
        leaves = most_leaves(self._space) if self.run.certificate is not None else 0
        leaves = _MOST_FOR_A_SOLVER if self._by_solver else leaves
        self._ledger = Ledger(self._space, RootBounds(self._space), leaves)
        self._scope = f"{self.setting}, {'distinct points' if self.distinct else 'repeats allowed'}"
        self._oriented: dict[Proved, int] = {}
        # Sizes that get no row, but on whose upper bounds the result rests.
        self._unshown: Callable[[], Sequence[int]] = tuple

    def table(
        self, sizes: Sequence[int], every_size: bool = False, rate: Fraction | None = None
    ) -> HallTable:
        space = self._space
        threshold: Threshold | None = None
        if rate is not None:
            kind = AgnosticThreshold if self.setting.agnostic else RealizableThreshold
            threshold = kind(self._ledger, rate)
            self._unshown = threshold.needed

        def drive(search: Search) -> None:
            if every_size:
                search.settle_largest()
            search.settle_sizes(sizes)
            if threshold:
                threshold.settle(search)

        def asked() -> list[tuple[int, int]]:
            if not every_size:
                shown = threshold.shown() if threshold and not sizes else sizes
                return [(space.scope, n) for n in shown]
            worst = self._ledger.worst(UP_TO, len(space))
            least = worst[0].least_size if worst and worst[1] else 1
            below = [(UP_TO, least - 1)] if least > 1 else []
            return [(space.scope, least), (UP_TO, len(self.hypotheses.points)), *below]

        def result() -> HallTable:
            rows = [self._row(*each) for each in asked()]
            largest = complexity = None
            if every_size:
                rows, (whole, *below) = rows[:1], rows[1:]
                is_least = all(row.upper < whole.lower for row in below)
                largest = Largest(rows[0].n, is_least, rules_of([whole, *below]), **whole._bounds())
            if threshold:
                complexity = threshold.result(cache(partial(self._row, space.scope)))
            # Rows that nobody asked for need only be as exact as the sample complexity takes.
            parts = filter(None, (*(rows if sizes or every_size else ()), largest, complexity))
            provenance = self._provenance(all(part.status == "optimal" for part in parts))
            return HallTable(
                tuple(rows), self.engine, complexity, largest, self._scope, provenance=provenance
            )

        question = {"n": "all" if every_size else list(sizes), "epsilon": exact(rate)}
        self._refuse_early(sizes)
        return self._search(question, drive, asked, {}, result)

    def check(self, n: int | str, alpha: Fraction) -> HallDecision:
        size, *others = sample_sizes(n)
        if others:
            raise InputError("check takes one size for -n; hall takes a range")

        def result(rows: list[HallRow]) -> HallDecision:
            provenance = self._provenance(rows[0].verdict(alpha) != "unknown")
            return HallDecision(alpha, self.engine, rows[0], self._scope, provenance=provenance)

        return self.decide({size: alpha}, result)

    def decide(
        self, goals: Mapping[int, Fraction | int | None], result: Callable[[list[HallRow]], Shown]
    ) -> Shown:
        """For each size, whether its α suffices; without one, the least."""
        asked = [(self._space.scope, n) for n in goals]
        alphas = {n: Fraction(goal) for n, goal in goals.items() if goal is not None}

        def drive(search: Search) -> None:
            search.settle_sizes([n for n in goals if n not in alphas])
            for n, alpha in alphas.items():
                search.settle(n, alpha)

        self._refuse_early(list(goals))
        return self._search(
            {}, drive, lambda: asked, alphas, lambda: result([self._row(*each) for each in asked])
        )

    def _search(
        self,
        question: dict[str, Any],
        drive: Callable[[Search], None],
        asked: Callable[[], list[tuple[int, int]]],
        alphas: Mapping[int, Fraction],
        result: Callable[[], Shown],
    ) -> Shown:
        """Drive a search, then gather its evidence. The deadline and Ctrl-C end either quietly."""
        run, given, ledger = self.run, self.resources, self._ledger
        so_far(result)
        question = {
            "class": self.hypotheses.digest,
            **self._conventions,
            "exhaustive": self.exhaustive,
            "engine": self.engine,
            **question,
        }
        checkpoint = Checkpoint(given.checkpoint, question, ledger)
        plain = run.certificate is None and not self._by_solver
        deadline = run.deadline if plain else run.deadline.share(_SEARCH_SHARE)

        def needed() -> list[tuple[int, int]]:
            unshown = [(self._space.scope, n) for n in self._unshown() if self._by_solver]
            return [(scope, self._space.size(n)) for scope, n in asked()] + unshown

        cores = min(given.threads or usable_cores(), usable_cores())
        with Engine(run) as engine, HallEvidence(ledger, engine, cores) as evidence:
            self._oriented = evidence.oriented
            if run.certificate is not None:
                evidence.require_room([n for _, n in asked()])

            def certify() -> None:
                if run.certificate is not None:
                    evidence.write(asked(), alphas, winding_up(run.deadline))

            with then_saving(certify):
                workers = start_workers(given.threads, given.scheduler, given.client, deadline)
                with suppress(OutOfTime), self._tightening(needed), workers as started:
                    search = Search(ledger, started, checkpoint, deadline, given.progress)
                    checkpoint.save()
                    try:
                        drive(search)
                        for scope, n in () if plain else needed():
                            search.record(scope, n)
                    finally:
                        checkpoint.save()
                with suppress(OutOfTime):
                    for scope, n in () if plain else asked():
                        self._gather(evidence, engine, scope, self._space.size(n), alphas.get(n))
                    for n in self._unshown() if self._by_solver else ():
                        evidence.go_through(ledger.upper(self._space.scope, n), always=True)
        return result()

    @contextmanager
    def _tightening(self, needed: Callable[[], list[tuple[int, int]]]) -> Iterator[None]:
        """If the block is stopped early, give the dimensions a moment."""
        try:
            yield
        except (OutOfTime, KeyboardInterrupt) as stop:
            if isinstance(stop, KeyboardInterrupt):
                backstop.hold_off()
            self._ledger.tighten([n for _, n in needed()], Deadline.after(GRACE / 2))
            raise

    def _gather(
        self, evidence: HallEvidence, engine: Engine, scope: int, n: int, alpha: Fraction | None
    ) -> None:
        ledger, by_solver = self._ledger, self._by_solver
        proved = ledger.upper(scope, n)
        if by_solver:
            # A solver that is named orients the worst sample, even where a rule is enough.
            worst = ledger.worst(scope, n)
            graph = self._space.graph(
                worst[0] if worst else self._space.first_sample(n), engine.run.deadline
            )
            engine.answer(SampleQuestion(graph, self.setting))
        if alpha is None or proved.claim.alpha <= alpha:
            evidence.go_through(proved, always=by_solver and ENUMERATION in proved.rules)

    def _refuse_early(self, sizes: Sequence[int]) -> None:
        points, given = len(self.hypotheses.points), self.resources
        if self.distinct and sizes and sizes[-1] > points:
            raise InputError(
                f"--distinct needs n ≤ {points}, the number of points, not {sizes[-1]}"
            )
        if (given.scheduler is not None or given.client is not None) and self._by_solver:
            raise InputError(f"a cluster runs the fastest engine, so it clashes with {self.engine}")
        for size in sizes[-1:]:
            self._space.require_feasible(self._space.size(size))

    @property
    def _conventions(self) -> dict[str, Any]:
        return {**self.setting.to_json(), "distinct": self.distinct}

    def _provenance(self, settled: bool) -> Provenance:
        return Provenance.of(self.hypotheses, "exact" if settled else "bound", **self._conventions)

    def _upper(self, scope: int, n: int) -> Proved:
        """Under a solver, a tree counts only once that solver has answered its leaves."""
        proved = self._ledger.upper(scope, n)
        return (
            proved
            if not self._by_solver or proved in self._oriented
            else self._ledger.root_bounds.of(n)
        )

    def _row(self, scope: int, n: int) -> HallRow:
        space, size = self._space, self._space.size(n)
        sample, lower = self._ledger.worst(scope, size) or (space.first_sample(size), Fraction(0))
        proved, spent = self._upper(scope, size), self._ledger.spent(size)
        if lower > proved.claim.alpha:
            raise EngineError(
                f"a sample of size {n} needs α = {lower}, above the bound {proved.claim.alpha}"
            )
        upper_from = proved.rules[0]
        if upper_from == ENUMERATION:
            oriented = self._oriented[proved] if self._by_solver else not space.by_mean
            source = self.engine if self._by_solver else self._source
            upper_from = source if oriented else COVERING if space.by_mean else proved.rules[-1]
        points = space.in_class(sample, n)
        return HallRow(
            n,
            spent.solved,
            spent.bounds,
            (*proved.rules, TWINS) if len(space) < len(self.hypotheses.points) else proved.rules,
            {self.hypotheses.points[point]: count for point, count in points.items()},
            lower=lower,
            upper=proved.claim.alpha,
            lower_from=self._source if lower else TRIVIAL,
            upper_from=upper_from,
        )
