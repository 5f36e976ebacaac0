import os
from unittest import mock

import pytest
from hypothesis import settings

from hookwright.runtime.server import control
from tests.support.sandbox import Sandbox

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=100)
settings.load_profile("seeded")


def environment(box):
    pytests_own = {name: value for name, value in os.environ.items() if name.startswith("PYTEST_")}
    return mock.patch.dict(os.environ, {**box.env, **pytests_own}, clear=True)


@pytest.fixture(autouse=True, scope="session")
def _away_from_the_real_home(tmp_path_factory):
    """No test can reach the developer's settings, transcripts or keys, even without `sandbox`."""
    with environment(Sandbox(tmp_path_factory.mktemp("session")).create()):
        yield


@pytest.fixture(autouse=True, scope="session")
def _time_for_checkpoints():
    """In this process a checkpoint has all the time it needs, however busy the machine is."""
    with mock.patch("hookwright.recipes.undo.recording.BUDGET", 60):
        yield


@pytest.fixture(autouse=True, scope="session")
def _no_server_is_left(tmp_path_factory):
    """Stops the servers that tests have left running, and fails with their folders."""
    yield
    left = []
    for folder in tmp_path_factory.getbasetemp().glob("*/run"):
        with mock.patch.dict(os.environ, XDG_RUNTIME_DIR=str(folder)):
            left += control.running()
            control.stop()
    assert not left


@pytest.fixture
def sandbox(tmp_path, monkeypatch):
    """A scratch home and project, which this process moves into as well."""
    box = Sandbox(tmp_path.resolve()).create()
    monkeypatch.chdir(box.project)
    with environment(box):
        yield box


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report
