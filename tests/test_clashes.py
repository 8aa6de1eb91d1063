"""The formula of clashes, with no heuristic beside it, against brute force."""

import pytest
from brute_problem import least
from test_problem import error_of, solved, tiny
from test_synthesis import unaided

import oigsat
from oigsat.problem.clashes import ClashFormula
from oigsat.problem.kinds import KINDS
from oigsat.problem.scoring import Scoring
from oigsat.questions.synthesis import search
from oigsat.questions.synthesis.question import Questions
from oigsat.support.deadline import NEVER


@pytest.mark.parametrize("setting", ["agnostic", "marks", "agnostic marks"])
def test_shared_variables_change_no_value(setting, monkeypatch, tmp_path, drat_only):
    unaided(monkeypatch)
    monkeypatch.setattr(search.Search, "count", lambda *_: False)
    path, refuted = tmp_path / "c.json", set()
    for world, n in (tiny(setting, seed) for seed in range(9)):
        result = solved(world, n, "local", certificate=path)
        assert result.alpha == least(world, "local", n) == error_of(world, n, result.learner)
        assert oigsat.verify(path)
        if result.rows[0].lower_from == "sat":
            refuted.add(world.repeats)
    assert refuted == {False, True}


@pytest.mark.parametrize("source", ["random:6,2,9,1", "random:8,2,70,1"])
def test_there_is_a_variable_for_each_contested_version_space_at_each_point(source):
    hypotheses, kind = oigsat.load(source), KINDS["local"]
    cases = Questions(Scoring(hypotheses), False).about(kind, 4).cases
    rows, (points, labels) = hypotheses.columns.T, cases.trainings
    spaces = {
        (point, (rows[:, points[training]] == labels[training]).all(axis=1).tobytes())
        for point, training in zip(cases.slots.point, cases.slots.training, strict=True)
    }
    assert ClashFormula(kind.layout, [(cases, None)], NEVER).model.variable_count == len(spaces)
