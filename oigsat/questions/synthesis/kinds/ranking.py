"""What the kinds share whose tables rank hypotheses."""

from itertools import pairwise

import numpy as np

from oigsat.questions.synthesis.cases import Cases
from oigsat.questions.synthesis.evidence import Rule
from oigsat.questions.synthesis.kind import Kind
from oigsat.support.arrays import Floats, Ints, offsets


class Ranking(Kind):
    def first_rule(self, cases: Cases) -> Rule:
        return Rule(self, {})

    def rule_of(self, cases: Cases, key: Ints, hypothesis: Ints, value: Floats) -> Rule:
        ranked, start = hypothesis[np.lexsort((value, key))], offsets(np.bincount(key))
        if self.ordered:
            lists = [ranked[first:end].tolist() for first, end in pairwise(start.tolist())]
        else:
            lists = ranked[start[:-1], None].tolist()
        return Rule(self, dict(zip(cases.keys(self)[0], lists, strict=True)))
