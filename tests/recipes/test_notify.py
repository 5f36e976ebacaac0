import json
import os
import sys
import time

import pytest

from hookwright import Stop, block, hook
from hookwright.recipes import notify
from tests.support.agent import Agent, need, write
from tests.support.notification_server import NotificationServer

AWKWARD = '-x "a" \\n <b>&amp; $(touch ran); é'
PROMPT = ("UserPromptSubmit", {})
STOP = ("Stop", {"last_assistant_message": "All\ndone."})
IDLE = ("Notification", {"notification_type": "idle_prompt", "message": "Idle"})
PERMISSION = ("Notification", {"notification_type": "permission_prompt", "message": "May I?"})
MINUTE = ("", {})


def agent_in(project, **options):
    return Agent(project, notify.hooks(notify.Options(**options)))


def ask_permission(agent, message=AWKWARD):
    return agent.fire("Notification", notification_type="permission_prompt", message=message)


def stop_with(kind):
    return ("Stop", {"background_tasks": [{"type": kind, "status": "running"}]})


def record_calls(sandbox, monkeypatch, program):
    """Stand in for a program of another system, and return the file that holds its last call."""
    log = sandbox.base / "call.json"
    code = f"import json, os, sys; json.dump([sys.argv[1:], dict(os.environ)], open({str(log)!r}, 'w'))"
    write(sandbox.base / "bin" / program, f"#!{sys.executable}\n{code}\n")
    monkeypatch.setenv("PATH", str(sandbox.base / "bin"), prepend=os.pathsep)
    return log


@pytest.mark.parametrize(
    ("steps", "messages"),
    [
        ([PROMPT, PERMISSION], ["May I?"]),
        ([PROMPT, STOP], []),
        ([PROMPT, STOP, MINUTE, IDLE], ["Idle"]),
        ([PROMPT, MINUTE, STOP, MINUTE, IDLE], ["Finished: All done."]),
        ([PROMPT, MINUTE, STOP, STOP], ["Finished: All done."]),
        ([PROMPT, MINUTE, STOP, PROMPT, STOP, MINUTE, IDLE], ["Finished: All done.", "Idle"]),
        ([PROMPT, PERMISSION, MINUTE, STOP], ["May I?", "Finished: All done."]),
        ([PROMPT, MINUTE, ("SubagentStop", {})], []),
        ([("Notification", {"notification_type": "auth_success", "message": "In"})], []),
        ([PROMPT, MINUTE, stop_with("subagent"), MINUTE, IDLE], []),
        ([PROMPT, MINUTE, stop_with("subagent"), STOP], ["Finished: All done."]),
        ([PROMPT, MINUTE, stop_with("shell")], ["Finished"]),
        ([PROMPT, ("StopFailure", {"error": "rate_limit"}), IDLE], ["Stopped by an error: rate_limit"]),
    ],
)
def test_the_user_is_called_once_and_only_when_needed(sandbox, monkeypatch, steps, messages):
    monkeypatch.setenv("TERM_PROGRAM", "iTerm.app")
    agent, replies, clock = agent_in(sandbox.project), [], [time.time()]
    monkeypatch.setattr(time, "time", lambda: clock[0])
    for name, fields in steps:
        if name:
            replies.append(agent.fire(name, **fields))
        else:
            clock[0] += 60
    assert list(filter(None, replies)) == [{"terminalSequence": f"\x1b]9;project: {m}\a"} for m in messages]


def test_a_stop_that_an_earlier_hook_blocked_calls_nobody(sandbox):
    @hook
    def keep_going(event: Stop):
        return None if event.stop_hook_active else block("Not yet.")

    agent = Agent(sandbox.project, [keep_going], notify.hooks(notify.Options(after=0)))
    agent.fire("UserPromptSubmit")
    assert "terminalSequence" not in agent.stop()
    assert agent.stop(stop_hook_active=True) == {"terminalSequence": "\a"}


def test_a_made_up_event_calls_nobody(sandbox):
    assert ask_permission(Agent(sandbox.project, notify.hooks(notify.Options()), testing=True)) == {}


@pytest.mark.parametrize(
    ("env", "sequence"),
    [
        ({"TERM": "xterm-256color"}, "\a"),
        ({"TERM": "xterm-ghostty"}, "\x1b]777;notify;project;a,b ]52,c\a"),
        ({"LC_TERMINAL": "iTerm2"}, "\x1b]9;project: a,b ]52,c\a"),
        (
            {"TERM": "xterm-kitty"},
            "\x1b]99;i=hookwright:d=0;project\x1b\\\x1b]99;i=hookwright:p=body;a,b ]52,c\x1b\\",
        ),
    ],
)
def test_over_ssh_the_terminal_is_used_and_text_stays_text(sandbox, monkeypatch, env, sequence):
    log = record_calls(sandbox, monkeypatch, "notify-send")
    os.environ.update(env, SSH_CONNECTION="a 1 b 22", DISPLAY=":0")
    assert ask_permission(agent_in(sandbox.project), "a;b\a\x1b]52;c\x9c") == {"terminalSequence": sequence}
    assert not log.exists()


@pytest.mark.parametrize("script", [None, "#!/bin/sh\nexit 1\n"])
def test_a_desktop_program_that_is_missing_or_fails_gives_way_to_the_terminal(sandbox, script):
    if script:
        write(sandbox.base / "bin/notify-send", script)
    os.environ.update(DISPLAY=":0", PATH=str(sandbox.base / "bin"))
    assert ask_permission(agent_in(sandbox.project)) == {"terminalSequence": "\a"}


def test_the_call_on_macos(sandbox, monkeypatch):
    log = record_calls(sandbox, monkeypatch, "osascript")
    monkeypatch.setattr(sys, "platform", "darwin")
    assert ask_permission(agent_in(sandbox.project)) == {}
    assert json.loads(log.read_text())[0] == [
        *("-e", "on run argv"),
        *("-e", "display notification (item 2 of argv) with title (item 1 of argv)"),
        *("-e", "end run"),
        *("--", "project", AWKWARD),
    ]


def test_the_call_on_windows():
    call = notify.desktop_call("project", AWKWARD, "win32")
    *options, script = call.argv
    assert options == ["powershell.exe", "-NoProfile", "-NonInteractive", "-Command"]
    assert script.split("; ") == [
        "$ErrorActionPreference = 'Stop'",
        "$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications,"
        " ContentType = WindowsRuntime]",
        "$xml = $manager::GetTemplateContent('ToastText02')",
        "$lines = $xml.GetElementsByTagName('text')",
        "$lines.Item(0).InnerText = $env:HOOKWRIGHT_TITLE",
        "$lines.Item(1).InnerText = $env:HOOKWRIGHT_BODY",
        r"$app = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe'",
        "$manager::CreateToastNotifier($app).Show([Windows.UI.Notifications.ToastNotification]::new($xml))",
    ]
    assert (call.env["HOOKWRIGHT_TITLE"], call.env["HOOKWRIGHT_BODY"]) == ("project", AWKWARD)


def test_wsl_hands_the_texts_over_to_windows(sandbox, monkeypatch):
    log = record_calls(sandbox, monkeypatch, "powershell.exe")
    monkeypatch.setenv("WSL_DISTRO_NAME", "Debian")
    assert ask_permission(agent_in(sandbox.project)) == {}
    env = json.loads(log.read_text())[1]
    assert [env[name] for name in env["WSLENV"].split(":")] == ["project", AWKWARD]


def test_the_real_notify_send_delivers_the_text_as_data(sandbox, monkeypatch):
    need("notify-send")
    with NotificationServer(sandbox.base, need("dbus-daemon")) as server:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", server.address)
        assert ask_permission(agent_in(sandbox.base / "Zoë's shop")) == {}
    body = '-x "a" \\n &lt;b&gt;&amp;amp; $(touch ran); é'
    assert server.shown == [("hookwright", "Zoë's shop", body)]
