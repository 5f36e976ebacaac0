"""Which changes become a step, and whose."""

import json

import pytest

from tests.support.undoing import Session, outline, steps, tree
from tests.support.verbs import verb


@pytest.mark.parametrize(
    "call",
    [
        {"command": "make"},
        {"command": "if then fi ((("},
        {"tool": "mcp__files__tidy"},
        {"tool": "ExitWorktree"},
        {"tool": "ToolOfNextYear"},
    ],
)
@pytest.mark.parametrize("end", ["PostToolUse", "PostToolUseFailure"])
def test_a_call_that_may_write_is_one_step(agent, sandbox, call, end):
    sandbox.write("a", "1"), sandbox.write("b", "2")
    before = tree(sandbox.project)
    begun = agent.begin(**call)
    sandbox.write("a", "3"), sandbox.write("c", "4"), (sandbox.project / "b").unlink()
    agent.end(begun, end)
    assert outline() == [("agent", {"a": "modified", "b": "deleted", "c": "created"})]
    verb("undo")
    assert tree(sandbox.project) == before


@pytest.mark.parametrize("call", [{"command": "cat a | wc -l"}, {"tool": "Grep", "pattern": "x"}])
def test_a_call_that_only_reads_leaves_the_store_alone(agent, sandbox, call):
    with agent.call(**call):
        pass
    agent.send("PostToolBatch", tool_calls=[])
    assert not (sandbox.home / ".local/state/hookwright/undo").exists()


@pytest.mark.parametrize("then", [None, "Interrupt", "Stop", "UserPromptSubmit", "SessionEnd"])
def test_an_interrupted_call_is_a_step_too(either, sandbox, then):
    sandbox.write("a", "work")
    either.begin()
    (sandbox.project / "a").unlink()
    if then:
        either.send(then)
    assert outline() == [("agent", {"a": "deleted"})]
    verb("undo")
    assert (sandbox.project / "a").read_text() == "work"


def test_changes_between_calls_are_the_users_and_go_back_only_by_name(either, sandbox):
    either.run("echo 1 > agents")
    with either.call("sleep 2"):
        sandbox.write("users", "saved by an editor")
    verb("undo")
    assert set(tree(sandbox.project)) == {"users"}
    assert outline()[1] == ("user", {"users": "created"})
    assert "No step of the agent's is left" in verb("undo", status=1)
    verb("undo", 2)
    assert not tree(sandbox.project)


def test_an_edit_is_responsible_for_its_own_file_only(either, sandbox):
    with either.call(tool="Write", file_path=str(sandbox.project / "new/a"), content="1"):
        sandbox.write("new/a", "1"), sandbox.write("b", "2")
    assert sorted(outline()) == [("agent", {"new/a": "created"}), ("user", {"b": "created"})]


def test_what_is_deleted_during_an_edit_comes_back_with_it(agent, project):
    before = tree(project)
    with agent.call(tool="Write", file_path=str(project / "new"), content="1"):
        (project / "notes.md").unlink()
    verb("undo")
    assert tree(project) == before


@pytest.mark.parametrize("refusal", ["PermissionRequest", "PostToolBatch"])
def test_edits_after_a_refused_call_are_not_the_agents(agent, sandbox, refusal):
    call = agent.begin()
    agent.send(refusal, tool_name="Bash", tool_input=call["tool_input"])
    sandbox.write("users", "1")
    agent.prompt()
    assert [actor for actor, _ in outline()] == ["unknown" if refusal == "PermissionRequest" else "user"]
    verb("undo", status=1)


def test_a_call_that_a_hook_denied_is_never_open(agent, project, sandbox):
    agent.prompt()
    agent.begin("rm -rf ~")
    assert agent.decision == "deny"
    sandbox.write("users", "1")
    agent.prompt()
    assert outline() == [("user", {"users": "created"})]


def test_an_edit_while_the_permission_prompt_waits_is_the_users(agent, sandbox, monkeypatch):
    monkeypatch.setattr("hookwright.recipes.undo.recording._HOOK_DELAY", 0)
    call = agent.begin()
    sandbox.write("users", "1")
    sandbox.run("sleep", "0.6")
    sandbox.write("agents", "2")
    agent.end(call, duration_ms=300)
    assert outline() == [("user", {"users": "created"}), ("agent", {"agents": "created"})]


@pytest.mark.parametrize(
    "call", [{"command": "./serve", "run_in_background": True}, {"command": "./serve &"}]
)
def test_changes_are_unknown_while_a_background_command_runs(either, sandbox, call):
    with either.call(**call):
        pass
    sandbox.write("a", "1")
    either.send("Stop", background_tasks=[{"type": "shell"}])
    sandbox.write("b", "2")
    either.send("Stop", background_tasks=[])
    sandbox.write("c", "3")
    either.prompt()
    assert [(actor, *paths) for actor, paths in outline()] == [
        ("unknown", "a"),
        ("unknown", "b"),
        ("user", "c"),
    ]
    verb("undo", status=1)


@pytest.mark.parametrize("other", [{"name": "two"}, {"agent": "helper"}])
def test_overlapping_calls_share_only_what_changed_while_both_ran(either, sandbox, other):
    second = Session(sandbox, **other)
    first_call = either.begin("./first")
    sandbox.write("a", "1")
    second_call = second.begin("./second")
    sandbox.write("b", "2")
    either.end(first_call)
    sandbox.write("c", "3")
    second.end(second_call)
    found = [(step["call"], step["changes"][0]["path"]) for step in steps()]
    assert found == [("./first", "a"), ("./first  or  ./second", "b"), ("./second", "c")]
    verb("undo", "--since", 1)
    assert not tree(sandbox.project)


def test_edits_that_overlap_each_keep_their_own_file(either, sandbox):
    calls = [either.begin(tool="Write", file_path=str(sandbox.project / name), content="") for name in "ab"]
    sandbox.write("a", "1"), sandbox.write("b", "2")
    for call in calls:
        either.end(call)
    assert [(step["call"], step["changes"][0]["path"]) for step in steps()] == [("a", "a"), ("b", "b")]


def test_a_host_may_use_a_call_id_again(agent, sandbox):
    call = {"tool_name": "Bash", "tool_input": {"command": "./count"}, "tool_use_id": "same"}
    for number in "12":
        agent.send("PreToolUse", **call)
        sandbox.write("count", number)
        agent.end(call)
    assert outline() == [("agent", {"count": "created"}), ("agent", {"count": "modified"})]


SHOW_CHANGES = """
import json, os
from hookwright import PostToolUse, context, hook

@hook
def show(event: PostToolUse):
    rows = [[os.path.basename(c.path), c.kind, c.before and c.before.decode()] for c in event.changes]
    return context(json.dumps(rows))
"""


@pytest.mark.parametrize("is_on", [True, False])
def test_a_hook_gets_each_files_path_kind_and_earlier_content(agent, project, sandbox, is_on):
    verb("trust")
    (sandbox.home / ".claude/show.py").write_text(SHOW_CHANGES)
    config = f'[python]\nhooks = ["show.py"]\n[undo]\nenabled = {json.dumps(is_on)}\n'
    (sandbox.home / ".claude/hookwright.toml").write_text(config)
    agent.run("echo more >> notes.md; rm run.sh; mkdir new; touch new/file")
    shown = json.loads(agent.told_model.partition("\n")[0])
    notes = "untracked\n" if is_on else None
    assert shown[:2] == [["file", "created", None], ["notes.md", "modified", notes]]
    assert shown[2][:2] == ["run.sh", "deleted"]
    assert len(steps()) == 1
    with agent.call("ls"):
        pass
    assert agent.told_model == "[]"


def test_a_call_of_a_killed_session_does_not_collect_the_users_later_work(agent, sandbox, monkeypatch):
    agent.begin()
    monkeypatch.setattr("hookwright.snapshots.ledger._LONGEST_CALL", 0)
    sandbox.write("users", "an hour's work")
    Session(sandbox, name="two").run("touch agents")
    assert outline() == [("unknown", {"users": "created"}), ("agent", {"agents": "created"})]


def test_a_call_that_fire_makes_up_is_never_open(agent, sandbox):
    verb("init")
    verb("fire", "--trust", "--bash", "./script")
    assert (sandbox.home / ".local/state/hookwright/undo").exists()
    sandbox.write("users", "1")
    agent.prompt()
    assert outline() == [("user", {"users": "created"})]


def test_in_a_large_project_an_edit_needs_no_scan(agent, project, sandbox, monkeypatch):
    monkeypatch.setattr("hookwright.snapshots.checkpoint._LARGE_PROJECT", -1)
    agent.prompt()
    sandbox.write("src/app.py", "the user's")
    with monkeypatch.context() as patch:
        patch.setattr("hookwright.snapshots.stamps.list_folder", None)
        agent.write("src/app.py", "the agent's")
    agent.write("new/folder/file", "1")
    verb("undo", "--turn")
    assert (project / "src/app.py").read_text() == "the user's"
    assert not (project / "new").exists()


@pytest.mark.parametrize(
    ("line", "actor"),
    [
        ("npm test 2>&1 | tail -5", "unknown"),
        ("cd src && timeout 60 uv run pytest -q", "unknown"),
        ("python -m pytest", "unknown"),
        ("go test ./... && cargo test", "unknown"),
        ("npx tsc --noEmit; pnpm run test:unit", "unknown"),
        ("npx jest -u", "agent"),
        ("npm run test:update", "agent"),
        ("npm run format && npm test", "agent"),
        ("pytest > app.py", "agent"),
        ("./script test", "agent"),
        ("make format test", "agent"),
    ],
)
def test_source_code_that_is_saved_while_tests_run_is_not_the_agents(agent, sandbox, line, actor):
    saved = sandbox.write("app.py", "old")
    with agent.call(line):
        sandbox.write("app.py", "saved"), sandbox.write("results.xml", "1")
    actors = {name: who for who, changes in outline() for name in changes}
    assert actors == {"app.py": actor, "results.xml": "agent"}
    verb("undo", "--turn")
    assert saved.read_text() == ("old" if actor == "agent" else "saved")
