"""Short ways to write settings, and to watch processes."""

import json
import shlex
import time

import psutil

from hookwright.engine import Engine
from tests.support.hooks import command, group


def prints(output, **fields):
    return command(f"printf '%s\\n' {shlex.quote(json.dumps(output))}", **fields)


def specific(event, **fields):
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


def on(event, *handlers, **settings):
    """One group on one event, beside other settings."""
    return {"hooks": {event: [group(*handlers)]}, **settings}


def engine_for(sandbox, settings, /, **options):
    sandbox.write(".claude/settings.json", settings)
    return Engine.load(sandbox.project, trusted=True, **options)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def pids_in(path, count=1):
    """Wait until hooks have written that many process ids to the file."""
    wait_for(lambda: path.exists() and path.read_text().count("\n") >= count)
    return [int(line) for line in path.read_text().split()]


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
