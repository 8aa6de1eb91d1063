"""The check of a large certificate on several cores."""

import json
import sys
from copy import deepcopy

import psutil
import pytest

import oigsat
from oigsat import checker
from oigsat.checks.trees import TURN
from oigsat.engine import shared_check
from oigsat.support.deadline import NEVER, Deadline, OutOfTime


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    path = tmp_path_factory.mktemp("shares") / "c.json"
    oigsat.hall("random:19,2,12,1", 3, fractional=True, exhaustive=True, certificate=path)
    stored = json.loads(path.read_text())
    assert len(stored["trees"][0]["nodes"]) > 3 * TURN
    return stored


@pytest.fixture
def checked_here(monkeypatch):
    """The shares that this process has checked itself."""
    shares, check = [], checker.check

    def noted(*given, share):
        shares.append(share)
        return check(*given, share=share)

    monkeypatch.setattr(shared_check, "_BYTES_PER_SHARE", 1)
    monkeypatch.setattr(checker, "check", noted)
    return shares


def check(certificate, deadline=NEVER):
    text = [json.dumps(certificate).encode()]
    shared_check.check_in_shares(certificate, text, 3, None, deadline)


def test_other_processes_take_the_other_shares(certificate, checked_here):
    check(certificate)
    assert checked_here == [(0, 3)]


def test_a_share_alone_proves_nothing(certificate):
    assert checker.check(certificate)
    assert checker.check(certificate, share=(0, 2)) == []


@pytest.mark.parametrize("can_start", [True, False])
@pytest.mark.parametrize("share", range(3))
def test_a_false_leaf_is_found_in_every_share(
    share, can_start, certificate, checked_here, monkeypatch
):
    if not can_start:
        monkeypatch.setattr(sys, "executable", "no-such-python")
    nodes = (forged := deepcopy(certificate))["trees"][0]["nodes"]
    place = next(at for at in range(share * TURN, len(nodes)) if type(nodes[at]) is dict)
    nodes[place] = {"type": "largest loss"}
    with pytest.raises(checker.Invalid, match=f"node {place + 1} "):
        check(forged)


def test_the_limit_is_on_all_shares_together(certificate, monkeypatch):
    spent = []
    checker.check(certificate, watch=spent.append)
    monkeypatch.setattr(shared_check, "_BYTES_PER_SHARE", 1)
    with oigsat.limits(max_certificate_size=spent[-1] - 1), pytest.raises(oigsat.LimitError):
        check(certificate)


def test_no_process_outlives_the_deadline(certificate, checked_here):
    before = set(psutil.Process().children())
    with pytest.raises(OutOfTime):
        check(certificate, Deadline().sooner(0))
    assert set(psutil.Process().children()) <= before
