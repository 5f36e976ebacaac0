"""What `init` takes, and what a call costs through Codex's and Gemini's entries."""

import json
import os
import sys

from benchmarks.harness import Row, interleave, process
from benchmarks.speed.launcher import HARMLESS, settle
from tests.support.launching import Launcher

EVENTS = {
    "Claude Code": (".claude/settings.json", "PreToolUse"),
    "Codex": (".codex/hooks.json", "PreToolUse"),
    "Gemini": (".gemini/settings.json", "BeforeTool"),
}


def measure(box):
    os.environ.update(box.env)
    for number in range(100):
        box.write(f"src/{number}.py", "one\n")
    box.commit_all()
    yield from _init(box)
    process(box, "hookwright", "init", "--host", "claude,codex,gemini")()
    launcher = Launcher(box)
    try:
        launcher.warm_up()
        yield from _calls(launcher)
    finally:
        launcher.stop()


def _init(box):
    rules = [f"Bash(tool{number} *)" for number in range(5000)]
    for what, settings in (
        ("empty settings", {}),
        ("5,000 permission rules", {"permissions": {"allow": rules}}),
    ):
        jobs = {"init": process(box, "hookwright", "init"), "python": process(box, sys.executable, "-c", "")}
        timings = interleave(jobs, 5, lambda content=settings: box.write(".claude/settings.json", content))
        yield Row(f"`init`, {what}", timings["init"].median, "Python's start", timings["python"].median)


def _calls(launcher):
    jobs = {
        "Claude Code": _call(launcher, "Claude Code", "Bash", HARMLESS),
        "Harmless command in Codex": _call(launcher, "Codex", "Bash", HARMLESS),
        "Harmless command in Gemini": _call(launcher, "Gemini", "run_shell_command", HARMLESS),
        "A Codex patch of one file": _call(launcher, "Codex", "apply_patch", _patch(1)),
        "A Codex patch of 100 files": _call(launcher, "Codex", "apply_patch", _patch(100)),
    }
    timings = interleave(jobs, rounds=50, before=settle)
    claude = timings.pop("Claude Code").median
    for what, timing in timings.items():
        yield Row(what, timing.median, "a harmless command in Claude Code", claude)


def _patch(files):
    changes = "".join(f"*** Update File: src/{number}.py\n@@\n-one\n+two\n" for number in range(files))
    return f"*** Begin Patch\n{changes}*** End Patch"


def _call(launcher, host, tool, command):
    """A job that runs the host's entry in the shell that the host uses, and fails if a hook objects."""
    box, (name, event) = launcher.sandbox, EVENTS[host]
    entry = json.loads((box.project / name).read_text())["hooks"][event][0]["hooks"][0]["command"]
    payload = launcher.payload(event, tool_name=tool, tool_input={"command": command})
    env = launcher.env | {"GEMINI_PROJECT_DIR": str(box.project)}
    run = process(box, "sh" if host == "Claude Code" else "bash", "-c", entry, stdin=payload, env=env)

    def job():
        if reply := run():
            raise RuntimeError(f"{host} got {reply}")

    return job
