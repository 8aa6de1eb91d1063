import json
import math
import os
from dataclasses import dataclass

import pytest
from hypothesis import settings

from oigsat import cli
from oigsat.support.jit import Kernel

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def error(self):
        """The one line of a refusal."""
        errors = [line for line in self.err.splitlines() if line.startswith("oigsat: error: ")]
        assert (self.status, self.out, len(errors)) == (2, "", 1), self
        assert "a bug in oigsat" not in errors[0]
        return errors[0]


@pytest.fixture
def command(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        capsys.readouterr()
        status = cli.run([str(argument) for argument in arguments])
        outcome = Outcome(status, *capsys.readouterr())
        assert "a bug in oigsat" not in outcome.err
        return outcome

    return run


@pytest.fixture(params=["interpreted", "compiled"])
def kernel_mode(request, monkeypatch):
    """Run the test once with every kernel interpreted, and once with every kernel compiled."""
    allowance = math.inf if request.param == "interpreted" else 0
    monkeypatch.setattr(Kernel, "interpreter_allowance", allowance)
    monkeypatch.setattr(Kernel, "patience", 0)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"in CI a skip is a failure: {report.longrepr}"
    return report


@pytest.fixture
def drat_only(monkeypatch):
    """Leave no time for a refutation from the definitions, so that certificates keep their DRAT."""
    monkeypatch.setattr("oigsat.questions.synthesis.refutation._TIMES_THE_SEARCH", 0)
    monkeypatch.setattr("oigsat.questions.synthesis.refutation._LEAST_SECONDS", 0)
