import os

import pytest

from hookwright.system import cores


@pytest.mark.parametrize(
    ("count", "load", "is_idle"),
    [
        (2, "5.10 2.87 2.53 1/312 4711\n", True),
        (2, "0.00 0.00 0.00 2/312 4711\n", False),
        (16, "9.00 9.00 9.00 20/900 4711\n", False),
        (1, "0.00 0.00 0.00 1/312 4711\n", False),
        (2, "0.00 0.00 0.00 0/0 0\n", False),  # a sandbox that does not count
        (2, None, False),
        (4, None, True),
        (None, None, False),
    ],
)
def test_a_core_is_idle_if_fewer_threads_run_at_this_moment(tmp_path, monkeypatch, count, load, is_idle):
    monkeypatch.setattr(os, "cpu_count", lambda: count)
    monkeypatch.setattr(cores, "_LOAD_FILE", str(tmp_path / "loadavg"))
    if load:
        (tmp_path / "loadavg").write_text(load)
    assert cores.has_idle_core() == is_idle
