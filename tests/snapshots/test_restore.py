"""What an undo brings back, and what it leaves alone."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support.undoing import git_state, outline, steps, tree
from tests.support.verbs import verb


@pytest.mark.parametrize(
    "line",
    [
        "rm -r src notes.md .env output run.sh",
        "git reset -q --hard; git clean -qfdx",
        "chmod 600 run.sh; chmod 700 src; chmod +x notes.md",
        "rm notes.md; ln -s /nowhere notes.md; rm -r src; ln -s output src",
        "rm notes.md; mkdir notes.md; touch notes.md/inner; rm -r src; echo 1 > src",
        "mv src lib; mv notes.md 'new\nline'; mkdir -p empty/inside; touch $(printf 'caf\\351')",
        "echo 1 > src/new; chmod 555 src",
        "head -c 3000000 /dev/zero > notes.md",
        "touch output/CACHEDIR.TAG; rm output/results.csv",
    ],
)
def test_all_comes_back_as_it_was_and_the_undo_can_be_undone(either, project, sandbox, line):
    before = tree(project), git_state(sandbox)
    either.run(line)
    after = tree(project), git_state(sandbox)
    assert "This is step 2" in verb("undo")
    assert (tree(project), git_state(sandbox)) == before
    verb("undo", 2)
    assert (tree(project), git_state(sandbox)) == after
    assert [step["undone"] for step in steps()] == [False, True, False]


def test_a_later_edit_is_merged_where_that_is_clean(agent, project):
    agent.run("sed -i 's/line 2$/agent/' src/app.py")
    app = project / "src/app.py"
    app.write_text(app.read_text().replace("line 17", "user"))
    app.chmod(0o600)
    assert "merged    src/app.py" in verb("undo")
    assert app.read_text().split("\n")[2::15] == ["line 2", "user"]
    assert app.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("line", ["echo agent > notes.md", "rm notes.md", "echo agent > new.md"])
def test_a_later_edit_that_clashes_is_named_and_gives_way_only_to_force(agent, project, sandbox, line):
    before, name = tree(project), line.split()[-1]
    agent.run(f"{line}; rm .env")
    sandbox.write(name, "user")
    assert f"{name}: it was edited since" in verb("undo", status=1)
    assert (project / name).read_text() == "user"
    assert (project / ".env").exists()
    verb("undo", "--force")
    assert tree(project) == before
    verb("undo", steps()[-1]["step"])
    assert (project / name).read_text() == "user"


def test_what_no_step_made_is_never_deleted(agent, sandbox):
    agent.run("mkdir -p made/node_modules; touch made/a made/node_modules/b")
    sandbox.write("made/users", "1")
    assert "it holds other files" in verb("undo", "--force")
    assert set(tree(sandbox.project)) == {"made", "made/users", "made/node_modules", "made/node_modules/b"}


def test_nothing_is_written_through_a_link(agent, project, sandbox):
    agent.run("rm output/results.csv notes.md")
    outside = sandbox.base / "outside"
    outside.mkdir()
    (outside / "file").write_text("theirs")
    (project / "output").rmdir()
    (project / "output").symlink_to(outside)
    (project / "notes.md").symlink_to(outside / "file")
    assert "is now a link" in verb("undo", "--force", status=1)
    assert tree(outside) == {"file": ("-rw-r--r--", b"theirs")}
    assert (project / "notes.md").read_text() == "untracked\n"


def test_path_and_dry_run_narrow_an_undo(agent, project, monkeypatch):
    before = tree(project)
    agent.run("rm -r src/* .env")
    agent.run("touch other")
    wiped = tree(project)
    assert "restored  .env" in verb("undo", 1, "--dry-run")
    assert tree(project) == wiped
    monkeypatch.chdir(project / "src")
    verb("undo", "--path", "util.py", "--path", "../.env")
    assert before.keys() - tree(project).keys() == {"src/app.py"}
    verb("undo"), verb("undo")
    assert tree(project) == before


def test_turn_and_since_take_back_several_steps(agent, sandbox):
    for turn in "ab":
        agent.prompt()
        agent.run(f"echo 1 > {turn}1")
        sandbox.write(f"user-{turn}")
        agent.run(f"echo 2 > {turn}2; echo 2 >> {turn}1")
    verb("undo", "--turn")
    assert set(tree(sandbox.project)) == {"a1", "a2", "user-a", "user-b"}
    verb("undo", "--since", 3)
    assert (sandbox.project / "a1").read_text() == "1\n"
    assert set(tree(sandbox.project)) == {"a1", "user-a", "user-b"}


def test_an_undo_that_the_agent_runs_is_not_the_agents_step(agent, sandbox):
    agent.run("touch a")
    with agent.call("hookwright undo"):
        verb("undo")
    assert outline() == [("agent", {"a": "created"}), ("undo", {"a": "deleted"})]


def test_a_deleted_project_comes_back_with_its_commits(either, project, sandbox, monkeypatch):
    sandbox.git("clone", "-q", "--bare", ".", "../origin.git")
    sandbox.git("remote", "add", "origin", sandbox.base / "origin.git")
    sandbox.run(
        "sh", "-ec", "git fetch -q; git branch -qu origin/main; git gc -q; git stash -q; git tag -am v v1"
    )
    either.run("echo 1 > feature; git add feature; git commit -qm Unpushed; git branch side")
    before = tree(project), git_state(sandbox)
    monkeypatch.chdir(sandbox.base)
    with either.call():
        shutil.rmtree(project)
    assert "the branch main" in either.told_user
    project.mkdir()
    monkeypatch.chdir(project)
    verb("undo")
    assert (tree(project), git_state(sandbox)) == before
    sandbox.git("fsck", "--full")


@pytest.mark.parametrize(
    "names", [{"command": "./tidy ../papers"}, {"cwd": "papers"}, {"tool": "mcp__fs__tidy"}]
)
def test_a_folder_outside_is_kept_when_a_call_names_it_or_works_in_it(agent, sandbox, names):
    papers = sandbox.base / "papers"
    papers.mkdir()
    (papers / "thesis.md").write_text("years of work")
    before = tree(papers)
    if "cwd" in names:
        names = {"cwd": papers}
    with agent.call(**names, **({"where": {"paths": [str(papers)]}} if "tool" in names else {})):
        shutil.rmtree(papers)
    assert "thesis.md" in agent.told_user
    verb("undo")
    assert tree(papers) == before


def test_a_file_outside_is_kept_and_its_later_edit_survives(agent, sandbox):
    profile = sandbox.home / "profile"
    profile.write_text("1\n2\n3\n4\n")
    with agent.call("echo agent >> ~/profile"):
        profile.write_text("1\n2\n3\n4\nagent\n")
    profile.write_text("user\n2\n3\n4\nagent\n")
    verb("undo")
    assert profile.read_text() == "user\n2\n3\n4\n"


def test_a_folder_outside_that_is_over_the_limit_is_not_kept(agent, sandbox, monkeypatch):
    monkeypatch.setattr("hookwright.snapshots.scope.OUTSIDE_FILES", 2)
    files = [sandbox.write(f"../papers/{name}", name) for name in "abc"]
    with agent.call("./tidy ../papers"):
        files[0].unlink()
    assert steps() == []


def rows(connection):
    return [value for (value,) in connection.execute("SELECT value FROM t")]


@pytest.fixture
def database(sandbox):
    """A program has it open, and its rows are only in the write-ahead log."""
    with closing(sqlite3.connect(sandbox.project / "app.db", isolation_level=None)) as connection:
        connection.executescript(
            "PRAGMA journal_mode = WAL; CREATE TABLE t (value); INSERT INTO t VALUES (1), (2)"
        )
        yield connection


def test_a_deleted_database_comes_back_with_what_was_in_its_log(either, sandbox, database):
    either.run("rm app.db*")
    assert outline() == [("agent", {"app.db": "deleted"})]
    verb("undo")
    assert os.listdir(sandbox.project) == ["app.db"]
    with closing(sqlite3.connect(sandbox.project / "app.db")) as restored:
        assert rows(restored) == [1, 2]


def test_a_database_in_use_gets_its_rows_back_under_the_open_connection(either, sandbox, database):
    with either.call():
        database.execute("DELETE FROM t")
    assert outline() == [("agent", {"app.db": "modified"})]
    verb("undo")
    assert rows(database) == [1, 2]
    assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    verb("undo", 2)
    assert rows(database) == []


def test_a_file_that_is_only_named_like_a_side_file_is_kept(agent, sandbox):
    sandbox.write("my", "x" * 600), sandbox.write("my-journal", "dear diary")
    agent.run("rm my-journal")
    verb("undo")
    assert (sandbox.project / "my-journal").read_text() == "dear diary"
