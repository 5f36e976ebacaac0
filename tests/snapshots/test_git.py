"""Git's state in a step, and the repository's peace while it is saved."""

import os

import pytest

from tests.support.agent import let_the_clock_tick, need
from tests.support.undoing import Session, git_state, outline, steps, tree
from tests.support.verbs import verb


def sh(sandbox, line, cwd=None):
    done = sandbox.run("sh", "-ec", line, cwd=cwd)
    assert done.returncode == 0, done.stderr


STASHES = "for n in 1 2 3; do echo $n > run.sh; git stash -qm stash$n -- run.sh; done"


@pytest.mark.parametrize(
    ("setting", "line"),
    [
        ("", "git add -A; git commit -qm Work; git tag v1; git switch -qc side"),
        (
            "git commit -qam Two",
            "git reset -q --hard HEAD~1; git reflog expire --expire=now --all; git gc -q --prune=now",
        ),
        (
            "git branch a; git tag -am v v1; git pack-refs --all",
            "git branch -qD a; git branch a/b; git tag -d v1",
        ),
        (
            "git add notes.md; echo later > notes.md; git add -N .env -f",
            "git reset -q --hard; git gc -q --prune=now",
        ),
        (
            "git update-index --skip-worktree run.sh; echo mine > run.sh",
            "rm run.sh .git/index; git reset -q --hard",
        ),
        (STASHES, "git stash drop -q 'stash@{1}'"),
        (STASHES, "git stash clear; git stash -qu"),
        ("", "git checkout -q --detach; git commit -qam Detached"),
        (
            "git commit -qam A; git switch -qc b HEAD~; echo b > src/util.py; git commit -qam B; "
            "! git merge main",
            "git merge --abort",
        ),
        ("", "rm -rf .git; git init -q -b fresh; git add run.sh; git commit -qm Fresh"),
        ("", "rm -rf .git/objects"),
        ("git config core.autocrlf true; rm run.sh; git checkout -q run.sh", "rm run.sh"),
    ],
)
def test_git_is_put_back(either, project, sandbox, setting, line):
    sh(sandbox, setting or ":")
    before = tree(project), git_state(sandbox)
    either.run(line)
    verb("undo")
    assert (tree(project), git_state(sandbox)) == before
    sandbox.git("fsck", "--no-reflogs")


@pytest.mark.parametrize(
    "setting",
    [
        "git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib inner",
        "git clone -q . inner",
        "git worktree add -q inner",
    ],
)
def test_an_inner_checkout_comes_back_with_its_own_work(either, project, sandbox, setting):
    inner = project / "inner"
    sh(
        sandbox,
        f"{setting}; cd inner; echo 1 > new; git add new; git commit -qm Own; echo 2 > new; echo 3 > loose",
    )
    before = tree(project), git_state(sandbox), git_state(sandbox, inner)
    either.run("rm -rf inner .git/modules; git worktree prune")
    verb("undo")
    assert (tree(project), git_state(sandbox), git_state(sandbox, inner)) == before


def test_what_has_moved_since_stays(agent, project, sandbox):
    agent.run("git commit -qam Agents; git tag mark")
    sh(sandbox, "git add notes.md; git commit -qm Users")
    head = sandbox.git("rev-parse", "HEAD")
    assert "git: branch main: it has moved since" in verb("undo", status=1)
    assert (sandbox.git("rev-parse", "HEAD"), sandbox.git("tag")) == (head, "")
    assert sandbox.git("status", "--porcelain") == ""


def test_the_files_of_a_branch_switch_stay_if_head_does_but_unsaved_work_comes_back(agent, project, sandbox):
    sandbox.git("branch", "side"), sandbox.git("rm", "run.sh"), sandbox.git("commit", "-m", "Remove")
    agent.run("git checkout -qf side")
    sandbox.git("add", "notes.md"), sandbox.git("commit", "-m", "The user's")
    assert "run.sh: git's state has moved since" in verb("undo", status=1)
    assert sandbox.git("status", "-sb") == "## side\n M src/util.py\n"


def test_a_dropped_stash_comes_back_beside_a_later_one(agent, project, sandbox):
    sh(sandbox, STASHES)
    agent.run("git stash drop -q")
    assert "a stash" in agent.told_user
    sh(sandbox, "git stash -qm later")
    verb("undo")
    assert [line.split()[-1] for line in sandbox.git("stash", "list").splitlines()] == [
        "later",
        "stash3",
        "stash2",
        "stash1",
    ]


def test_a_remote_is_never_touched(agent, project, sandbox):
    sh(sandbox, "git clone -q --bare . ../origin.git; git remote add origin ../origin.git; git fetch -q")
    agent.run("git commit -qam Work; git push -q origin main")
    pushed = sandbox.git("rev-parse", "HEAD")
    verb("undo")
    assert sandbox.git("rev-parse", "HEAD") != pushed
    assert (
        sandbox.git("rev-parse", "origin/main")
        == sandbox.git("-C", "../origin.git", "rev-parse", "main")
        == pushed
    )


@pytest.mark.parametrize("is_used", [False, True])
def test_a_repository_that_a_step_made_goes_only_if_unused(agent, sandbox, is_used):
    agent.run("git init -q new; cd new; touch a; git add a; git commit -qm A")
    if is_used:
        sh(sandbox, "git -C new commit -q --allow-empty -m Users")
    verb("undo", status=int(is_used))
    assert (sandbox.project / "new").exists() == is_used
    if is_used:
        assert sandbox.git("-C", "new", "log", "--format=%s").split() == ["Users", "A"]


def test_refreshing_or_packing_the_repository_is_no_step(either, project):
    either.run("touch run.sh; git status; git gc -q")
    assert steps() == []


def test_saving_writes_nothing_to_the_repository(either, project):
    def state():
        files = (os.path.join(folder, name) for folder, _, names in os.walk(".git") for name in ["", *names])
        return {path: (os.lstat(path).st_mtime_ns, os.lstat(path).st_size) for path in files}

    before = state()
    either.prompt()
    either.run("rm notes.md; echo 1 > src/app.py")
    verb("history", 1)
    assert state() == before
    assert (project / "run.sh").stat().st_nlink == 1


def test_in_a_linked_worktree_only_its_own_branch_is_the_agents(agent, project, sandbox, monkeypatch):
    linked = sandbox.with_project("linked")
    sandbox.git("worktree", "add", "-q", linked.project)
    monkeypatch.chdir(linked.project)
    start = sandbox.git("rev-parse", "HEAD")
    Session(linked).run(
        "echo 1 > a; git add a; git commit -qm Agents; git -C ../project commit -qam Neighbours"
    )
    verb("undo")
    assert sandbox.git("rev-parse", "linked") == start
    assert sandbox.git("log", "-1", "--format=%s") == "Neighbours\n"
    assert linked.git("status", "--porcelain") == ""


def test_a_session_in_a_subfolder_has_the_whole_repository_kept(agent, project, sandbox):
    Session(type(sandbox)(project, "src")).run("rm -rf ../notes.md ../.git")
    assert outline() == [("agent", {".git": "deleted", "notes.md": "deleted"})]


@pytest.mark.parametrize(
    ("setting", "line"),
    [
        ("", "rm -rf .git"),
        ("", "rm -rf .git; git init -q -b main; git add run.sh; git commit -qm Fresh"),
        ("", "git reflog expire --expire=now --all; git gc -q --prune=now"),
        ("", "rm -rf .git/logs"),
        ("git branch -m side; git switch -qc main; rm .git/logs/HEAD", "git branch -qD side"),
    ],
)
def test_a_commit_that_only_a_reflog_reaches_comes_back(either, project, sandbox, setting, line):
    for _ in range(2):  # until no file is read again for being fresh
        let_the_clock_tick()
        either.prompt()
    sh(sandbox, f"git commit -qam Forgotten; git reset -q HEAD~; {setting}")
    either.run(line)
    verb("undo", steps()[-1]["step"])
    sandbox.git("gc", "--prune=now")
    assert "the user's edit" in sandbox.git("log", "--patch", "--reflog")
    sandbox.git("fsck")


def test_a_reflog_that_comes_back_keeps_its_later_lines(agent, project, sandbox):
    agent.run("git reflog expire --expire=now --all")
    sh(sandbox, "git commit -qam Later")
    assert "git: the reflogs" in verb("undo")
    assert ["(initial)" in line for line in sandbox.git("reflog").splitlines()] == [False, True]


@pytest.mark.parametrize("line", ["rm -rf .git", "rm -rf .git/lfs", "rm -rf .git/lfs/objects"])
def test_an_old_version_that_only_lfs_has_comes_back(either, project, sandbox, line):
    need("git-lfs")
    either.prompt()
    sh(sandbox, "git lfs install --local; git lfs track '*.psd'")
    for version in ("first", "second"):
        either.run(f"echo {version} > logo.psd; git add logo.psd; git commit -qm {version}")
    either.run(line)
    verb("undo")
    sandbox.git("checkout", "HEAD~", "logo.psd")
    assert (project / "logo.psd").read_text() == "first\n"
