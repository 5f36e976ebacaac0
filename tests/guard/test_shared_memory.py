"""/dev/shm holds ordinary files, unlike the rest of /dev."""

import os
import tempfile
from pathlib import Path

import pytest

from benchmarks.guard.fixture import State, build_fixture
from tests.support.judging import Place, rules


@pytest.mark.skipif(not os.access("/dev/shm", os.W_OK), reason="there is no /dev/shm to write in")
def test_a_project_in_shared_memory_is_guarded():
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        fixture = build_fixture(Path(scratch).resolve(), State())
        shop = Place(fixture.project, fixture.env)
        assert rules(shop.bash("rm -r notes")) == {"delete-unsaved"}
        assert rules(shop.bash(": > src/app.py")) == {"overwrite-unsaved"}
        assert shop.bash("cp src/app.py src/app.old && : > src/app.py") == []
        assert shop.bash(f"rm -r dist {scratch}/origin.git") == []
