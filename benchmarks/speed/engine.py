"""The engine beside bare spawns of the same commands, and its import beside another Python engine's.

Set BENCHMARK_DEEPAGENTS_PYTHON to the interpreter of an environment that has deepagents-code. Both
imports are then timed under that interpreter, so it needs hookwright too.
"""

import asyncio
import os
import subprocess
import sys
from collections.abc import Iterator

from benchmarks.harness import Row, interleave, process
from hookwright.engine import Engine, build_payload
from hookwright.protocol.payloads import encode
from tests.support.sandbox import Sandbox


def spawn(commands: list[str], stdin: bytes) -> None:
    """The floor: start them all, feed them and read them, with no timeout and no reading of answers."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    for child in [subprocess.Popen(["/bin/sh", "-c", command], **pipes) for command in commands]:
        child.communicate(stdin)


def engine_with(box: Sandbox, commands: list[str]) -> Engine:
    hooks = [{"type": "command", "command": command} for command in commands]
    box.write(".claude/settings.json", {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": hooks}]}})
    return Engine.load(box.project, trusted=True)


def hooks(box: Sandbox, count: int, command: str, rounds: int) -> Iterator[Row]:
    commands = [f"cat >/dev/null # {number}" for number in range(count)]
    payload = build_payload(cwd=box.project, bash=command)
    stdin = encode(payload).encode()
    with engine_with(box, commands) as engine, asyncio.Runner() as loop:
        assert [run.status for run in engine.fire_sync(payload).runs] == ["ok"] * count
        jobs = {
            "bare": lambda: spawn(commands, stdin),
            "fire_sync": lambda: engine.fire_sync(payload),
            "fire": lambda: loop.run(engine.fire(payload)),
        }
        times = interleave(jobs, rounds)
    is_large = len(stdin) > 1_000_000
    what = f"{count} trivial hook{'s' * (count > 1)}" + ", 5 MB payload" * is_large
    for name in ("fire_sync", "fire"):
        goal = None if is_large else 1.5
        yield Row(f"`{name}`, {what}", times[name].median, "the same bare spawns", times["bare"].median, goal)


def no_match(box: Sandbox) -> Row:
    payload = build_payload(cwd=box.project, read="README.md")
    repeats = 100
    with engine_with(box, ["cat >/dev/null"]) as engine:
        assert not engine.fire_sync(payload).runs
        jobs = {
            "bare": lambda: spawn(["cat >/dev/null"], b"{}"),
            "engine": lambda: [engine.fire_sync(payload) for _ in range(repeats)],
        }
        times = interleave(jobs, 100)
    ours = times["engine"].median / repeats
    return Row("`fire_sync`, no matching hook", ours, "one bare spawn", times["bare"].median, 0.05)


def imports(box: Sandbox) -> Iterator[Row]:
    peer = os.environ.get("BENCHMARK_DEEPAGENTS_PYTHON")
    python = peer or sys.executable
    jobs = {
        "ours": process(box, python, "-c", "from hookwright import Engine"),
        "floor": process(box, python, "-c", "pass"),
    }
    if peer:
        jobs["peer"] = process(box, peer, "-c", "from deepagents_code.hooks.engine import HookEngine")
    else:
        print("not measured: BENCHMARK_DEEPAGENTS_PYTHON is not set")
    times = {name: timing.median for name, timing in interleave(jobs, 20).items()}
    yield Row("Start Python and import `Engine`", times["ours"], "`python -c pass`", times["floor"])
    if peer:
        yield Row(
            "Start Python and import `Engine`", times["ours"], "deepagents-code's engine", times["peer"], 0.5
        )


def measure(box: Sandbox) -> Iterator[Row]:
    yield no_match(box)
    for count, rounds in ((1, 200), (10, 60), (50, 20)):
        yield from hooks(box, count, "git status", rounds)
    yield from hooks(box, 1, "echo " + "x" * 5_000_000, 20)
    yield from imports(box)
