import json
import shlex
import time

import pytest

from hookwright.recipes.log import queries, store
from hookwright.recipes.log.records import Record, Said
from hookwright.runtime.dispatch import Call, Caller
from tests.support.transcripts import row, save
from tests.support.verbs import verb, verb_json

RULES = """
[[rule]]
name = "pnpm"
command = "npm *"
deny = "Use pnpm."

[[rule]]
name = "no-make"
command = "make *"
deny = "Use just."
trial = true
"""
PLAIN = Record(0, "/a", "s", "/a", "claude", "PreToolUse", "Bash", "", "", "", "ran", "", 0, (), ())


@pytest.fixture(autouse=True)
def _closed_store():
    yield
    store.close()


@pytest.fixture
def logged(sandbox):
    def send(project, session, tool="Bash", event="PreToolUse", **tool_input):
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(project), "tool_name": tool}
        payload |= {"tool_input": tool_input, "tool_use_id": json.dumps(tool_input)}
        call = Call(json.dumps(payload).encode(), Caller(project=str(project)))
        call.reply()
        call.finish()

    for folder in ("", "web/", "../project-old/"):
        sandbox.write(f"{folder}.claude/hookwright.toml", RULES)
    old = PLAIN._replace(
        time=time.time() - 3 * 86400, project=str(sandbox.project), subject="old", session="z"
    )
    store.add(old, always=True, limits=store.Limits(90, 99))
    send(sandbox.project, "aaa1", command="echo 100%")
    send(sandbox.project, "aaa1", event="PostToolUse", command="echo 100%")
    send(sandbox.project, "aaa1", command="npm i")
    send(sandbox.project, "bbb2", command="make all")
    send(sandbox.project, "bbb2", "Read", file_path=str(sandbox.write(".env", "A=1")))
    send(sandbox.project / "web", "aaa3", command="ls\n\x1b[2J")
    send(sandbox.base / "project-old", "ccc", command="npm ci")
    return sandbox


@pytest.mark.parametrize(
    ("options", "found"),
    [
        ("", "old echo npm make .env ls"),
        ("--all", "old echo npm make .env ls npm"),
        ("--since 1d", "echo npm make .env ls"),
        ("--session aaa", "echo npm ls"),
        ("--session ccc", ""),
        ("--tool Read", ".env"),
        ("--tool read", ".env"),
        ("--hook protect", ".env"),
        ("--rule no-make", "make"),
        ("--outcome ran", "old echo"),
        ("--stopped", "npm .env"),
        ("--stopped --rule no-make", ""),
        ("--stopped --all --hook pnpm --since 1h", "npm npm"),
        ("'O 1'", "echo"),
        ("%", "echo"),
        ('"\' OR 1 --"', ""),
        ("-n 2", ".env ls"),
        ("-n 0 --session bbb", "make .env"),
    ],
)
def test_filters(logged, options, found):
    records = verb_json("log", *shlex.split(options))["records"]
    assert [record["subject"].split()[0].rpartition("/")[2] for record in records] == found.split()


def test_the_text_says_what_came_of_each_call(logged, monkeypatch):
    monkeypatch.chdir(logged.write("src/a").parent)
    text = verb("log")
    assert "  denied     Bash   npm i\n" in text
    assert "deny   pnpm: Use pnpm.\n" in text
    assert "trial  no-make: Use just.\n" in text
    assert "  attempted  Bash   ls\\n\\x1b[2J\n" in text
    assert "--limit shows more" in verb("log", "-n", 1)


def test_stats_count_hooks_rules_and_trials(logged, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    stats = verb_json("log", "--stats")
    counts = {hook["hook"]: (hook["runs"], hook["stopped"], hook["noted"]) for hook in stats["hooks"]}
    assert [counts[name] for name in ("pnpm", "no-make", "protect")] == [(4, 1, 0), (4, 0, 1), (5, 1, 0)]
    assert [(rule["hook"], rule["stopped"]) for rule in stats["rules"]] == [("protect", 1)]
    assert {hook["hook"]: hook["stopped"] for hook in verb_json("log", "--stats", "--all")["hooks"]}[
        "pnpm"
    ] == 2
    text = verb("log", "--stats")
    assert "█" * 10 in text
    assert max(map(len, text.splitlines())) <= 80
    assert "only --since" in verb("log", "--stats", "--stopped", status=2)


def test_stats_hold_what_transcripts_keep_of_other_hooks(sandbox):
    def attached(kind, command, event="PreToolUse", **fields):
        attachment = {"type": kind, "hookEvent": event, "command": command, "durationMs": 10, **fields}
        return row("attachment", sandbox.project, attachment=attachment)

    infos = [{"command": "stop.sh", "durationMs": 10}, {"command": "again.sh"}]
    rows = [
        attached("hook_success", "a.sh"),
        attached("hook_success", "a.sh", stdout='{"hookSpecificOutput": {"permissionDecision": "ask"}}'),
        attached("hook_non_blocking_error", "a.sh"),
        attached("hook_cancelled", "a.sh"),
        attached("hook_blocking_error", None, blockingError={"command": "a.sh"}),
        row("user", sandbox.project, toolUseResult="Error: PreToolUse:Bash hook error: [a.sh]: no"),
        attached("hook_non_blocking_error", "stop.sh", "Stop"),
        row("system", "/", subtype="stop_hook_summary", hookInfos=infos, hookErrors=["[again.sh]: more"]),
        attached("hook_success", '. "$CLAUDE_PROJECT_DIR/.claude/hookwright.sh"'),
        {**attached("hook_success", "TOKEN=hunter2x old.sh"), "timestamp": "2020-01-01T00:00:00.000Z"},
    ]
    save(sandbox, rows)
    save(sandbox, rows, name="resumed.jsonl")
    others = [tuple(other.values()) for other in verb_json("log", "--stats", "--since", "1d")["others"]]
    assert others == [("a.sh", 6, 3, 2, 4, 40), ("stop.sh", 1, 0, 1, 1, 10), ("again.sh", 1, 1, 0, 0, 0)]
    text = verb("log", "--stats")
    assert "TOKEN=*** old.sh" in text
    assert "leaves no trace" in text


@pytest.mark.parametrize("options", ["", "--json", "--stats", "--stats --all --json"])
def test_without_a_log_nothing_is_created(sandbox, options):
    before = sorted(sandbox.base.rglob("*"))
    assert verb("log", *options.split())
    assert sorted(sandbox.base.rglob("*")) == before


def test_a_damaged_log_is_named(sandbox):
    sandbox.write("../home/.local/state/hookwright/log.db", "not a database" * 100)
    assert "log.db: file is not a database" in verb("log", status=2)


@pytest.mark.parametrize(
    "wanted",
    [
        {},
        {"since": 1},
        {"project": "/a"},
        {"project": "/a", "since": 1, "text": "x"},
        {"session": "s"},
        {"tool": "Bash"},
        {"outcome": "ran"},
        {"hook": "h"},
        {"rule": "r"},
        {"stopped": True},
        {"project": "/a", "session": "s", "tool": "Bash", "hook": "h", "rule": "r", "stopped": True},
    ],
    ids=str,
)
def test_no_query_scans_or_sorts_a_table(sandbox, wanted):
    record = PLAIN._replace(time=5, subject="x", said=[Said("h", "r", "deny", "")])
    store.add(record, always=True, limits=store.Limits(99_999, 99))
    database, statements = store.connect(), []
    database.set_trace_callback(statements.append)
    assert len(list(queries.newest(database, queries.Filter(**wanted)))) == 1
    database.set_trace_callback(None)
    steps = [step[3] for sql in statements for step in database.execute(f"EXPLAIN QUERY PLAN {sql}")]
    assert any(step.startswith("SEARCH records") for step in steps)
    assert [
        step for step in steps if step.startswith(("SCAN rec", "SCAN verd", "SCAN said", "USE TEMP"))
    ] == []


def test_a_limit_beyond_any_count_shows_all(logged):
    assert verb_json("log", "-n", 10**30) == verb_json("log", "-n", 0)


def test_only_a_rule_is_said_to_be_on_trial(sandbox):
    said = (Said("format", "formatted", "note", "Ruff formatted a.py"),)
    record = PLAIN._replace(time=time.time(), project=str(sandbox.project), said=said)
    store.add(record, always=True, limits=store.Limits(90, 99))
    assert "note   format / formatted: Ruff formatted a.py\n" in verb("log")
