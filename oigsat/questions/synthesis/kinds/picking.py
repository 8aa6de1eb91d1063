"""The kinds that pick one hypothesis for each training set: ``proper`` and ``erm``."""

from oigsat.questions.synthesis.encoding import PICKS_ONLY
from oigsat.questions.synthesis.heuristics import Heuristics
from oigsat.questions.synthesis.kinds.ranking import Ranking
from oigsat.questions.synthesis.kinds.uncoupled import AllGraphs
from oigsat.questions.synthesis.turns import by_picks


class Proper(Ranking):
    name, at_least, encoders = "proper", ("optimal",), PICKS_ONLY
    by_training, sees_test_point, must_fit, randomizes = True, False, False, True
    turns = staticmethod(by_picks)

    def begin(self, search: Heuristics) -> None:
        search.offer("flow", AllGraphs(search.cases, False, search.deadline).witness())
        search.weigh_and_descend()


class Erm(Proper):
    name, at_least, must_fit = "erm", ("proper",), True
