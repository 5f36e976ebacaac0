import pytest

from hookwright.recipes import context as recipe
from tests.support.agent import Agent, write
from tests.support.launching import told

NOTE = "This project uses pnpm."


def agent_in(project, trusted=True, **options):
    return Agent(project, recipe.hooks(recipe.Options(**options)), trusted=trusted)


def after_compaction(agent):
    return agent.fire("SessionStart", source="compact")


def test_notes_and_the_state_of_the_tree_at_cwd_return(sandbox, monorepo, worktree):
    write(monorepo / "NOTES.md", "\ufeffStaging is down.\r\n")
    write(worktree / "[id] é.ts")
    write(worktree / "api/app.py")
    (worktree / "README.md").unlink()
    agent = agent_in(monorepo, notes=(NOTE,), files=("NOTES.md",))
    agent.cwd = worktree / "api"
    commit = sandbox.git("rev-parse", "--short", "HEAD", cwd=worktree).strip()
    assert told(after_compaction(agent)) == (
        f"Notes on this project:\n- {NOTE}\n\n"
        "From NOTES.md:\nStaging is down.\n\n"
        f"The git work tree at {worktree} is on branch feature.\n\n"
        "Uncommitted changes:\n- deleted: README.md\n- modified: api/app.py\n- untracked: [id] é.ts\n\n"
        f"Recent commits, newest first:\n- {commit} Start"
    )


@pytest.mark.parametrize(
    ("setup", "fact"),
    [
        ("true", NOTE),
        ("git init -q -b main", "on branch main, which has no commits yet"),
        ("git init -q && git commit -q --allow-empty -m x && git switch -qd", "on a detached HEAD"),
        ("echo broken > .git", NOTE),
    ],
)
def test_the_rest_is_delivered_whatever_is_missing(sandbox, setup, fact):
    sandbox.run("sh", "-c", setup).check_returncode()
    reply = after_compaction(agent_in(sandbox.project, notes=(NOTE,), files=("gone.md",)))
    assert NOTE in told(reply)
    assert fact in told(reply)
    assert "gone.md" in reply["systemMessage"]


def test_with_nothing_to_say_it_is_silent(sandbox):
    assert after_compaction(agent_in(sandbox.project)) == {}


@pytest.mark.parametrize("letter", ["a", "🙂"])
def test_a_long_text_is_cut_below_the_clients_limit_with_notes_first(sandbox, letter):
    sandbox.write("long.md", letter * 20_000)
    text = told(after_compaction(agent_in(sandbox.project, notes=(NOTE,), files=("long.md",))))
    assert 9000 < len(text.encode("utf-16-le")) // 2 < 10_000
    assert NOTE in text
    assert text.endswith("[cut here: the rest did not fit]")


def test_the_clone_of_an_empty_repository_is_on_its_branch(sandbox):
    sandbox.git("init", "-q", "--bare", "../empty")
    sandbox.git("clone", "-q", "../empty", ".")
    assert "on branch main, which has no commits yet" in told(after_compaction(agent_in(sandbox.project)))


def test_many_changed_files_leave_room_for_the_commits(sandbox):
    sandbox.commit_all("The last commit")
    for number in range(100):
        sandbox.write(f"{number:0200}")
    text = told(after_compaction(agent_in(sandbox.project)))
    assert "- and 60 more" in text
    assert "The last commit" in text


@pytest.mark.parametrize(
    ("when", "event", "source", "speaks"),
    [
        (("compact",), "SessionStart", "startup", False),
        (("compact",), "UserPromptSubmit", "", False),
        (("compact", "startup"), "SessionStart", "startup", True),
        (("prompt",), "UserPromptSubmit", "", True),
    ],
)
def test_other_occasions_are_by_choice(sandbox, when, event, source, speaks):
    assert bool(agent_in(sandbox.project, notes=(NOTE,), when=when).fire(event, source=source)) == speaks


def test_an_untrusted_project_can_neither_run_a_program_nor_link_to_a_secret(sandbox):
    (sandbox.project / "NOTES.md").symlink_to(write(sandbox.home / "key", "SECRET"))
    sandbox.commit_all()
    sandbox.git("config", "core.fsmonitor", "touch ran")
    assert "SECRET" not in told(
        after_compaction(agent_in(sandbox.project, trusted=False, files=("NOTES.md",)))
    )
    assert not (sandbox.project / "ran").exists()
