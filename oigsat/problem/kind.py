"""What a kind of learner says about itself. The kinds are in ``kinds/``."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping

from oigsat.graphs.setting import Setting
from oigsat.problem.cases import Cases
from oigsat.problem.choices import Choices, choices_of
from oigsat.problem.conflicts import ClashFinder
from oigsat.problem.formula import Demands, Formula
from oigsat.problem.layout import Layout
from oigsat.problem.rules import MeasuredRule, Preferences, Rule
from oigsat.problem.scoring import Scoring
from oigsat.problem.wishes import Wishes
from oigsat.support.arrays import Floats
from oigsat.support.deadline import Deadline

Encoder = Callable[[Layout, Demands, Deadline], Formula]


class Kind(ABC):
    """Which predictions go together. How to search for the best of them is not its concern."""

    name: str
    layout: Layout
    # The kinds next below it in the hierarchy; and those that are so only if one pick answers all.
    at_least: tuple[str, ...] = ()
    at_least_by_one_pick: tuple[str, ...] = ()
    # Whether it adds a ψ to the training loss, so that a row that does not fit can win.
    soft = False
    # Whether it orients each sample's graph by itself, and so is told the hidden position.
    orients = False
    # Whether its value is that of its worst learner, and not of its best.
    adversarial = False
    # Whether ``--fractional`` has a meaning.
    randomizes = False
    # Whether it has only some of the learners that go by its name.
    is_restricted = False

    def refusal(self, setting: Setting) -> str | None:
        """Why it has no meaning in this setting, if it has none."""
        if setting.fractional and not self.randomizes:
            return f"--learner {self.name} makes no random choices, so it has no --fractional"
        return None

    @abstractmethod
    def posed(self, cases: Cases, deadline: Deadline) -> Cases:
        """The cases with this kind's pools, and without the slots that it cannot miss."""

    @abstractmethod
    def encoders(self, scoring: Scoring) -> Mapping[int, Encoder]:
        """Its formulas, by their number in proofs and exports."""

    @abstractmethod
    def rule_of(self, choices: Choices, value: Floats) -> Rule:
        """The learner that prefers the entries of least value."""

    @abstractmethod
    def clash_finder(self, wishes: Wishes, deadline: Deadline) -> ClashFinder:
        """What finds the sets of these wishes that none of its learners grants together."""

    def first_rule(self, cases: Cases) -> Rule:
        """The learner that prefers the rows in their own order."""
        return Preferences(self.layout, {})

    def adopted(self, rule: Rule, cases: Cases) -> Rule:
        """A learner of this kind or of one above it, in this kind's own form."""
        return rule

    def narrowed(self, cases: Cases, deadline: Deadline) -> Iterator[Cases]:
        """The posed cases as ever larger families of its learners see them."""
        yield cases

    def choices(self, cases: Cases, deadline: Deadline) -> Choices:
        """What a local search may decide on posed or narrowed cases."""
        return choices_of(self.layout, cases, deadline)

    def measured(self, rule: Rule, cases: Cases) -> MeasuredRule:
        """The upper bound that a learner gives."""
        return MeasuredRule(rule, cases)
