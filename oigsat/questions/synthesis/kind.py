"""What a kind of restricted learner must say about itself. The kinds are in ``kinds/``."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from oigsat.classes.core import HypothesisClass
    from oigsat.questions.synthesis.cases import Cases
    from oigsat.questions.synthesis.encoding import Encoding
    from oigsat.questions.synthesis.evidence import Rule
    from oigsat.questions.synthesis.heuristics import Heuristics
    from oigsat.questions.synthesis.turns import Turns
    from oigsat.support.arrays import Floats, Ints
    from oigsat.support.run import Run

Key = tuple[int, ...]


class Kind(ABC):
    """A learner is a table from keys to lists of preferred hypotheses."""

    name: str
    # What its key holds: the labelled training set, the whole sample, or neither.
    by_training = by_sample = False
    # Whether the hypothesis may change with the test point, and whether it fits the training set.
    sees_test_point: bool
    must_fit: bool
    # Whether it adds a ψ to the training loss, and whether clashes bound it.
    soft = counts_clashes = False
    # The next kinds in the hierarchy, on either side. Naming a pair once is enough.
    at_least: tuple[str, ...] = ()
    at_most: tuple[str, ...] = ()
    # Every released version stays, since stored proofs and exports name theirs.
    encoders: Mapping[int, Callable[..., "Encoding"]]
    # Whether ``begin`` settles α by itself, and whether ``hall --distinct`` does.
    uncoupled = is_hall = False
    # Whether ``--fractional`` has a meaning, and whether ``--learner all`` includes it.
    randomizes, in_all = False, True
    # The side of a certificate that holds its learner, and the words for a "no" and a learner.
    stored_side, no_words, learner_words = "upper", "no {} learner serves", "{}"
    table_words = "orders serve"

    @abstractmethod
    def begin(self, search: "Heuristics") -> None:
        """Offer the bounds that need no solver, cheapest first."""

    @abstractmethod
    def turns(self, search: "Heuristics", alpha: int, run: "Run") -> "Turns":
        """Decide whether α suffices, under ``auto``."""

    @abstractmethod
    def first_rule(self, cases: "Cases") -> "Rule":
        """The learner that picks the first consistent hypothesis."""

    @abstractmethod
    def rule_of(self, cases: "Cases", key: "Ints", hypothesis: "Ints", value: "Floats") -> "Rule":
        """The learner that gives some hypotheses these values, under the keys of these numbers."""

    def to_walk(self, cases: "Cases") -> Iterator["Cases"]:
        """The forms of the cases on which local searches take turns, the smallest first."""
        yield cases

    def every_key(self, hypotheses: "HypothesisClass") -> list[Key]:
        """For a kind that spans sizes."""
        return sorted({self.key((), (), x) for x in range(len(hypotheses.points))})

    @property
    def ordered(self) -> bool:
        """Whether one list, an order, serves many training sets."""
        return not self.by_training

    @property
    def spans_sizes(self) -> bool:
        """Whether the same table serves every sample size."""
        return not (self.by_training or self.by_sample)

    def key(self, points: Key, labels: Key, test_point: int) -> Key:
        """Where to look for a training set, whose points are in increasing order."""
        if self.by_sample:
            return tuple(sorted((*points, test_point)))
        return (points + labels) * self.by_training + (test_point,) * self.sees_test_point
