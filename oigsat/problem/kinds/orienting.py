"""The kinds that orient each sample's graph by itself: ``optimal`` and ``acyclic``."""

from oigsat.graphs.setting import Setting
from oigsat.problem import pools
from oigsat.problem.cases import Cases
from oigsat.problem.kinds.ordered import Ordered
from oigsat.problem.kinds.picking import Picking
from oigsat.problem.layout import Layout
from oigsat.support.deadline import Deadline


class Optimal(Picking):
    name, layout, orients = "optimal", Layout(by_training=True, sees_test_point=True), True

    def posed(self, cases: Cases, deadline: Deadline) -> Cases:
        """In the plain setting every useful label is that of a row that fits."""
        return cases.contested if cases.scoring.is_plain else pools.any_label(cases)


class Acyclic(Ordered):
    name, layout, orients = "acyclic", Layout(by_sample=True, sees_test_point=True), True
    at_least = ("optimal",)

    def refusal(self, setting: Setting) -> str | None:
        if setting.loss is not None:
            return "--learner acyclic has no --loss: an order of labellings does not weigh errors"
        return super().refusal(setting)

    def posed(self, cases: Cases, deadline: Deadline) -> Cases:
        if cases.scoring.setting.agnostic:
            return pools.labellings(cases)
        return super().posed(cases, deadline)
