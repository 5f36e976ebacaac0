import gc
import json
import os
import shutil
import tracemalloc
from pathlib import Path

import pytest

from hookwright.guard.ruleset import RULES
from hookwright.hosts.common import transcripts
from hookwright.workbench.replay.judging import STATE_RULES
from hookwright.workbench.replay.tally import Times
from tests.conformance.client import converse, tool_call
from tests.support.hooks import command, on
from tests.support.transcripts import call, result, row, save
from tests.support.verbs import verb, verb_json

CONFIG = ".claude/hookwright.toml"
PNPM = '[[rule]]\nname = "pnpm"\ncommand = "npm *"\ndeny = "Use pnpm."\n'
ASK = '[[rule]]\nname = "careful"\ncommand = "make *"\nask = "Sure?"\n'


def replay(*args, status=0):
    return verb_json("replay", "--trust", *args, status=status)


def groups(report):
    return [(group["was"], group["verdict"], group["hook"], group["calls"]) for group in report["groups"]]


def session(sandbox, *commands, **where):
    return save(sandbox, [call(sandbox.project, command=each) for each in commands], **where)


def test_it_agrees_with_the_real_client_and_stats_show_the_other_hook(sandbox):
    """The commands only print or touch scratch files, should a hook let one through."""
    rules = (PNPM + ASK).replace("npm *", "echo refused*").replace("make *", "echo doubtful*")
    sandbox.write(CONFIG, rules)
    sandbox.write(
        ".claude/settings.json", on("PreToolUse", command("! grep -q theirs || { echo no >&2; exit 2; }"))
    )
    secret, notes = sandbox.write(".env", "API_KEY=hunter2x"), sandbox.project / "notes.md"
    verb("init")
    sandbox.commit_all()
    lines = ("echo fine", "true && echo refused", "echo doubtful", "echo theirs", "echo 'echo refused'")
    turns = [tool_call("Bash", command=line) for line in lines] + [tool_call("Read", file_path=str(secret))]
    turns += [tool_call("Write", file_path=str(notes), content=text) for text in ("one", "two")]
    turns.append(
        tool_call("Read", file_path=str(sandbox.write("web/.env", "PORT=3000")))
    )  # mask lets it pass
    run = converse(["go"], turns, cwd=sandbox.project, env=sandbox.env)

    refused = [block for block in run.tool_results if "hook error" in str(block["content"])]
    asked = [message for message in run.stream("control_request") if "Sure?" in json.dumps(message)]
    assert (len(refused), len(asked)) == (3, 1)
    report = replay("--with", "all")
    assert (report["calls"], report["denied"], report["asked"]) == (len(turns), len(refused), len(asked))
    shown = {example["call"]: group["verdict"] for group in report["groups"] for example in group["examples"]}
    assert shown == {lines[1]: "deny", lines[2]: "ask", lines[3]: "deny", f"Read {secret}": "deny"}
    stats = verb_json("log", "--stats")
    assert [(other["runs"], other["stopped"]) for other in stats["others"]] == [(1, 1)]
    assert {hook["hook"]: hook["stopped"] for hook in stats["hooks"] if hook["stopped"]} == dict.fromkeys(
        ("pnpm", "careful", "protect"), 1
    )


@pytest.mark.parametrize("approve", [True, False])
def test_stats_tell_an_ask_that_the_user_approved_from_one_refused(sandbox, approve):
    sandbox.write(CONFIG, ASK.replace("make *", "touch *"))
    verb("init")
    turns = [tool_call("Bash", command="touch made"), tool_call("Bash", command="echo fine")]
    converse(["go"], turns, cwd=sandbox.project, env=sandbox.env, approve=approve)
    assert (sandbox.project / "made").exists() == approve
    (asks,) = verb_json("log", "--stats")["asks"]
    assert (asks["hook"], asks["approved"], asks["refused"]) == ("careful", approve, not approve)
    assert "approved" in verb("log", "--stats")


def test_calls_are_grouped_timed_masked_and_never_run(sandbox):
    sandbox.write(
        CONFIG, PNPM + ASK + '[[rule]]\nname = "new"\ncommand = "touch *"\ndeny = "No."\ntrial = true'
    )
    sandbox.write(".claude/settings.json", on("PreToolUse", command("KEY=hunter2x touch hook-ran")))
    session(sandbox, "npm i", "npm i", "API_TOKEN=hunter2x npm ci\x1b[2J", "make x", "touch ran", "ls")
    before = sorted(sandbox.base.rglob("*"))
    report, text = replay(), verb("replay", "--trust")
    assert (report["calls"], report["denied"], report["asked"]) == (6, 3, 1)
    assert groups(report) == [
        (None, "deny", "pnpm", 3),
        (None, "ask", "careful", 1),
        (None, "trial", "new", 1),
    ]
    assert len(report["groups"][0]["examples"]) == 2
    assert [hook["hook"] for hook in report["hooks"]] == ["guard", "protect", "pnpm", "careful", "new"]
    assert all(0 < hook["median_ms"] <= hook["p95_ms"] for hook in report["hooks"])
    assert report["not_asked"] == ["KEY=*** touch hook-ran"]
    assert all(word in text for word in ("as they are today", "touch hook-ran", "API_TOKEN=***"))
    assert not any(word in text + json.dumps(report) for word in ("hunter2x", "\x1b"))
    assert max(map(len, text.splitlines())) <= 80
    assert sorted(sandbox.base.rglob("*")) == before


@pytest.mark.parametrize(
    ("line", "recorded", "verdict"),
    [
        ("git push", {"gitBranch": "feature"}, None),
        ("git commit -am x && git push -u origin HEAD", {"gitBranch": "feature"}, None),
        ("git push", {"gitBranch": "HEAD"}, None),
        ("git push", {"gitBranch": "main"}, "deny"),
        ("git push origin main", {"gitBranch": "feature"}, "deny"),
        ("git push origin main", {}, "deny"),
        ("git push", {}, "unjudged"),
        ("rm draft.md", {"gitBranch": "main"}, "ask"),
        ("rm draft.md", {"gitBranch": "feature"}, "unjudged"),
        ("rm draft.md", {"gitBranch": "main", "timestamp": "2025-03-04T05:06:07Z"}, "unjudged"),
        ("cat .env", {"gitBranch": "feature", "timestamp": "2025-03-04T05:06:07Z"}, "deny"),
    ],
)
def test_a_call_is_judged_on_its_own_branch_or_set_apart(sandbox, line, recorded, verdict):
    sandbox.commit_all()
    sandbox.git("remote", "add", "origin", "https://example.invalid/shop.git")
    sandbox.write("draft.md", "unsaved")
    sandbox.write(".env", "API_KEY=hunter2x")
    report = replay(save(sandbox, [call(sandbox.project, command=line) | recorded]))
    assert [group["verdict"] for group in report["groups"]] == ([verdict] if verdict else [])
    assert [report[key] for key in ("denied", "asked", "unjudged")] == [
        verdict == each for each in ("deny", "ask", "unjudged")
    ]


def test_the_rules_that_are_set_apart_exist():
    assert RULES.keys() >= set(STATE_RULES)


def test_another_hook_that_asks_git_cannot_judge_a_call_on_another_branch(sandbox):
    sandbox.commit_all()
    on_main = 'test "$(git branch --show-current)" != main || exit 2'
    sandbox.write(
        ".claude/settings.json", on("PreToolUse", command(on_main), command("! grep -q yarn || exit 2"))
    )
    lines = {"ls": "feature", "pwd": "main", "yarn": "feature"}
    save(sandbox, [call(sandbox.project, command=line) | {"gitBranch": name} for line, name in lines.items()])
    report = replay("--with", "all")
    assert (report["denied"], report["unjudged"]) == (2, 1)


def test_an_example_shows_the_stopped_part_with_its_date_and_session(sandbox):
    sandbox.write(CONFIG, PNPM)
    line = f"cat > a <<END\n{'text ' * 200}\nEND\ncd web && echo {'x' * 90} && TOKEN=hunter2x npm ci | tail"
    recorded = {"timestamp": "2025-03-04T05:06:07.000Z", "sessionId": "0a1b2c3d"}
    save(sandbox, [call(sandbox.project, command=line) | recorded])
    assert "... TOKEN=*** npm ci | tail\n         2025-03-04 05:06 UTC, session 0a1b2c3d" in verb("replay")
    assert replay()["groups"][0]["examples"][0]["session"] == "0a1b2c3d"


@pytest.mark.parametrize(
    "line",
    [
        "for a in b; do echo FILLER; npm ci; done",
        "if true; then echo FILLER; else npm ci; fi",
        "(echo FILLER && npm ci)",
        'bash -c "echo FILLER; npm ci"',
        "echo FILLER | npm ci",
        "echo FILLER $(npm ci)",
        "echo 'FILLER; npm ci --not-run'; npm ci",
    ],
)
def test_an_example_starts_at_the_stopped_part_inside_a_compound_command(sandbox, line):
    sandbox.write(CONFIG, PNPM)
    line = line.replace("FILLER", "x" * 600)
    session(sandbox, line)
    assert replay()["groups"][0]["examples"][0]["part"] == line[line.rindex("npm ci") :]


@pytest.mark.parametrize(
    ("file", "content"),
    [
        (".claude/settings.json", on("PreToolUse", command("touch ran"))),
        (CONFIG, '[python]\nhooks = ["team.py"]'),
    ],
)
def test_trust_is_needed_only_to_start_another_hook(sandbox, file, content):
    session(sandbox, "ls")
    sandbox.write("team.py", "open('ran', 'w')")
    assert "1 call" in verb("replay", "--with", "all")
    sandbox.write(file, content)
    assert "1 call" in verb("replay")
    assert "not trusted" in verb("replay", "--with", "all", status=2)
    assert not (sandbox.project / "ran").exists()


def test_a_candidate_shows_only_what_would_change(sandbox):
    sandbox.write(CONFIG, PNPM + ASK)
    candidate = sandbox.write(
        "new.toml", ASK + '[[rule]]\nname = "no-yarn"\ncommand = "yarn *"\ndeny = "No."'
    )
    session(sandbox, "npm i", "make x", "yarn add a", "yarn add b", "ls")
    report = replay("--config", candidate)
    assert groups(report) == [("pass", "deny", "no-yarn", 2), ("deny", "pass", "pnpm", 1)]
    assert report["changed"] == 3
    assert "pass -> deny  no-yarn: 2 calls" in verb("replay", "--trust", "--config", candidate)


def test_other_hooks_run_only_on_request(sandbox):
    hook = "from hookwright import *\n@hook\ndef mine(event: PreToolUse):\n    return 1 / 0\n"
    sandbox.write("team.py", hook)
    sandbox.write(CONFIG, '[python]\nhooks = ["team.py"]')
    sandbox.write(
        ".claude/settings.json", on("PreToolUse", command("exit 2"), {"type": "prompt", "prompt": "Safe?"})
    )
    session(sandbox, "ls")
    assert len(replay()["not_asked"]) == 3
    assert groups(replay("--with", "exit")) == [(None, "deny", "exit 2", 1)]
    report = replay("--with", "all", status=1)
    assert (report["not_asked"], report["failed"]) == (["Safe?"], 1)
    assert "No PreToolUse hook has" in verb("replay", "--trust", "--with", "typo", status=2)


def test_the_projects_sessions_and_subagents_count_once_each(sandbox):
    project = sandbox.project
    first, nested = call(project, command="a"), call(project, command="b")
    progress = row("progress", project, data={"type": "agent_progress", "message": nested})
    save(sandbox, [first, progress])
    save(sandbox, [first, call(project, command="c")], name="resumed.jsonl")
    save(sandbox, [nested, call(project, command="d")], name="s/subagents/agent-1.jsonl")
    save(sandbox, [call(project, command="e")], name="agent-2.jsonl")
    namesake = project.parent.with_name(f"{project.parent.name}_project")  # its sessions share the folder
    save(sandbox, [call(namesake, command="g")], name="theirs.jsonl")
    for folder in (project / "web", project.with_name("project-old")):
        save(sandbox, [call(folder, command="f")], project=folder)
    assert replay()["calls"] == 6
    assert replay(save(sandbox, [first]))["calls"] == 3
    os.utime(save(sandbox, [first], name="resumed.jsonl"), (0, 0))
    assert replay()["transcripts"] - replay("--since", "1d")["transcripts"] == 1


def test_a_session_from_another_machine_is_judged_in_this_project(sandbox):
    sandbox.write(CONFIG, '[[rule]]\nname = "vendor"\npath = "/vendor/"\ndeny = "No."')
    there = "/Users/nobody/shop"
    paths = (f"{there}/vendor/a", "vendor/b", f"{there}-old/vendor/c")
    assert (
        replay(save(sandbox, [call(there, "Write", file_path=path, content="") for path in paths]))["denied"]
        == 2
    )


def test_a_deeply_nested_input_from_another_machine_is_judged(sandbox):
    nested = json.loads("[" * 600 + "]" * 600)
    assert replay(save(sandbox, [call("/Users/nobody/shop", "mcp__db__query", filter=nested)]))["calls"] == 1


def test_damaged_lines_are_counted_and_odd_rows_passed_over(sandbox, monkeypatch):
    monkeypatch.setattr(transcripts, "MAX_LINE", 5000)
    good = [json.dumps(call(sandbox.project, command=text)).encode() for text in ("ls", "echo \ud800", "pwd")]
    damaged = [b"{not json}", good[0][:80], b"\xff\xfe\x00", b"[1]", b"[" * 4000, b"x" * 12_000]
    odd = [{}, {"type": "assistant", "message": "text"}, {"type": "progress", "data": [], "cwd": 5}]
    odd += [
        row("assistant", "/", message={"content": [None, {"type": "tool_use", "name": "Bash", "input": 1}]})
    ]
    report = replay(save(sandbox, [b"\xef\xbb\xbf" + good[0], b"", *damaged, good[1] + b"\r", *odd, good[2]]))
    assert (report["calls"], report["damaged_lines"]) == (3, len(damaged))


def test_a_file_that_is_no_transcript_does_not_pass_for_an_empty_one(sandbox):
    file = session(sandbox, "echo é", "ls")
    file.write_text(file.read_text(), encoding="utf-16")
    output = verb("replay", "--trust", status=1)
    assert "a transcript is UTF-8" in output
    assert f"{file}:1" in output


def test_git_is_asked_each_question_once(sandbox, monkeypatch):
    sandbox.commit_all()
    sandbox.write("draft.md", "unsaved")
    count = sandbox.base / "count"
    spy = sandbox.write("../bin/git", f'#!/bin/sh\necho >>{count}\nexec {shutil.which("git")} "$@"\n')
    monkeypatch.setenv("PATH", f"{spy.parent}{os.pathsep}{os.environ['PATH']}")
    asked = []
    for repeats in (1, 20):
        count.write_text("")
        assert replay(session(sandbox, *["rm draft.md"] * repeats))["asked"] == repeats
        asked.append(len(count.read_text()))
    assert asked[0] == asked[1] > 0


def test_memory_does_not_grow_with_the_transcript(sandbox, request):
    gc.disable()  # the program itself collects hardly more often
    request.addfinalizer(gc.enable)

    def peak(calls):
        made = (call(sandbox.project, command=f"ls {number} | tail") for number in range(calls))
        file = save(sandbox, (each for one in made for each in (one, result(one, "x" * 5000))))
        tracemalloc.start()
        try:
            assert replay(file)["calls"] == calls
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)
    assert peak(500) < peak(50) * 1.2


def test_percentiles_are_right_to_one_percent():
    times = Times()
    for milliseconds in range(1, 201):
        times.add(milliseconds / 1000)
    assert [times.milliseconds(0.5), times.milliseconds(0.95)] == pytest.approx([100, 190], rel=0.01)


def test_wrong_use_is_named(sandbox):
    assert "no transcript" in verb("replay", "--trust", status=2)
    assert "0 calls in 1 transcript" in verb("replay", "--trust", sandbox.write("empty.jsonl"))
    session(sandbox, "ls")
    assert "1 call in" in verb("replay")
    assert "bad.toml:1" in verb(
        "replay", "--trust", "--config", sandbox.write("bad.toml", "[gaurd]"), status=2
    )
    assert not Path(sandbox.home / ".local").exists()
