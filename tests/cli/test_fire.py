import json
import re
import shlex
import shutil

import pytest
from click.testing import CliRunner

from hookwright.cli import cli
from hookwright.protocol.events import EVENTS
from tests.engine.support import on, prints, specific, wait_for
from tests.support.hooks import command
from tests.support.sandbox import ROOT

DENY = specific("PreToolUse", permissionDecision="deny")


def fire(*args, stdin=None):
    return CliRunner().invoke(cli, ["fire", *args], input=stdin, catch_exceptions=False)


@pytest.mark.skipif(not shutil.which("jq"), reason="the example's hooks need jq")
def test_the_example_does_what_its_readme_and_the_manual_say(sandbox):
    shutil.copytree(ROOT / "examples" / "plain-hooks", sandbox.project, dirs_exist_ok=True)
    sandbox.write("package.json", '{"a":1}')
    lines = re.findall("^hookwright fire (.*)", (sandbox.project / "README.md").read_text(), re.MULTILINE)
    guard, _, reminder, resumed = (fire(*shlex.split(line)).output for line in lines)
    assert re.sub(r"\d+ ms", "9 ms", guard) in (ROOT / "docs" / "engine.md").read_text()
    assert (sandbox.project / "package.json").read_text() == '{\n  "a": 1\n}\n'
    assert "to model   SessionStart:startup hook success: This project uses pnpm" in reminder
    assert 'matcher "startup|compact" does not match "resume"' in resumed


@pytest.mark.parametrize("event", EVENTS)
def test_every_event_can_be_fired_by_its_name(event, sandbox):
    sandbox.write(".claude/settings.json", on(event, command("cat > seen")))
    answer = json.loads(fire("--trust", "--json", event).output)
    assert json.loads((sandbox.project / "seen").read_text()) == answer["payload"]
    assert answer["payload"]["hook_event_name"] == event


@pytest.mark.parametrize(
    ("settings", "says", "status"),
    [
        (on("PreToolUse", command("echo Hello; " + prints(DENY)["command"])), "read as plain text", 0),
        (on("PreToolUse", prints({"permissionDecision": "deny"})), "unknown in that place", 0),
        (on("PreToolUse", prints(specific("PreToolUse", permissionDecision="no"))), "must be one of", 1),
        (on("PreToolUse", command("exit 1")), "exit 1 blocks nothing", 1),
        (on("PreToolUse", command("sleep 9", timeout=0.1)), "timed out after 0.1 s", 1),
        (on("PreToolUse", command("true", **{"if": "Bash(git *)"})), "does not match this call", 0),
        (on("PreToolUse", command("true"), command("true")), "runs once", 0),
        (on("PreToolUse", command("true"), disableAllHooks=True), "disableAllHooks is set", 0),
        (on("PreToolUse", command("true"), {"type": "command"}), "ignores the whole file", 1),
        ({"hooks": {"PreToolUse": [{"matcher": "bash", "hooks": [command("true")]}]}}, "also in case", 0),
        ({"hooks": {"PreToolUse": [{"matcher": "*sh", "hooks": [command("true")]}]}}, "no valid Java", 0),
        ({"PreToolUse": [{"hooks": [command("true")]}]}, "problem", 1),
        ({}, "no PreToolUse hook is set up", 0),
        (on("PreToolUse", command(r"printf '\033[2J'")), r"\x1b[2J", 0),
        (on("PreToolUse", command("seq 1000")), "[988 more lines]", 0),
    ],
)
def test_the_trace_says_why_nothing_was_stopped(settings, says, status, sandbox):
    sandbox.write(".claude/settings.json", settings)
    result = fire("--trust", "--bash", "ls")
    assert says in result.output
    assert result.exit_code == status


def test_nothing_runs_without_trust_or_in_a_dry_run(sandbox):
    sandbox.write(".claude/settings.json", on("PreToolUse", command("touch ran")))
    assert fire("--bash", "ls").exit_code == 2
    assert "would run  touch ran" in fire("--bash", "ls", "--dry-run").output
    assert json.loads(fire("--bash", "ls", "--dry-run", "--json").output)["handlers"][0]["line"] == 6
    assert not (sandbox.project / "ran").exists()


def test_a_partial_payload_on_stdin_is_completed(sandbox):
    answer = json.loads(
        fire("--trust", "--json", "Stop", stdin='\ufeff{"stop_hook_active": true}\r\n').output
    )
    assert (answer["payload"]["stop_hook_active"], answer["payload"]["cwd"]) == (True, str(sandbox.project))


@pytest.mark.parametrize(
    ("args", "stdin", "message"),
    [
        ([], "", "name an event"),
        ([], "{", "stdin is not valid JSON"),
        (["-"], "[]", "must be a JSON object"),
        (["Stopp"], None, 'did you mean "Stop"?'),
        (["Stop", "--set", "oops"], None, "FIELD=VALUE"),
        (["--tool", "Glob", "--input", "{"], None, "--input is not valid JSON"),
        (["Stop", "--skill", "absent"], None, "absent"),
    ],
)
def test_wrong_use_is_explained(args, stdin, message, sandbox):
    result = fire("--trust", *args, stdin=stdin)
    assert (result.exit_code, message in result.output) == (2, True)


def test_wait_shows_what_a_background_hook_delivers(sandbox):
    sandbox.write(".claude/settings.json", on("Stop", prints({"systemMessage": "Later."}, async_=True)))
    assert "to model   Stop hook additional context: Later." in fire("--trust", "Stop", "--wait").output


def test_a_background_hook_outlives_fire_and_can_still_print(sandbox):
    hook = command("until [ -e go ]; do sleep 0.05; done; seq 50000 && cat > seen", async_=True)
    sandbox.write(".claude/settings.json", on("Stop", hook))
    try:
        done = sandbox.hookwright("fire", "--trust", "Stop")
    finally:
        sandbox.write("go")
    assert (done.stderr, "left running" in done.stdout) == ("", True)
    seen = sandbox.project / "seen"
    wait_for(lambda: seen.exists() and "Stop" in seen.read_text())


def test_stdin_without_end_is_refused(sandbox):
    done = sandbox.run("sh", "-c", "hookwright fire --trust < /dev/zero")
    assert (done.returncode, "larger than 64 MB" in done.stderr) == (2, True)


def test_a_hook_with_accents_starts_in_an_ascii_locale(sandbox):
    sandbox.write(".claude/settings.json", on("Stop", command("echo é $A > seen"), env={"A": "ä"}))
    plain = ["env", "LC_ALL=C", "PYTHONUTF8=0", "PYTHONCOERCECLOCALE=0"]
    sandbox.run(*plain, "hookwright", "fire", "--trust", "Stop")
    assert (sandbox.project / "seen").read_text(encoding="utf-8") == "é ä\n"
