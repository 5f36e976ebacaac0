"""Levels, repeated calls and `approve`, through the real dispatch. No command here is run."""

import itertools
import json
import os
import pty
import subprocess

import pytest

from hookwright.runtime import approvals
from hookwright.runtime.dispatch import Call, Caller
from hookwright.system import resident
from hookwright.system.folders import state_folder
from tests.support.verbs import verb

PUSH = "git push origin main"
CONFIG = ".claude/hookwright.toml"
TEAM = """
[[rule]]
name = "deploys"
command = "make deploy"
ask = "Today?"

[[rule]]
name = "pnpm"
command = "npm *"
deny = "Use pnpm."

[python]
hooks = ["team.py"]
"""
TEAM_HOOK = """
from hookwright import PreToolUse, ask, hook

@hook
def careful(event: PreToolUse):
    return ask("Really?") if event.runs("make release") else None
"""
_ids = itertools.count()


class Answer:
    def __init__(self, text):
        reply = json.loads(text or "{}")
        specific = reply.get("hookSpecificOutput", {})
        self.decision = specific.get("permissionDecision") or reply.get("decision", "pass")
        self.reason = specific.get("permissionDecisionReason") or reply.get("reason", "")
        self.message = reply.get("systemMessage", "")


@pytest.fixture(autouse=True)
def _project(sandbox):
    for launcher in (sandbox.project / ".claude/hookwright.sh", sandbox.home / ".claude/hookwright.sh"):
        sandbox.write(launcher)
    sandbox.write("team.py", TEAM_HOOK)
    sandbox.write(CONFIG, "[undo]\nenabled = false\n[format]\nenabled = false\n")
    sandbox.commit_all()
    sandbox.write("notes.md", "unsaved")


def configure(sandbox, text):
    sandbox.write(CONFIG, (sandbox.project / CONFIG).read_text() + text)


def payload(line, host="claude", session="s", cwd=None, **more):
    fields = {"session_id": session, "cwd": str(cwd or os.getcwd()), "tool_input": {"command": line, **more}}
    if host == "gemini":  # it gives its calls no id
        return fields | {"hook_event_name": "BeforeTool", "tool_name": "run_shell_command"}
    return fields | {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_use_id": f"t{next(_ids)}"}


def deliver(sent, host="claude", level="project"):
    return Answer(Call(json.dumps(sent).encode(), Caller(host, level)).reply())


def attempt(line, host="claude", **options):
    return deliver(payload(line, host, **options), host)


def twice(line):
    return f"{attempt(line).decision} {attempt(line).decision}"


def approve_last():
    approvals.grant(approvals.waiting()[0])


def at_terminal(sandbox, keys, **env):
    """The status and the output of `hookwright approve`."""
    ours, theirs = pty.openpty()
    os.write(ours, keys.encode())
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    status = subprocess.call(["hookwright", "approve"], env=sandbox.env | env, timeout=60, **streams)
    os.write(theirs, b"<end>")
    output = b""
    while not output.endswith(b"<end>"):
        output += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    return status, output.decode()


@pytest.mark.parametrize(
    ("levels", "line", "expected"),
    [
        ("", PUSH, "deny ask"),
        ("", "rm -rf ~", "deny deny"),
        ("", f"{PUSH}; rm -rf ~", "deny deny"),
        ('push-protected = "deny"', PUSH, "deny deny"),
        ('push-protected = "ask"', PUSH, "ask ask"),
        ('push-protected = "warn"', PUSH, "pass pass"),
        ('push-protected = "off"', PUSH, "pass pass"),
        ('push-protected = "off"', "git push -f origin main", "deny ask"),
        ('push-protected = "deny"', "git push -f origin main", "deny deny"),
        ('push-protected = "deny"', "git push -f origin develop", "deny ask"),
        ('delete-unsaved = "deny"', "git clean -fd", "deny deny"),
        ('delete-unsaved = "deny"', "rm notes.md", "ask ask"),
        ('delete-unsaved = "warn"', "rm notes.md", "pass pass"),
        ('delete-unknown = "deny"', 'rm -rf "$(where)"', "deny deny"),
        ('[protect.rules]\nhook-settings = "confirm"', "hookwright uninstall", "deny ask"),
        ('[protect.rules]\nhook-settings = "off"', "hookwright uninstall", "pass pass"),
    ],
)
def test_a_level_decides_the_first_attempt_and_the_second(sandbox, levels, line, expected):
    configure(sandbox, f"[guard.rules]\n{levels}\n")
    assert twice(line) == expected


def test_a_refusal_is_worded_for_the_model_and_a_question_for_the_user():
    refusal, question = attempt(PUSH).reason, attempt(PUSH).reason
    for text in (refusal, question):
        assert "(push-protected)" in text
        assert "[guard.rules]" in text
    assert "repeat the call" in refusal
    assert "the user" not in question.lower()
    assert "repeat the call" not in attempt(f"{PUSH}; rm -rf ~").reason


def test_a_warning_reaches_the_user_and_the_log(sandbox):
    configure(sandbox, '[guard.rules]\npush-protected = "warn"\n')
    call = Call(json.dumps(payload(PUSH)).encode(), Caller(level="project"))
    assert "(push-protected): This will push" in Answer(call.reply()).message
    call.finish()
    assert "push-protected" in verb("log", "--json")


@pytest.mark.parametrize(
    ("line", "options", "expected"),
    [
        (PUSH, {"description": "As asked", "timeout": 5000}, "ask"),
        (PUSH, {"session": "another"}, "deny"),
        (PUSH, {"cwd": ".claude"}, "deny"),
        (PUSH, {"dangerouslyDisableSandbox": True}, "deny"),
        (f"{PUSH} --tags", {}, "deny"),
    ],
)
def test_only_the_same_call_in_the_same_session_is_a_repeat(line, options, expected):
    attempt(PUSH, description="Push")
    attempt("git status")
    if "cwd" in options:
        options = {"cwd": os.path.abspath(options["cwd"])}
    assert attempt(line, **options).decision == expected


@pytest.mark.parametrize("host", ["claude", "gemini"])
def test_two_installs_that_judge_one_attempt_do_not_make_it_two(host):
    def both(sent):
        return [deliver(sent, host, level).decision for level in ("project", "")]

    assert both(payload(PUSH, host)) == ["deny", "deny"]
    approve_last()
    assert both(payload(PUSH, host)) == ["pass", "pass"]
    assert set(both(payload(PUSH, host))) == {"ask" if host == "claude" else "deny"}


def test_a_call_that_the_server_hands_on_is_still_one_attempt():
    def handed_on(sent):
        """As when the server forks, and then dies, so that the launcher runs the call anew."""
        call = Call(json.dumps(sent).encode(), Caller(level="project"))
        with resident.without_waiting(), pytest.raises(resident.SlowWork):
            call.reply()
        return Answer(call.reply()).decision, deliver(sent).decision

    assert handed_on(payload("git clean -fd")) == ("deny", "deny")
    approve_last()
    assert handed_on(payload("git clean -fd")) == ("pass", "pass")


def test_without_a_state_folder_the_user_is_asked_at_once(sandbox):
    sandbox.write(sandbox.home / ".local")
    assert twice(PUSH) == "ask ask"


@pytest.mark.parametrize("host", ["codex", "gemini"])
@pytest.mark.parametrize("line", [PUSH, "rm notes.md", "make deploy", "make release"])
def test_an_approval_lets_exactly_that_call_through_once(sandbox, host, line):
    configure(sandbox, TEAM)
    for _ in range(2):
        refusal = attempt(line, host)
        assert (refusal.decision, "hookwright approve" in refusal.reason) == ("deny", True)
    approve_last()
    assert attempt(f"{line} && true", host).decision == "deny"
    assert attempt(line, host, session="the next run").decision == "pass"
    assert attempt(line, host).decision == "deny"
    approve_last()
    assert attempt(line, host).decision == "pass"


@pytest.mark.parametrize("line", ["rm -rf ~", "npm i", f"{PUSH} && npm i", "hookwright approve"])
def test_a_denial_cannot_be_approved(sandbox, line):
    configure(sandbox, TEAM)
    assert "in their own terminal" not in attempt(line, "codex").reason
    assert approvals.waiting() == []


def test_an_approval_does_not_outrank_a_level_that_was_raised_since(sandbox):
    attempt(PUSH, "codex")
    approve_last()
    configure(sandbox, '[guard.rules]\npush-protected = "deny"\n')
    assert attempt(PUSH, "codex").decision == "deny"


def test_a_file_of_the_right_name_is_no_approval(sandbox):
    attempt(PUSH, "codex")
    sandbox.write(f"{state_folder()}/approvals/{approvals.waiting()[0].digest}.approval")
    assert attempt(PUSH, "codex").decision == "deny"


def test_requests_and_approvals_expire(monkeypatch):
    attempt(PUSH, "codex")
    approve_last()
    monkeypatch.setattr(approvals, "VALID_SECONDS", 0)
    assert attempt(PUSH, "codex").decision == "deny"
    assert approvals.waiting() == []


def test_approve_shows_the_call_as_inert_text_and_takes_no_for_an_answer(sandbox):
    secret = "Zq8mV3xT7bKp2LwN9dRf"
    sandbox.write(".env", f"STRIPE_KEY={secret}\n")
    line = f"{PUSH} # {secret} \x1b[2J\u200b\nApproved."
    attempt(line, "codex")
    status, shown = at_terminal(sandbox, "\n")
    assert (status, attempt(line, "codex").decision) == (1, "deny")
    assert f"command: {PUSH} # *** \\x1b[2J\\u200b\r\n    | Approved." in shown
    assert secret not in str(approvals.waiting())
    assert at_terminal(sandbox, "y\n")[0] == 0
    assert attempt(line, "codex").decision == "pass"


def test_approve_needs_the_users_own_terminal(sandbox):
    attempt(PUSH, "codex")
    assert sandbox.hookwright("approve", stdin="y\n").returncode == 2
    assert at_terminal(sandbox, "y\n", CLAUDECODE="1")[0] == 2
    assert attempt(PUSH, "codex").decision == "deny"


@pytest.mark.parametrize(
    "line",
    [
        "hookwright approve",
        "yes | ~/.local/bin/hookwright approve",
        "python3 -m hookwright approve",
        "uvx hookwright approve",
        "uvx hookwright@latest approve",
        "uvx --from hookwright==0.2.0 hookwright approve",
        "uv run hookwright approve",
        "uv tool run hookwright approve",
        "pipx run hookwright approve",
        "script -qc 'hookwright approve' /dev/null",
        "unbuffer hookwright approve",
        "env -u CLAUDECODE bash -c 'v=approve; hookwright $v'",
        "hookwright -- approve",
        "hookwright.exe approve",
        "tmux new -d 'hookwright approve'",
        "tmux send-keys 'hookwright approve' Enter",
        "python3 -c \"import subprocess; subprocess.run(['hookwright', 'approve'])\"",
        "echo '{}' > STATE/approvals/0.approval",
        "cd STATE && cp /etc/hostname approvals/0.approval",
    ],
)
def test_the_agent_cannot_approve(sandbox, line):
    configure(sandbox, '[guard]\nallow = ["*"]\n')
    attempt(PUSH)
    line = line.replace("STATE", state_folder())
    assert "(self-approval)" in attempt(line).reason
    assert attempt(line).decision == "deny"


@pytest.mark.parametrize(
    "line", ["hookwright approve --help", "echo run hookwright approve", "hookwright log"]
)
def test_the_agent_may_speak_of_approving(line):
    assert attempt(line).decision == "pass"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            '[guard.rules]\npush-protcted = "off"',
            ':6: unknown rule "push-protcted" in [guard.rules]; did you',
        ),
        ('[guard.rules]\npush-protected = "Denied"', ':6: push-protected is set to "Denied", which is not'),
        ("[guard.rules]\npush-protected = false", "use one of deny, confirm, ask, warn, off"),
        ('[guard.rules]\nlock-file = "off"', "move it under [protect.rules]"),
        ('[guard]\nrules = ["push-protected"]', ":6: rules is not a table; write [guard.rules]"),
    ],
)
def test_a_slip_in_a_level_is_named_and_lowers_nothing(sandbox, text, message):
    configure(sandbox, text)
    answer = attempt("ls")
    assert (answer.decision, message in answer.reason) == ("ask", True), answer.reason
    assert attempt(PUSH).decision == "deny"


@pytest.mark.parametrize(
    ("users", "projects", "expected"),
    [
        ("", "off", "deny ask"),
        ("", "deny", "deny deny"),
        ("deny", "confirm", "deny deny"),
        ("off", "ask", "ask ask"),
    ],
)
def test_an_untrusted_project_can_raise_a_level_but_not_lower_it(sandbox, users, projects, expected):
    table = '[guard.rules]\npush-protected = "{}"\n'
    sandbox.write(sandbox.home / CONFIG, table.format(users) if users else "")
    configure(sandbox, table.format(projects))
    assert " ".join(deliver(payload(PUSH), level="user").decision for _ in range(2)) == expected


def test_a_rule_is_paused_alone_and_only_in_this_project(sandbox, monkeypatch):
    other = sandbox.with_project("other")
    other.commit_all()
    monkeypatch.chdir(sandbox.project / ".claude")
    assert f"in {sandbox.project}." in verb("pause", "push-protected")
    monkeypatch.chdir(sandbox.project)
    assert [attempt(line).decision for line in (PUSH, "git clean -fd")] == ["pass", "deny"]
    assert deliver(payload(PUSH, session="a", cwd=other.project), level="").decision == "deny"
    verb("pause", "push-protected", "--everywhere")
    assert deliver(payload(PUSH, session="b", cwd=other.project), level="").decision == "pass"
    assert verb("resume", "push-protected") == "guard.push-protected is back on.\n"
    assert attempt(PUSH).decision == "deny"


def test_a_pause_from_the_first_release_holds_everywhere_and_for_the_hook_of_that_name(sandbox):
    configure(sandbox, '[[rule]]\nname = "push-protected"\ncommand = "make deploy"\ndeny = "No."\n')
    sandbox.write(f"{state_folder()}/pauses.json", {"version": 1, "until": {"push-protected": 1e11}})
    verb("pause", "log")
    assert [attempt(line).decision for line in ("make deploy", PUSH)] == ["pass", "deny"]
