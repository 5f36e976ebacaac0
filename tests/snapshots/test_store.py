"""What the store keeps, its limits, and what happens when it cannot be used."""

import json
import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from hookwright.recipes.undo import recording
from hookwright.recipes.undo.options import bytes_in
from hookwright.snapshots import backlog, retention
from hookwright.snapshots.queries import Record
from hookwright.snapshots.scope import saved_scope
from hookwright.snapshots.store import Store
from hookwright.system import database
from hookwright.system.locks import locked
from tests.support.launching import wait_until
from tests.support.sandbox import Sandbox
from tests.support.undoing import Session, outline, steps, tree
from tests.support.verbs import verb


def configure(sandbox, **options):
    lines = (f"{key} = {json.dumps(value)}\n" for key, value in options.items())
    (sandbox.home / ".claude/hookwright.toml").write_text("".join(["[undo]\n", *lines]))


@pytest.fixture
def store(sandbox):
    return Store(str(sandbox.project))


@pytest.fixture
def at_once(monkeypatch):
    """The work of the background process is left to the test, which calls `work_off` itself."""
    monkeypatch.setattr(backlog, "start", lambda store: None)


def trim(store):
    with store.locked(1):
        retention.trim(store, saved_scope(store).limits)


@pytest.mark.parametrize(
    ("path", "mark", "is_kept"),
    [
        ("node_modules/a/index.js", None, False),
        ("target/debug/app", "target/CACHEDIR.TAG", False),
        ("env/lib/site.py", "env/pyvenv.cfg", False),
        ("backend/app.py", "backend/pyvenv.cfg", True),
        ("output/results.csv", None, True),
        ("build/notes.md", None, True),
        (".cache/model", None, True),
    ],
)
def test_only_sure_output_is_left_out(agent, sandbox, path, mark, is_kept):
    file = sandbox.write(path, "content")
    sandbox.write(mark or "other")
    with agent.call():
        file.unlink()
    assert outline() == [("agent", {path: "deleted"})] * is_kept


def test_a_folder_that_loses_its_mark_is_not_taken_for_new(either, sandbox):
    sandbox.write("target/CACHEDIR.TAG"), sandbox.write("target/data", "1")
    either.run("rm target/CACHEDIR.TAG")
    either.prompt()
    assert steps() == []


def test_history_names_what_is_skipped_or_too_large(agent, sandbox):
    configure(sandbox, max_file="1 kB", skip=["raw/", "*.iso"])
    for name in ("raw/a", "disk.iso", "small"):
        sandbox.write(name, "1")
    sandbox.write("big", "x" * 2000)
    agent.prompt()
    listing = verb("history")
    assert "Not kept (larger than max_file): big" in listing
    assert "Not kept (under skip): disk.iso, raw" in listing
    agent.run("rm big small")
    assert "There is no copy of big" in agent.told_user
    assert "big: there is no copy, because it is larger than max_file" in verb("undo", status=1)
    assert (sandbox.project / "small").exists()


def test_an_undo_saves_even_a_file_over_the_limit_before_replacing_it(agent, sandbox):
    configure(sandbox, max_file=1000)
    file = sandbox.write("file", "small")
    agent.run("head -c 5000 /dev/zero > file")
    verb("undo")
    assert file.read_text() == "small"
    verb("undo", 2)
    assert file.read_bytes() == bytes(5000)


def test_changing_the_options_is_no_step(either, sandbox):
    sandbox.write("raw/a", "1"), sandbox.write("b.iso", "2")
    for skip in (["raw/", "*.iso"], [], ["raw/"], []):
        configure(sandbox, skip=skip)
        either.run("true")
    either.run("rm raw/a b.iso")
    verb("undo")
    assert len(steps()) == 2
    assert set(tree(sandbox.project)) == {"raw", "raw/a", "b.iso"}


@pytest.mark.parametrize(
    ("size", "expected"),
    [("5 GB", 5 * 10**9), ("1.5mib", 3 * 2**19), (" 10k ", 10_000), (4096, 4096), ("big", None), (-1, None)],
)
def test_sizes(size, expected):
    assert bytes_in(size) == expected


def test_a_committed_file_needs_no_copy(agent, sandbox, store):
    for number in range(30):
        sandbox.write(f"file{number}", os.urandom(50_000).hex())
    sandbox.commit_all()
    before = tree(sandbox.project)
    agent.run("rm -rf file* .git")
    with store.reading():
        assert store.get("size") < 50_000
    verb("undo")
    assert tree(sandbox.project) == before


def test_across_disks_gits_objects_are_copied(agent, project, sandbox, monkeypatch):
    def refuse(source, target):
        raise OSError(18, "Invalid cross-device link")

    monkeypatch.setattr(os, "link", refuse)
    agent.run("rm -rf .git src")
    verb("undo")
    assert sandbox.git("status", "--porcelain") == " M src/util.py\n?? notes.md\n"


@pytest.mark.parametrize("trimmed_from", ["project", "other"])
@pytest.mark.parametrize(
    ("line", "is_freed"), [("rm .git/lfs/objects/ab/cd/*", True), ("rm -rf .git", False)]
)
def test_past_max_size_only_lfs_objects_that_were_pruned_go(
    agent, project, sandbox, store, at_once, line, is_freed, trimmed_from
):
    configure(sandbox, max_size="2 MB")
    sandbox.write(".git/lfs/objects/ab/cd/abcd", "x" * 3_000_000)
    agent.run(line)
    assert retention.size_of(store) > 3_000_000
    other = sandbox.with_project("other")
    Session(other).run("touch a")
    trim(store if trimmed_from == "project" else Store(str(other.project)))
    assert (retention.size_of(store) < 2_000_000) == is_freed


def test_a_save_that_an_undo_took_along_outlasts_other_copies(agent, sandbox, store, at_once):
    configure(sandbox, max_size="6 MB")
    file, saved = sandbox.write("design.psd", "old"), os.urandom(1_500_000)
    with agent.call():
        file.write_bytes(saved)
    assert "`hookwright undo 2` takes it back, or with `--path FILE`" in verb("undo")
    for _ in range(3):
        agent.run("head -c 1200000 /dev/urandom > model")
    trim(store)
    verb("undo", 2, "--path", file)
    assert file.read_bytes() == saved


def test_the_store_is_private_versioned_and_out_of_the_agents_reach(agent, project, store):
    agent.prompt()
    assert Path(store.folder).stat().st_mode & 0o077 == Path(store.file).stat().st_mode & 0o077 == 0
    with store.reading():
        assert store.value("PRAGMA user_version") == 1
    for call, decision in [
        ({"tool": "Read", "file_path": store.file}, "deny"),
        ({"command": f"strings {store.file}"}, "deny"),
        ({"command": f"grep -ra TOKEN {os.path.dirname(store.folder)}"}, "deny"),
        ({"command": f"sqlite3 {store.file} .dump"}, "deny"),
        ({"command": "hookwright history --forget"}, "ask"),
        ({"command": "python -m hookwright history --forget"}, "ask"),
        ({"command": "hookwright history 3"}, None),
    ]:
        agent.begin(**call)
        assert agent.decision == decision, call
    agent.begin(f"rm -r {store.folder}")
    assert agent.decision


def test_a_large_file_that_keeps_changing_pushes_out_no_other_step(agent, sandbox, store, at_once):
    configure(sandbox, max_size="8 MB")
    sandbox.write("notes", "the user's")
    agent.run("echo 1 > small")
    for _ in range(12):
        agent.run("head -c 1100000 /dev/urandom > big")
        backlog.work_off(store)
    assert retention.size_of(store) < 8e6
    assert len(steps()) == 13
    verb("undo")
    assert "gave way to newer ones" in verb("undo", 3, "--force", status=1)
    verb("undo", 1)
    assert not (sandbox.project / "small").exists()


def test_steps_that_lost_work_are_dropped_last(agent, sandbox, store, at_once):
    sandbox.write("notes", "the user's")
    agent.run("rm notes")
    for _ in range(12):
        agent.run("head -c 200000 /dev/urandom > data")
    configure(sandbox, max_size="2 MB")
    agent.prompt()
    trim(store)
    numbers = [step["step"] for step in steps()]
    assert (numbers[0], numbers[-1]) == (1, 13)
    assert 2 not in numbers
    assert retention.size_of(store) < 2e6
    verb("undo", 1)
    assert (sandbox.project / "notes").read_text() == "the user's"


def test_old_steps_and_idle_projects_expire_but_the_present_stays_kept(
    agent, project, sandbox, store, monkeypatch
):
    other = sandbox.with_project("other")
    Session(other).run("touch a")
    for number in range(30):
        sandbox.write(f"file{number}", str(number))
    sandbox.git("add", "file*"), sandbox.git("commit", "-qm", "Soon dropped")
    agent.run("git reset -q HEAD~1; git reflog expire --expire=now --all; git gc -q --prune=now")
    later = time.time() + 15 * 24 * 3600
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: later)
        trim(store)
    assert steps() == []
    assert not Store(str(other.project)).exists
    before = tree(project)
    agent.run("rm -r file* src .env")
    verb("undo")
    assert tree(project) == before


def test_forget_deletes_this_projects_copies_only(agent, sandbox, store):
    other = sandbox.with_project("other")
    Session(other).run("touch a")
    agent.run("touch a")
    assert "Deleted" in verb("history", "--forget")
    assert (os.path.exists(store.folder), Store(str(other.project)).exists) == (False, True)
    agent.run("touch b")
    assert outline() == [("agent", {"b": "created"})]


def test_a_damaged_store_is_set_aside_after_one_notice(either, sandbox, store):
    either.run("echo 1 > a")
    with store.reading():
        store.shrink()
    database.close()
    Path(store.file).write_bytes(b"junk" * 2000)
    assert "is damaged" in verb("history", status=1)
    either.begin()
    assert "the store was damaged" in either.told_user
    assert either.decision is None
    either.run("rm a")
    verb("undo")
    assert (sandbox.project / "a").exists()


def test_a_damaged_copy_is_never_restored(agent, sandbox, store):
    sandbox.write("big", "x" * 2_000_000)
    agent.run("echo new > big")
    next(Path(store.folder, "large").iterdir()).write_text("junk")
    assert "missing or damaged" in verb("undo", status=1)
    assert (sandbox.project / "big").read_text() == "new\n"


def test_a_store_of_a_later_release_is_left_alone(agent, store):
    agent.run("touch a")
    database.close()
    with closing(sqlite3.connect(store.file)) as connection:
        connection.execute("PRAGMA user_version = 2")
    agent.begin()
    assert "newer than this hookwright" in agent.told_user
    agent.begin()
    assert agent.reply == {}
    assert "upgrade it" in verb("undo", status=1)


def test_a_call_does_not_wait_long_for_a_store_in_use(agent, store, monkeypatch):
    agent.prompt()
    monkeypatch.setattr(recording, "BUDGET", 0.05)
    with locked(store.folder, 1):
        agent.begin()
    assert "another process is using the store" in agent.told_user


def test_what_a_first_scan_has_no_time_for_is_saved_in_the_background(
    either, project, sandbox, store, monkeypatch
):
    before, record = tree(project), Record(str(project), "one")
    with monkeypatch.context() as patch:
        patch.setattr(recording, "BUDGET", 0)
        os.makedirs(store.folder)
        with locked(backlog._lock_of(store), 1):
            either.prompt()
            assert "goes on in the background" in either.told_user
            assert not record.holds_copy(str(project / ".env"))
        either.prompt()
        assert either.reply == {}
    wait_until(lambda: record.holds_copy(str(project / "output/results.csv")))
    wait_until(lambda: not backlog.is_being_worked_off(store))
    either.run("rm -rf src output .env .git")
    verb("undo")
    assert tree(project) == before
    assert len(steps()) == 2


def test_what_a_scan_had_no_time_for_is_laid_to_nobody(agent, project, store, monkeypatch, at_once):
    agent.prompt()
    (project / "notes.md").write_text("the user's, seen late")
    with monkeypatch.context() as patch:
        patch.setattr(recording, "BUDGET", 0)
        call = agent.begin()
    agent.end(call)
    assert outline() == [("unknown", {"notes.md": "modified"})]


def test_with_the_home_folder_as_project_only_named_files_are_kept(agent, sandbox, monkeypatch):
    home = Sandbox(sandbox.base, "home")
    monkeypatch.chdir(home.project)
    named, _ = home.write("Documents/letter", "1"), home.write("Pictures/photo", "2")
    agent = Session(home)
    call = agent.begin("./tidy Documents/letter")
    assert "only the files that a call names are kept" in agent.told_user
    named.unlink()
    agent.end(call)
    assert not Record(str(home.project), "one").holds_copy(str(home.project / "Pictures/photo"))
    verb("undo")
    assert named.read_text() == "1"


def test_output_and_skipped_files_come_and_go_without_a_step(either, sandbox):
    configure(sandbox, skip=["*.trace", "raw/"])
    either.run(
        "mkdir node_modules __pycache__ raw; touch node_modules/a __pycache__/b raw/c; echo 1 > a.trace"
    )
    either.run("rm -r node_modules; echo 2 >> a.trace; chmod 700 raw")
    assert steps() == []
    either.run("rm -r raw")
    assert "raw: there is no copy" in verb("undo", status=1)


def test_a_folder_that_was_deleted_before_its_first_listing_is_named(agent, project, monkeypatch, at_once):
    monkeypatch.setattr(backlog, "is_being_worked_off", lambda store: True)
    agent.prompt()
    (project / "late").mkdir()
    with monkeypatch.context() as patch:
        patch.setattr("hookwright.snapshots.survey.Survey._has_time", lambda survey: not survey._new)
        agent.prompt()
    agent.run("rm -r late")
    assert "late: there is no copy, because it had not been saved yet" in verb("undo", status=1)


@pytest.mark.parametrize("is_idle", [False, True])
def test_max_size_holds_for_all_projects_together(agent, sandbox, store, at_once, is_idle):
    configure(sandbox, max_size="5 MB")
    other = sandbox.with_project("other")
    (other.project / "data").write_bytes(os.urandom(4_000_000))
    Session(other).prompt()
    theirs = Store(str(other.project))
    database.close()
    for path in (theirs.folder, *Path(theirs.folder).iterdir()) if is_idle else ():
        os.utime(path, (0, time.time() - 2 * 24 * 3600))
    agent.prompt()
    trim(store)
    (sandbox.project / "data").write_bytes(os.urandom(2_000_000))
    agent.prompt()
    assert retention.size_of(store) + retention.size_of(theirs) < 5e6
    assert Record(str(sandbox.project), "one").holds_copy(str(sandbox.project / "data")) == is_idle
    assert Record(str(other.project), "one").holds_copy(str(other.project / "data")) != is_idle


def test_a_folder_of_more_files_than_a_call_has_time_for_is_saved_in_batches(
    agent, sandbox, store, monkeypatch, at_once
):
    agent.prompt()
    files = [sandbox.write(f"file{number}", str(number)) for number in range(450)]
    with monkeypatch.context() as patch:
        patch.setattr("hookwright.snapshots.reading._BYTES_PER_SECOND", 1e-9)
        agent.prompt()
    record = Record(str(sandbox.project), "one")
    assert not any(record.holds_copy(str(file)) for file in files[::50])
    backlog.work_off(store)
    assert all(record.holds_copy(str(file)) for file in files[::50])
    assert "still being saved" not in verb("history")
