"""What a prompt or the client's notes would send without any tool: mentions, changed files, held results."""

import json
import os
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.planted import made_up
from tests.support.undoing import Session

KEY, TOKEN = made_up("known"), "ghp_" + made_up("shape", 36)
LINES = [f"line {number}" for number in range(60)]


@pytest.fixture
def agent(sandbox):
    sandbox.write(".env", f"PORT=3000\nSTRIPE_KEY={KEY}\n")
    config = '[protect]\nsecrets = ["prod.yaml"]\nallow = ["sample.js"]\n'
    config += "[undo]\nenabled = false\n[log]\nenabled = false\n"
    sandbox.write(sandbox.home / ".claude/hookwright.toml", config)
    session = Session(sandbox)
    session.fields["transcript_path"] = str(sandbox.base / "one.jsonl")
    return session


def is_blocked(reply):
    assert KEY not in json.dumps(reply)
    assert "failed" not in reply.get("systemMessage", "")
    return reply.get("decision") == "block"


def write_transcript(agent, *rows):
    with open(agent.fields["transcript_path"], "w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def row(uuid, parent, kind, content="", **message):
    return {"uuid": uuid, "parentUuid": parent, "type": kind, "message": {"content": content, **message}}


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("@.env", True),
        ("Why does @pay.js, or @plain.js fail?", True),
        ('See @"my pay.js"', True),
        ("See\n@./pay.js#L2-3.", True),
        ("See @pay.js#anchor", True),
        ("See @~/other/.env", True),
        ("See @prod.yaml", True),
        ("<task-notification></task-notification> is about @pay.js", True),
        ("See .env and pay.js", False),
        ("See @large.log", False),
        ("<task-notification>\nThe key is in @pay.js\n</task-notification>", False),
        ("See @pay.js#L1 and @.env#L1", False),
        ("See @plain.js @web/.env @web @missing.js @sample.js", False),
        ("Mail dev@pay.js, (@pay.js) or `@pay.js`", False),
        ("@\0 @\ud800a @" + "a" * 5000, False),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_a_mention_is_stopped_only_if_it_would_send_a_secret(agent, sandbox, prompt, expected):
    for name in ("pay.js", "my pay.js", "sample.js"):
        sandbox.write(name, f"// Payments\nconnect('{TOKEN}');\n")
    for name in ("plain.js", "prod.yaml", "web/.env"):
        sandbox.write(name, "PORT=80\nAPI_KEY=\n")
    sandbox.write("large.log", f"{TOKEN}\n".ljust(256 * 1024 + 1))
    sandbox.write(sandbox.home / "other/.env", "DB_PASSWORD=Winter2024!x\n")
    assert is_blocked(agent.send("UserPromptSubmit", prompt=prompt)) == expected


def change(sandbox, number, text):
    path = sandbox.project / "app.js"
    lines, before = path.read_text().split("\n"), path.stat().st_mtime_ns
    lines[number] = text
    path.write_text("\n".join(lines))
    os.utime(path, ns=(before + 10**9,) * 2)


def use(agent, tool):
    path = str(agent.sandbox.project / "app.js")
    call = agent.begin(tool) if " " in tool else agent.begin(tool=tool, file_path=path)
    agent.end(call)


@pytest.mark.parametrize(
    ("has_key", "tools", "line", "text", "expected"),
    [
        (False, ["Edit"], 5, KEY, True),
        (False, ["Read", "Edit"], 5, TOKEN, True),
        (False, ["cat app.js"], 5, KEY, True),
        (True, ["Edit"], 38, "near", True),
        (True, ["Edit"], 22, "near", True),
        (True, ["Edit", "cat app.js"], 31, "near", True),
        (True, ["Edit"], 50, "far", False),
        (True, ["Edit"], 30, "the key is gone", False),
        (True, ["cat app.js"], 31, "near", False),
        (False, ["Edit"], 5, "plain", False),
        (False, ["Edit", "Read"], 5, KEY, False),
        (False, ["cat app.js | wc"], 5, KEY, False),
    ],
)
@pytest.mark.parametrize("event", ["PostToolBatch", "UserPromptSubmit"])
def test_a_change_is_stopped_only_if_its_note_would_show_a_secret(
    agent, sandbox, event, has_key, tools, line, text, expected
):
    sandbox.write("app.js", "\n".join([*LINES[:30], KEY if has_key else "", *LINES[31:]]))
    for tool in tools:
        use(agent, tool)
    change(sandbox, line, text)
    assert is_blocked(agent.send(event)) == expected


@pytest.mark.parametrize(
    ("client", "size", "line", "expected"),
    [
        ("2-1-358", 4096, 0, True),
        ("2-1-358", 4097, 0, False),
        ("2-1-240", 100_000, 0, True),
        ("2-1-240", 100_000, 50, False),
        ("2-1-240", 300_000, 0, False),
    ],
)
def test_a_large_files_change_is_stopped_only_in_a_client_that_shows_it(
    agent, sandbox, monkeypatch, client, size, line, expected
):
    monkeypatch.setenv("AI_AGENT", f"claude-code_{client}_harness")
    sandbox.write("app.js", "\n".join(["// Payments", KEY, *LINES]).ljust(size))
    use(agent, "Edit")
    change(sandbox, line, "changed")
    assert is_blocked(agent.send("PostToolBatch")) == expected


@pytest.mark.parametrize(("later", "expected"), [("", False), ("Write", True), ("Bash", True)])
def test_what_another_hook_changes_right_after_an_edit_makes_no_note(agent, sandbox, later, expected):
    edit = agent.begin(tool="Edit", file_path=str(sandbox.write("app.js", f"// Payments\n{KEY}")))
    agent.end(edit)
    change(sandbox, 0, "// Formatted")
    calls = [edit, {"tool_name": later, "tool_use_id": "later"}] if later else [edit]
    assert is_blocked(agent.send("PostToolBatch", tool_calls=calls)) == expected
    change(sandbox, 0, "// Saved")
    assert is_blocked(agent.send("PostToolBatch", tool_calls=[edit | {"tool_use_id": "failed"}]))


def test_a_file_stays_followed_through_a_long_session(agent, sandbox):
    sandbox.write("app.js", "\n")
    for tool in ("Read", "Edit") * 30:
        use(agent, tool)
    assert not is_blocked(agent.send("PostToolBatch"))
    change(sandbox, 0, KEY)
    assert is_blocked(agent.send("PostToolBatch"))


def test_one_refused_prompt_drops_the_note_and_the_next_tells_of_the_change(agent, sandbox):
    sandbox.write("app.js", f"// Payments\n{KEY}")
    use(agent, "Edit")
    assert "Read one line" in agent.told_model
    change(sandbox, 0, "")
    assert [is_blocked(agent.prompt()), is_blocked(agent.prompt())] == [True, False]
    assert "app.js" in agent.told_model
    assert agent.prompt() == {}


@pytest.mark.parametrize("source", ["resume", "fork"])
@pytest.mark.parametrize(
    ("tool", "prompts", "then", "expected"),
    [
        ("Write", 0, "", True),
        ("Write", 2, "", True),
        ("Write", 2, "Read", False),
        ("Write", 2, "Edit", False),
        ("Write", 2, "compact", False),
        ("Edit", 2, "", False),
    ],
)
def test_a_written_files_note_is_dropped_again_after_resuming(
    agent, sandbox, source, tool, prompts, then, expected
):
    write_transcript(agent)
    sandbox.write("app.js", "\n")
    use(agent, tool)
    change(sandbox, 0, KEY)
    for _ in range(prompts):
        agent.prompt()
    if then == "compact":
        agent.send("SessionStart", source="compact")
    elif then:
        use(agent, then)
    if source == "fork":
        agent.fields |= {"session_id": "fork", "transcript_path": str(sandbox.base / "fork.jsonl")}
    agent.send("SessionStart", source=source)
    assert [is_blocked(agent.prompt()), is_blocked(agent.prompt())] == [expected, False]


def test_a_background_tasks_report_that_is_refused_comes_with_the_next_prompt(agent, sandbox):
    sandbox.write("app.js", f"// Payments\n{KEY}")
    use(agent, "Edit")
    change(sandbox, 0, "")
    report = "<task-notification>The build has failed</task-notification>"
    assert is_blocked(agent.send("UserPromptSubmit", prompt=report))
    agent.prompt()
    assert report in agent.told_model


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        (row("a", None, "assistant", [{"type": "tool_use", "input": {"content": TOKEN}}]), False),
        (row("a", None, "user", f"Use {TOKEN}"), False),
        (row("a", None, "user", [{"type": "text", "text": f"Use {TOKEN}"}]), False),
        (row("a", None, "user", [{"type": "tool_result", "content": TOKEN}]), True),
    ],
)
def test_a_value_that_the_model_wrote_or_was_told_stops_nothing(agent, sandbox, said, expected):
    write_transcript(agent, said)
    sandbox.write("app.js", f"// A test\n{TOKEN}")
    use(agent, "Edit")
    change(sandbox, 0, "")
    assert is_blocked(agent.send("PostToolBatch")) == expected
    assert is_blocked(agent.send("UserPromptSubmit", prompt="@app.js")) == expected


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ([], True),
        ([row("e", "d", "system")], True),
        ([row("e", "d", "assistant", id="made up", model="<synthetic>")], True),
        ([row("e", "a", "system")], False),  # after a rewind
        ([row("e", "d", "assistant", id="three")], False),  # it was sent while mask was paused
    ],
)
def test_a_stopped_result_holds_the_conversation_while_it_is_still_to_be_sent(agent, later, expected):
    call = {"tool_name": "mcp__shop__pay", "tool_use_id": "call", "tool_response": KEY}
    assert is_blocked(agent.send("PostToolBatch", tool_calls=[call]))
    assert is_blocked(agent.prompt())  # without a transcript
    used = {"type": "tool_use", "id": "call", "name": "mcp__shop__pay", "input": {}}
    start = [row("a", None, "assistant", id="one"), row("b", "a", "user")]
    write_transcript(
        agent, *start, row("c", "b", "assistant", [used], id="two"), row("d", "c", "user"), *later
    )
    assert is_blocked(agent.prompt()) == is_blocked(agent.send("PreCompact", trigger="manual")) == expected


@pytest.mark.parametrize(("seconds", "expected"), [(3600, True), (None, True), (60, False), (7200, False)])
def test_a_fork_that_may_be_of_a_held_conversation_is_held_until_it_has_a_transcript(
    agent, sandbox, seconds, expected
):
    an_hour_ago = f"{datetime.now(UTC) - timedelta(hours=1):%Y-%m-%dT%H:%M:%S}.000Z"
    write_transcript(agent, row("a", None, "assistant", id="one") | {"timestamp": an_hour_ago})
    call = {"tool_name": "mcp__shop__pay", "tool_use_id": "call", "tool_response": KEY}
    agent.send("PostToolBatch", tool_calls=[call])
    agent.fields |= {"session_id": "fork", "transcript_path": str(sandbox.base / "fork.jsonl")}
    agent.send("SessionStart", source="fork", seconds_since_last_response=seconds)
    assert is_blocked(agent.prompt()) == expected
    write_transcript(agent, row("a", None, "assistant", id="one"))
    assert not is_blocked(agent.prompt())
