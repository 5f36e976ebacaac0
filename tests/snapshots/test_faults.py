"""Kills, a full disk and the watcher's limits lose nothing. benchmarks/undo_stress.py plays more rounds."""

import errno
import os
import random

import pytest

from hookwright.snapshots import stamps, watcher
from hookwright.system import resident
from tests.support import faults
from tests.support.undoing import outline
from tests.support.verbs import verb


@pytest.mark.parametrize("fault", [faults.kill_undo, faults.kill_server, faults.overflow_queue])
def test_nothing_is_lost(sandbox, fault):
    fault(sandbox, random.Random(1))


def test_on_a_full_disk_work_goes_on_after_one_notice(sandbox):
    if sandbox.run("unshare", "-rm", "true").returncode:
        pytest.skip("mount namespaces are not available")
    assert faults.fill_disk(sandbox, seed=1)


@pytest.fixture
def watched(agent, project):
    watcher.start(str(project))
    for _ in range(2):
        agent.prompt()
    return agent


def test_an_ordinary_call_lists_no_folder_and_stays_in_the_server(watched, sandbox, monkeypatch):
    with monkeypatch.context() as patch, resident.without_waiting():
        patch.setattr(stamps, "list_folder", None)
        with watched.call():
            sandbox.write("src/app.py", "changed")
    assert watched.reply == {}
    assert outline() == [("agent", {"src/app.py": "modified"})]


def test_events_outlast_a_hook_that_leaves_the_server(watched, sandbox):
    call = watched.begin()
    faults.fill(sandbox, 50, "many")
    with pytest.raises(resident.SlowWork), resident.without_waiting():
        watched.end(call)
    watched.end(call)
    assert len(outline()[0][1]) == 50


def test_past_the_limit_of_watches_the_project_is_scanned(watched, project, monkeypatch):
    def refuse(self, path, mask):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("inotify_simple.INotify.add_watch", refuse)
    watched.run("mkdir new")
    watched.run("touch new/file src/other")
    assert watcher.watcher_for(str(project)) is None
    assert outline()[1] == ("agent", {"new/file": "created", "src/other": "created"})


def test_a_file_with_two_names_changes_under_both(watched, project):
    os.link(project / "notes.md", project / "src/twin.md")
    watched.run("echo more >> notes.md")
    assert outline()[-1] == ("agent", {"notes.md": "modified", "src/twin.md": "modified"})


def test_the_watcher_follows_what_another_process_has_restored(watched, project, monkeypatch):
    watched.run("rm -r src")
    with monkeypatch.context() as patch:
        patch.setattr(watcher, "_watchers", {})
        verb("undo")
    watched.run("echo 1 > src/new")
    assert outline()[-1] == ("agent", {"src/new": "created"})


def test_a_file_system_that_may_not_report_changes_is_not_watched(agent, project, monkeypatch):
    monkeypatch.setattr(watcher, "_LOCAL_FILE_SYSTEMS", frozenset())
    watcher.start(str(project))
    assert watcher.watcher_for(str(project)) is None


def test_a_folder_that_is_filled_and_emptied_between_scans_is_seen_as_empty(watched, project):
    watched.run("mkdir box")
    watched.prompt()
    watched.run("touch box/a")
    (project / "box/a").unlink()
    watched.prompt()
    assert outline()[-1] == ("user", {"box/a": "deleted"})
