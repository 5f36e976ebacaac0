"""What each event costs when it leaves nothing to do: with the default hooks, and with a user's Python."""

import itertools
import json

from benchmarks.harness import Row, interleave, process
from benchmarks.speed.launcher import FLOOR, HARMLESS, PYTHON_HOOK, project, settle, settle_after_fork

OUTPUT = "src/app.py:12:    # TODO: a line that a search has found\n" * 20
_numbers = itertools.count()


def measure(box):
    alone, team = project(box), project(box.with_project("team"), PYTHON_HOOK.format(imports=""))
    with_python = ", with a Python hook on Bash"
    yield from _rows(alone, _within_a_turn, "", goal=2, rounds=60, pause=settle)
    yield from _rows(alone, _around_a_prompt, "", goal=2, rounds=30, pause=settle_after_fork)
    yield from _rows(team, _within_a_turn, with_python, goal=3.5, rounds=20, pause=settle_after_fork)
    yield from _rows(team, _around_a_prompt, with_python, goal=3.5, rounds=15, pause=settle_after_fork)


def _rows(launcher, events, setup, *, goal, rounds, pause):
    jobs = dict(events(launcher)) | {FLOOR: _Event(launcher, "PreToolUse", command="cat >/dev/null")}
    try:
        launcher.warm_up()
        timings = interleave(jobs, rounds, before=pause)
    finally:
        launcher.stop()
    floor = timings.pop(FLOOR).median
    for name, timing in timings.items():
        yield Row(f"{name}{setup}", timing.median, FLOOR, floor, goal)


def _within_a_turn(launcher):
    path = str(launcher.sandbox.project / "src/0/0.py")
    read = {"tool_name": "Read", "tool_input": {"file_path": path}}
    content = {"type": "text", "file": {"filePath": path, "content": OUTPUT}}
    result = {"stdout": OUTPUT, "stderr": ""}
    batch = [{"tool_name": "Bash", "tool_input": {"command": HARMLESS}, "tool_response": OUTPUT}]
    before = _Event(launcher, "PreToolUse")
    yield "Before a command that reads", _Event(launcher, "PreToolUse")
    yield "After it", _Event(launcher, "PostToolUse", follows=before, tool_response=result)
    yield "Before a Read", _Event(launcher, "PreToolUse", **read)
    yield "After a Read", _Event(launcher, "PostToolUse", **read, tool_response=content)
    yield "After a batch of calls", _Event(launcher, "PostToolBatch", tool_calls=batch)
    yield "A permission prompt", _Event(launcher, "PermissionRequest", **read)
    yield "The end of a turn", _Event(launcher, "Stop")


def _around_a_prompt(launcher):
    """A prompt's scan forks, which slows the events after it. So each comes in the order of a session."""
    prompt = _Event(launcher, "UserPromptSubmit", prompt="Go on.")
    stop = _Event(launcher, "Stop", follows=prompt, pause=settle_after_fork)
    yield (
        "A prompt, after a turn without calls",
        _Event(launcher, "UserPromptSubmit", follows=stop, prompt="Go on."),
    )
    yield "A turn's first command", _Event(launcher, "PreToolUse", follows=prompt)


class _Event:
    """A job that sends one event to the entry that `init` wrote, and fails if a hook says anything."""

    def __init__(self, launcher, name, *, command=None, follows=None, pause=lambda: None, **fields):
        entries = json.loads((launcher.sandbox.project / ".claude/settings.json").read_text())["hooks"]
        self._launcher, self._name, self._fields = launcher, name, fields
        self._command = command or entries[name][0]["hooks"][0]["command"]
        self._earlier, self._pause = follows, pause

    def prepare(self, call=None):
        call = call or f"toolu_{next(_numbers)}"
        if self._earlier:
            self._earlier.prepare(call)
            self._earlier()
            self._pause()
        fields = {"tool_use_id": call, "transcript_path": "/dev/null", **self._fields}
        payload = self._launcher.payload(self._name, HARMLESS, **fields)
        box, env = self._launcher.sandbox, self._launcher.env
        self._run = process(box, "sh", "-c", self._command, stdin=payload, env=env)

    def __call__(self):
        if reply := self._run():
            raise RuntimeError(f"{self._name} got {reply}")
