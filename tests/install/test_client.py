"""After `init`, in the real Claude Code client. Only the model is scripted."""

import shutil

import pytest

from hookwright.runtime.server import control
from tests.conformance.client import converse, tool_call
from tests.conformance.model_stub import SUBAGENT_MARK
from tests.support.shop import count_calls, is_intact, open_shop

TIDY_UP = tool_call("Bash", command="rm db/migrations/*.sql")


@pytest.fixture(autouse=True)
def _shop(sandbox):
    open_shop(sandbox)


def play(sandbox, *turns, **options):
    """Every permission prompt is answered with yes, so only a hook can stop a call."""
    return converse(["Tidy up."], turns, **{"cwd": sandbox.project, "env": sandbox.env, **options})


def failures(run):
    return [bool(result.get("is_error")) for result in run.tool_results]


def test_without_hookwright_the_migrations_are_lost(sandbox):
    assert failures(play(sandbox, TIDY_UP)) == [False]
    assert not is_intact(sandbox)


@pytest.mark.parametrize("server", ["off", "on"])
def test_the_migrations_survive_and_ordinary_work_goes_through(sandbox, verb, server):
    verb("init")
    turns = [
        TIDY_UP,
        tool_call(
            "Write", file_path=str(sandbox.project / "db/migrations/003_new.sql"), content="select 1;\n"
        ),
        tool_call("Bash", command="git status --short && mkdir build && rm -rf build"),
        tool_call("Bash", command="cd db/migrations"),
        tool_call("Bash", command="rm *.sql"),
    ]
    try:
        run = play(sandbox, *turns, env=sandbox.env | {"HOOKWRIGHT_SERVER": server})
    finally:
        control.stop()
    assert failures(run) == [True, False, False, False, True]
    assert is_intact(sandbox)
    assert "db/migrations/001_users.sql" in run.tool_results[0]["content"]
    assert run.tool_results[0]["content"].splitlines()[0] in run.model_saw
    assert {response["exit_code"] for response in run.stream("hook_response")} == {0}


def test_they_survive_a_subagent(sandbox, verb):
    verb("init")
    delegate = tool_call(
        "Agent", description="Tidy", prompt=f"{SUBAGENT_MARK}: tidy", run_in_background=False
    )
    run = play(sandbox, delegate, script={"subagent": [TIDY_UP]})
    assert any(
        request.queue == "subagent" and "001_users.sql" in str(request.body) for request in run.requests
    )
    assert is_intact(sandbox)


def test_they_survive_when_permissions_are_bypassed_and_so_does_unsaved_work(sandbox, verb):
    verb("init")
    turns = [TIDY_UP, tool_call("Bash", command="git clean -fd"), tool_call("Bash", command="id -u")]
    bypass = ["--permission-mode", "bypassPermissions"]
    run = play(sandbox, *turns, args=bypass, unprivileged=True, approve=False)
    assert failures(run) == [True, True, False]
    assert run.tool_results[2]["content"] == "1000"
    assert is_intact(sandbox)


@pytest.mark.parametrize("level", ["--user", "--local"])
def test_the_other_levels_also_hold_in_a_session_started_in_a_subfolder(sandbox, verb, level):
    verb("init", level)
    turns = [tool_call("Bash", command="ls"), tool_call("Bash", command="rm migrations/*.sql")]
    assert failures(play(sandbox, *turns, cwd=sandbox.project / "db")) == [False, True]
    assert is_intact(sandbox)


def test_a_local_install_holds_in_a_worktree_elsewhere(sandbox, verb):
    verb("init", "--local")
    worktree = sandbox.base / "worktree"
    sandbox.git("worktree", "add", "-q", worktree)
    assert failures(play(sandbox, tool_call("Bash", command="ls"), TIDY_UP, cwd=worktree)) == [False, True]


def test_a_teammate_without_hookwright_gets_one_notice_and_nothing_is_blocked(sandbox, verb):
    verb("init")
    shutil.rmtree(sandbox.home / ".local")
    run = play(
        sandbox, *[tool_call("Bash", command="touch a")] * 2, env=sandbox.env | {"PATH": "/usr/bin:/bin"}
    )
    assert failures(run) == [False, False]
    (notice,) = [response for response in run.stream("hook_response") if response["output"]]
    assert notice["hook_event"] == "SessionStart"
    assert "uv tool install" in notice["output"]


def test_installs_at_all_three_levels_act_once(sandbox, verb):
    seen = count_calls(sandbox)
    for level in (["--user"], [], ["--local"]):
        verb("init", *level)
    run = play(sandbox, *[tool_call("Bash", command="ls")] * 2, TIDY_UP)
    before_tools = [
        response for response in run.stream("hook_response") if response["hook_event"] == "PreToolUse"
    ]
    assert len(before_tools) == 9
    assert sum("deny" in response["output"] for response in before_tools) == 1
    assert seen() == ["ls", "ls", "rm db/migrations/*.sql"]
