"""The kinds that predict by the first consistent hypothesis: ``global`` and ``local``."""

from collections.abc import Iterator
from types import MappingProxyType

import numpy as np

from oigsat.questions.synthesis.clashes import BY_CLASHES, ClashModel
from oigsat.questions.synthesis.encoding import PICKS_ONLY
from oigsat.questions.synthesis.evidence import Picks, Rule
from oigsat.questions.synthesis.heuristics import Heuristics
from oigsat.questions.synthesis.kinds.ranking import Ranking
from oigsat.questions.synthesis.kinds.uncoupled import AllGraphs
from oigsat.questions.synthesis.turns import by_clashes, by_picks
from oigsat.questions.synthesis.witnesses import find_hollow
from oigsat.support.arrays import Ints


def _popular_orders(columns: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Prefer hypotheses with common labels; or those near the one with the commonest.

    Each order comes with how common each hypothesis's label is at each point.
    """
    votes = np.array([np.bincount(column)[column] for column in columns])
    total = votes.sum(axis=0)
    for score in (total, (columns == columns[:, total.argmax(), None]).sum(axis=0)):
        yield np.argsort(-score, kind="stable"), votes


class Global(Ranking):
    name, at_least, encoders = "global", ("erm", "local", "acyclic"), PICKS_ONLY
    sees_test_point, must_fit, counts_clashes = False, True, True
    turns = staticmethod(by_picks)

    def begin(self, search: Heuristics) -> None:
        cases = search.cases
        search.offer("flow", AllGraphs(cases, True, search.deadline).witness())
        for order, _ in _popular_orders(cases.hypotheses.columns):
            if search.is_open:
                search.offer("popular order", rule=Rule(self, {(): order.tolist()}))
        if cases.whole and search.is_open and search.upper == cases.n:
            search.offer("hollow labelling", find_hollow(cases, search.deadline))
        search.weigh_and_descend()


class Local(Ranking):
    name, at_least = "local", ("optimal",)
    encoders = MappingProxyType({**PICKS_ONLY, BY_CLASHES: ClashModel})
    sees_test_point = must_fit = counts_clashes = True
    turns = staticmethod(by_clashes)

    def begin(self, search: Heuristics) -> None:
        search.offer("flow", AllGraphs(search.cases, False, search.deadline).witness())
        for order, votes in _popular_orders(search.cases.hypotheses.columns):
            by_label = order[np.argsort(-votes[:, order], axis=1, kind="stable")]
            for orders in (by_label, np.broadcast_to(order, votes.shape)):
                if search.is_open:
                    table: Picks = {(x,): listed for x, listed in enumerate(orders.tolist())}
                    search.offer("popular order", rule=Rule(self, table))
        # Its picks, taken as free, are those of `optimal`, so weights would show nothing new.
        search.descend()
