"""Calls the launcher as a host does, and watches the server behind it."""

import contextlib
import json
import os
import subprocess
import time
from pathlib import Path

from hookwright.runtime import launcher
from hookwright.runtime.entry_commands import Invocation, either
from hookwright.runtime.server import control, loop

ENTRY = either(Invocation(failure="ask"))


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return value


def is_alive(pid):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return False


class Launcher:
    """A project with the launcher in it. The sandbox's environment must be this process's own."""

    def __init__(self, sandbox, shell=("sh",)):
        self.sandbox = sandbox
        self.shell = shell
        self.env = {**sandbox.env, "CLAUDE_PROJECT_DIR": str(sandbox.project), "HOOKWRIGHT_SERVER": ""}
        self.folder = Path(control.folder_of(str(sandbox.project)))
        sandbox.write(".claude/hookwright.sh", launcher.text())

    def payload(self, event="PreToolUse", command="ls", **fields):
        call = {"tool_name": "Bash", "tool_input": {"command": command}} if "ToolUse" in event else {}
        common = {"session_id": "s", "cwd": str(self.sandbox.project), "hook_event_name": event}
        return json.dumps({**common, **call, **fields})

    def start(self, payload, entry=ENTRY, cwd=None, **env):
        """The running launcher, which has been given its payload."""
        with open(self.sandbox.base / f"payload-{os.urandom(8).hex()}", "w+", encoding="utf-8") as file:
            os.unlink(file.name)
            file.write(payload)
            file.seek(0)
            return subprocess.Popen(
                [*self.shell, "-c", entry],
                stdin=file,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=cwd or self.sandbox.project,
                env={**self.env, **env},
                encoding="utf-8",
                start_new_session=True,
            )

    def finish(self, process):
        out, err = process.communicate(timeout=120)
        assert process.returncode == 0, err
        return json.loads(out) if out else {}

    def call(self, payload, **options):
        return self.finish(self.start(payload, **options))

    def warm_up(self):
        """The process id of the server, once it is ready."""
        self.call(self.payload())
        wait_until(lambda: len(list(self.folder.glob("slot.*"))) >= loop.SLOTS)
        return wait_until(lambda: self.server)

    @property
    def server(self):
        return next(iter(control.running(str(self.sandbox.project)).values()), None)

    def stop(self):
        stop_servers()


def decision(reply):
    return reply.get("hookSpecificOutput", {}).get("permissionDecision")


def reason(reply):
    return reply["hookSpecificOutput"]["permissionDecisionReason"]


def told(reply):
    return reply["hookSpecificOutput"]["additionalContext"]


def stop_servers():
    servers = control.running().values()
    control.stop()
    wait_until(lambda: not any(map(is_alive, servers)))
