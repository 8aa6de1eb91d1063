"""Predictions as users write them: the sample's labels, with ``?=LABEL`` at the hidden position."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from oigsat.errors import InputError
from oigsat.graphs.one_inclusion import Graph, hide
from oigsat.questions.sample.question import Prediction, SampleQuestion
from oigsat.support.notation import join_list, split_list

# Texts; or edges, which are labellings with None at the hidden position, each with its label.
Predictions = str | Iterable[str | tuple[Sequence[object], object]] | Mapping[Any, object]

_HIDDEN = "?="


def spell(edge: Iterable[object], label: object) -> str:
    """One prediction as text.

    >>> spell(("0", None, "a,b"), "1")
    '0,?=1,"a,b"'
    """
    return join_list(f"{_HIDDEN}{label}" if item is None else item for item in edge)


def spell_side_constraints(question: SampleQuestion) -> dict[str, tuple[str, ...]]:
    """The texts of ``require`` and ``forbid``."""

    def text(prediction: Prediction) -> str:
        labels, position = question.graph.labelling(prediction.vertex), prediction.position
        return spell(hide(labels, position), labels[position])

    return {
        "require": tuple(map(text, question.require)),
        "forbid": tuple(map(text, question.forbid)),
    }


def _prediction(graph: Graph, given: object) -> Prediction:
    match given:
        case str():
            labels: list[object] = []
            hidden = []
            for position, item in enumerate(split_list(given)):
                if item.startswith(_HIDDEN) and item not in graph.hypotheses.labels:
                    hidden.append(position)
                    item = item.removeprefix(_HIDDEN)
                labels.append(item)
        case ([*edge], label):
            hidden = [position for position, item in enumerate(edge) if item is None]
            labels = [label if item is None else item for item in edge]
        case _:
            raise InputError("a prediction is a text, or an edge and a label")
    if len(hidden) != 1:
        raise InputError("exactly one position must be hidden, as in 0,?=1,0")
    if len(labels) != len(graph.sample):
        raise InputError(f"it has {len(labels)} labels and the sample has {len(graph.sample)}")
    vertex = graph.find([graph.hypotheses.label_index(label) for label in labels])
    if vertex is None:
        raise InputError("no hypothesis labels the sample so; --agnostic allows every labelling")
    return Prediction(hidden[0], vertex)


def read_predictions(
    graph: Graph, given: Predictions | None, option: str
) -> tuple[Prediction, ...]:
    """The distinct predictions, sorted, so that their order does not reach the formula."""
    found = set()
    several = given.items() if isinstance(given, Mapping) else given
    for each in [several] if isinstance(several, str) else several or ():
        try:
            found.add(_prediction(graph, each))
        except InputError as error:
            raise InputError(f"{option} {each!r}: {error}") from None
    return tuple(sorted(found))
