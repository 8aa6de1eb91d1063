"""Which classes count as the same in a list."""

from oigsat.classes.canonical import Rows, canonical
from oigsat.questions.extremal.conditions import Classes, Member
from oigsat.questions.extremal.symmetry import keeping
from oigsat.support.deadline import Deadline


class Seen:
    """Classes up to renaming. Under the user's own conditions, a renaming must keep those."""

    def __init__(self, classes: Classes, deadline: Deadline) -> None:
        self._classes, self._deadline = classes, deadline
        self._generators = None
        if classes.own:
            self._generators = keeping(classes.universe, classes.own, deadline).tolist()
        # For each form under all renamings, the sets of orbits that are known to be listed.
        self._listed: dict[Rows, set[frozenset[int]]] = {}

    def add(self, member: Member) -> bool:
        """Whether the class is new."""
        rows = tuple(map(tuple, member.hypotheses.columns.T.tolist()))
        alike = self._listed.setdefault(canonical(rows, self._deadline), set())
        own = frozenset(self._classes.universe.orbit[list(member.labellings)].tolist())
        if not alike:
            alike.add(own)
            return True
        if self._generators is None:
            return False
        reached, queue = {own}, [own]
        for orbits in queue:
            self._deadline.check()
            if orbits in alike:
                alike |= reached
                return False
            images = {frozenset(map(each.__getitem__, orbits)) for each in self._generators}
            queue += images - reached
            reached |= images
        alike |= reached
        return True
