"""The graph dimension: the most points on which the class agrees with one member in every way."""

from oigsat.questions.dimensions.measuring import Measure, Measuring, Witness

# A point, a label, and the hypotheses that have it there.
Split = tuple[int, int, int]


def _shattered(
    measuring: Measuring, cells: list[int], splits: list[Split], missing: int
) -> list[Split] | None:
    """That many more splits which divide every cell. A split that fails now fails further on."""
    if not missing:
        return []
    measuring.deadline.check()
    need = 2 ** (missing - 1)
    sizes = [(cell, cell.bit_count()) for cell in cells]
    splits = [
        split
        for split in splits
        if all(need <= (cell & split[2]).bit_count() <= size - need for cell, size in sizes)
    ]
    for place, split in enumerate(splits[: max(len(splits) - missing + 1, 0)]):
        halves = [half for cell in cells for half in (cell & split[2], cell & ~split[2])]
        if (rest := _shattered(measuring, halves, splits[place + 1 :], missing - 1)) is not None:
            return [split, *rest]
    return None


def _search(measuring: Measuring) -> None:
    splits = []
    for point, having in enumerate(measuring.having):
        own = [(point, label, rows) for label, rows in having.items()]
        # Two labels split the class in the same way.
        splits += own if len(own) > 2 else own[1:]
    for size in range(1, measuring.most + 1):
        if (found := _shattered(measuring, [measuring.everyone], splits, size)) is None:
            stored = {"type": "no agreement", "size": size}
            measuring.at_most(Witness(size - 1, stored, {}, f"no set of {size} is shattered so"))
            return
        agreeing = measuring.everyone
        for _, _, rows in found:
            agreeing &= rows
        hypothesis, points = agreeing.bit_length() - 1, [point for point, _, _ in found]
        name, names = measuring.called(hypothesis), measuring.point_names(points)
        stored = {"type": "every agreement", "hypothesis": hypothesis, "points": points}
        words = f"the class agrees with {name} on just each subset of {', '.join(names)}"
        measuring.at_least(Witness(size, stored, {"hypothesis": name, "points": names}, words))


GRAPH = Measure("graph", "graph dimension", _search)
