"""The user and the model hear of lost work at once, and of nothing else."""

import hashlib

import pytest

from tests.support.undoing import Session, steps
from tests.support.verbs import verb


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("rm notes.md", "notes.md"),
        ("rm -r output", "output/results.csv"),
        (": > notes.md", "notes.md"),
        ("git checkout -q src/util.py", "src/util.py"),
        ("git add src/util.py; git reset -q --hard", "src/util.py"),
        ("echo DEBUG=1 >> .env", "changed what is protected: .env"),
        ("rm -rf .git", "the branch main"),
        ("rm src/app.py run.sh", None),
        ("echo more >> notes.md", None),
        ("mv notes.md NOTES.md", None),
        ("sed -i s/2/3/ output/results.csv", None),
        ("sed -i 's/ /  /' src/util.py", None),
        ("printf 'committed the\\nuser(s)\\nedit' > src/util.py", None),
        ("git add notes.md; git commit -qam Save; git rm -q notes.md", None),
        ("git stash -qu", None),
        ("git stash -qu; git stash pop -q", None),
        ("git branch side; git branch -qd side", None),
        ("rm -r build debug.log", None),
    ],
)
def test_only_a_step_that_did_harm_is_told_of(agent, project, sandbox, line, named):
    sandbox.write("build/app.js", "built"), sandbox.write("debug.log", "old")
    agent.run(line)
    if named is None:
        assert agent.reply == {}
        return
    for told in (agent.told_user, agent.told_model):
        assert named in told
        assert "`hookwright undo 1`" in told
    agent.run("touch next")
    assert agent.reply == {}


@pytest.mark.parametrize(
    ("name", "kept_as", "is_told"),
    [
        ("gen/client.js", "ignored", False),
        ("public/assets/app-1f.js", "ignored", False),
        ("types.d.ts", "ignored", False),
        ("tmp/page.html", "untracked", False),
        ("reports/march.html", "ignored", True),
        ("gen/client.js", "untracked", True),
        ("src/cache/lru.py", "untracked", True),
        ("build/deploy.sh", "tracked", True),
        ("types.d.ts", "tracked", True),
    ],
)
def test_git_decides_whether_a_doubtful_name_is_output(agent, project, sandbox, name, kept_as, is_told):
    if kept_as == "tracked":
        sandbox.write(name, "committed\n"), sandbox.commit_all()
    sandbox.write(".git/info/exclude", name if kept_as == "ignored" else "")
    sandbox.write(name, "the user's\n")
    agent.run(f"rm {name}")
    assert (name in agent.told_user) == is_told


@pytest.mark.parametrize(
    "line",
    [
        "git checkout -q main; git checkout -qb other",
        "git checkout -q --detach main; git commit -q --allow-empty -m More",
        "git rebase -q --onto main side; git commit -q --allow-empty -m More",
    ],
)
def test_work_that_was_committed_since_is_not_lost_by_leaving_its_branch(agent, project, line):
    agent.run("git checkout -qb side; git add -A; git commit -qm Save")
    agent.run(line)
    assert not (project / "notes.md").exists()
    assert agent.reply == {}


@pytest.mark.parametrize(("merge", "is_told"), [("git merge -q --squash side", False), ("true", True)])
def test_a_deleted_branch_is_lost_unless_its_changes_were_merged(agent, project, sandbox, merge, is_told):
    line = "git checkout -qb side; git commit -qam One; git add -A; git commit -qm Two; git checkout -q main"
    sandbox.run("sh", "-ec", f"{line}; {merge}; git commit -q --allow-empty -m Squash")
    agent.run("git branch -qD side")
    assert ("the branch side" in agent.told_user) == is_told


@pytest.mark.parametrize("folder", ["../fix", ".claude/worktrees/fix"])
@pytest.mark.parametrize("is_committed", [True, False])
def test_a_removed_worktree_loses_only_what_was_not_committed(agent, project, sandbox, folder, is_committed):
    sandbox.write(".claude/settings.json", "{}\n"), sandbox.commit_all()
    with agent.call(f"./git-add-worktree {folder}"):
        sandbox.git("worktree", "add", "-q", folder)
    sandbox.write(f"{folder}/plan.md", "the user's\n")
    if is_committed:
        sandbox.commit_all(cwd=project / folder)
    with agent.call(f"./remove-worktree {folder}"):
        sandbox.git("worktree", "remove", "--force", folder)
    assert ("plan.md" in agent.told_user) != is_committed
    assert "settings.json" not in agent.told_user


@pytest.mark.parametrize(
    ("ending", "user_began"),
    [("git checkout -q --ours run.sh", False), ("git merge --abort", False), ("git reset -q --hard", True)],
)
def test_a_conflict_from_a_pull_is_work_only_once_the_user_edits_it(
    agent, project, sandbox, ending, user_began
):
    sandbox.commit_all()
    theirs = "git clone -q . ../other; (cd ../other; echo theirs >> run.sh; git commit -qam Theirs)"
    sandbox.run("sh", "-ec", f"{theirs}; echo ours >> run.sh; git commit -qam Ours")
    agent.run("! git pull -q --no-rebase ../other")
    if user_began:
        sandbox.write("run.sh", (project / "run.sh").read_text() + "half of a resolution\n")
    agent.run(ending)
    assert ("run.sh" in agent.told_user) == user_began


@pytest.mark.parametrize(("name", "decision"), [("page.html", None), ("upload.html", "ask")])
def test_beside_a_background_command_the_agent_owns_the_files_it_named(
    agent, project, sandbox, name, decision
):
    with agent.call("./serve", run_in_background=True):
        pass
    with agent.call("./fetch -o page.html"):
        sandbox.write("page.html", "fetched"), sandbox.write("upload.html", "the server's")
    agent.begin(f"rm {name}")
    assert agent.decision == decision


@pytest.mark.parametrize(
    ("line", "name", "decision"),
    [
        ("for n in 1 2; do ./fetch -o page$n.html; done", "page2.html", None),
        ('cd web; for n in $(seq 9); do ./fetch > "page$n.html"; done', "web/page2.html", None),
        ("while read n; do ./fetch --out=web/$n.html; done < notes.md", "web/page2.html", None),
        ('for f in *.md; do ./render "$f" -o "${f%.md}.html"; done', "notes.html", None),
        ('for f in *.md; do ./render "$f" -o "${f%.md}.html"; done', "web/upload.html", "ask"),
        ("for n in $(seq 9); do ./fetch -o page$n.html; done", "upload.html", "ask"),
        ('for n in $(./names); do ./fetch -o "$n"; done', "upload.html", "ask"),
        ("./fetch; ls *.html", "upload.html", "ask"),
    ],
)
def test_beside_a_background_command_the_agent_owns_the_files_that_its_loop_spells(
    agent, project, sandbox, line, name, decision
):
    sandbox.write("web/index.txt")
    with agent.call("./serve", run_in_background=True):
        pass
    with agent.call(line):
        sandbox.write(name, "new")
    agent.begin(f"rm {name}")
    assert agent.decision == decision


@pytest.mark.parametrize(("content", "is_told"), [("\0one", False), ("\0two", True)])
def test_a_file_that_lfs_has_is_not_lost(agent, project, sandbox, content, is_told):
    digest = hashlib.sha256(b"\0one").hexdigest()
    sandbox.write("logo.png", f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 4\n")
    sandbox.commit_all()
    sandbox.write("logo.png", content)
    agent.run("rm logo.png")
    assert ("logo.png" in agent.told_user) == is_told


@pytest.mark.parametrize(
    ("first", "then", "is_told"),
    [
        ("true", "git stash clear; echo 1 > made", True),
        ("true", "git stash pop -q", False),
        ("git stash apply -q", "git stash drop -q", False),
        ("git stash apply -q; echo 1 | tee -a notes.md src/util.py", "git stash drop -q", False),
        ("git stash apply -q; rm notes.md", "git stash drop -q", True),
    ],
)
def test_a_dropped_stash_is_lost_unless_it_was_applied(agent, project, sandbox, first, then, is_told):
    sandbox.git("stash", "-u")
    agent.run(first)
    agent.run(then)
    assert ("a stash" in agent.told_user) == is_told


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("./tidy --all", "`./tidy --all` destroyed"),
        ("./tidy q8Zr2LmX9vTb4NcW", "`./tidy ["),
        ("./tidy " + "--all " * 20, "A call to Bash destroyed"),
        ("./tidy\n./build", "A call to Bash destroyed"),
    ],
)
def test_the_notice_quotes_a_short_command_without_its_secrets(agent, project, command, named):
    with agent.call(command):
        (project / "notes.md").unlink()
    assert named in agent.told_user


@pytest.mark.parametrize(
    ("line", "decision"),
    [("cp src/app.py copy.py", None), ("cp src/util.py copy.py", "ask"), ("mv src/app.py copy.py", "ask")],
)
def test_the_agent_owns_its_copy_of_a_committed_file(agent, project, sandbox, line, decision):
    for number in range(100):  # Git is asked what it has only in a project of some size.
        sandbox.write(f"lib/{number}.py", f"{number}\n")
    agent.run(line)
    agent.begin("rm copy.py")
    assert agent.decision == decision


def test_the_agent_may_throw_its_own_work_away(agent, project):
    agent.run("echo 1 > probe; echo 2 >> src/app.py")
    agent.run("rm probe; git checkout -q src/app.py")
    assert agent.reply == {}


def test_the_users_work_counts_also_after_the_agent_has_edited_it(agent, project):
    agent.run("echo more >> src/util.py")
    agent.run("git checkout -q src/util.py")
    assert "src/util.py" in agent.told_user


def test_staged_work_counts(agent, project, sandbox):
    sandbox.git("add", "-A")
    agent.run("git reset -q --hard")
    assert "notes.md, src/util.py" in agent.told_user


def test_a_step_that_the_user_approved_is_silent_but_marked(agent, project):
    call = agent.begin("rm notes.md")
    assert agent.decision == "ask"
    (project / "notes.md").unlink()
    assert agent.end(call) == {}
    assert steps()[0]["lost"] == "notes.md"


def test_a_subagent_is_told_at_once_and_then_the_main_conversation(agent, project, sandbox):
    helper = Session(sandbox, agent="helper")
    helper.run("rm notes.md")
    assert "notes.md" in helper.told_model
    assert helper.send("PostToolBatch", tool_calls=[]) == {}
    agent.send("PostToolBatch", tool_calls=[])
    assert "notes.md" in agent.told_user
    assert "notes.md" in agent.told_model


def test_what_a_background_command_destroys_is_told_at_the_next_chance(either, project):
    with either.call(run_in_background=True):
        pass
    (project / "notes.md").unlink()
    either.send("Stop", background_tasks=[{"type": "shell"}])
    assert "`hookwright undo 1`" in either.told_user
    either.prompt()
    assert "notes.md" in either.told_model
    assert "hookwright undo 1" in verb("undo", status=1)
    verb("undo", 1)
    assert (project / "notes.md").exists()
