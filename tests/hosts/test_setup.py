"""What holds for every host, and that a new one is a single file."""

import json
import sys

import pytest

from hookwright.install.hosts import HOSTS
from tests.support.launching import decision

NEW_HOST = """
from hookwright.hosts.common.setup import Setup

SETUP = Setup(
    "Novel", "Start it.", {"PreToolUse": "before"}, lambda: "", ".novel/hooks.json",
    lambda launch: {"type": "command", "command": f". ./{launch.launcher}"},
)
def to_claude(payload):
    call = {"tool_name": "Read", "tool_input": {"file_path": payload["read"]}}
    return [{"hook_event_name": "PreToolUse", **call}]
def from_claude(reply, payload):
    return {"stop": bool(reply)}
"""
WITH_IT = "from hookwright import __main__, hosts; hosts.__path__.append('more'); __main__.main()"


def test_a_module_is_all_that_a_new_host_needs(sandbox):
    sandbox.write("more/novel.py", NEW_HOST)
    sandbox.write(".env", "TOKEN=1\n")
    sandbox.run(sys.executable, "-c", WITH_IT, "init", "--host", "novel").check_returncode()
    assert list(json.loads((sandbox.project / ".novel/hooks.json").read_text())["hooks"]) == ["before"]
    done = sandbox.run(sys.executable, "-c", WITH_IT, "run", "--host", "novel", stdin={"read": ".env"})
    assert json.loads(done.stdout) == {"stop": True}


@pytest.mark.parametrize("host", HOSTS.values(), ids=HOSTS)
def test_the_agent_cannot_change_a_hosts_entries_unasked(sandbox, host):
    sandbox.hookwright("init", "--host", host.name).check_returncode()
    tool_input = {"file_path": str(host.settings_file("project", sandbox.project)), "content": "{}"}
    payload = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": tool_input}
    assert decision(json.loads(sandbox.hookwright("run", stdin=payload).stdout)) == "ask"
