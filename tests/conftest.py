import os
from unittest import mock

import pytest
from hypothesis import settings

from tests.support.sandbox import Sandbox

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _away_from_the_real_home(tmp_path_factory):
    """No test can reach the developer's settings, transcripts or keys, even without `sandbox`."""
    with mock.patch.dict(os.environ, Sandbox(tmp_path_factory.mktemp("session")).create().env, clear=True):
        yield


@pytest.fixture
def sandbox(tmp_path, monkeypatch):
    """A scratch home and project, which this process moves into as well."""
    box = Sandbox(tmp_path.resolve()).create()
    monkeypatch.chdir(box.project)
    with mock.patch.dict(os.environ, box.env, clear=True):
        yield box
