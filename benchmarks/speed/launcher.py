"""What a tool call pays for the default hooks: through the server, without it, and with the peers."""

import json
import os
import time

from benchmarks.harness import Row, interleave, peer, process
from tests.support.launching import ENTRY, Launcher

FLOOR = "empty shell hook"
HARMLESS = "cd src && grep -rn TODO . | sort | head -20 && git log --oneline -5"
NEEDS_GIT = "rm src/committed.py"
# The guard that people copy, at its fastest: one jq and one grep.
SHELL_GUARD = """#!/bin/bash
command=$("$JQ" -r '.tool_input.command // ""')
if grep -qE 'rm +-rf|push +--force|reset +--hard' <<<"$command"; then echo Refused >&2; exit 2; fi
"""
PYTHON_HOOK = """from hookwright import PreToolUse, deny, hook
{imports}
@hook(matcher="Bash")
def no_manual_deploys(event: PreToolUse):
    return deny("Deploys go through CI.") if event.runs("make deploy*") else None
"""
PYDANTIC = "from pydantic import BaseModel"


def settle():
    """Calls come seconds apart in real use. This keeps one job's aftermath out of the next one's time."""
    time.sleep(0.01)


def settle_after_fork():
    """A fork works on after the reply, for a Python hook or a prompt's scan. That would slow the next job."""
    time.sleep(0.06)


def measure(box):
    yield from in_own_projects(box, _default_hooks, _team_rules, _python_hooks)


def in_own_projects(box, *parts):
    for part in parts:
        launcher = project(box.with_project(part.__name__))
        try:
            yield from part(launcher)
        finally:
            launcher.stop()


def project(box, python=""):
    """A repository of 200 files after `init`, with this file of Python hooks if one is given."""
    for number in range(200):
        box.write(f"src/{number // 20}/{number}.py", "print(1)\n")
    box.write("src/committed.py", "print(1)\n")
    box.commit_all()
    process(box, "hookwright", "init")()
    if python:
        box.write(".claude/hooks/team.py", python)
        _configure(box, '[python]\nhooks = [".claude/hooks/team.py"]\n')
    return Launcher(box)


def _configure(box, text):
    with open(box.project / ".claude/hookwright.toml", "a") as file:
        file.write(text)


def hook(launcher, line, command=ENTRY, **env):
    """A job that runs a hook as the client does, and fails if the hook objects."""
    fields = {"tool_use_id": "toolu_1", "transcript_path": "/dev/null", "permission_mode": "default"}
    payload = launcher.payload("PreToolUse", line, **fields)
    run = process(launcher.sandbox, "sh", "-c", command, stdin=payload, env={**launcher.env, **env})

    def job():
        if reply := run():
            raise RuntimeError(f"{line[:60]} got {json.loads(reply)}")

    return job


def peers(launcher, line):
    jobs = {FLOOR: hook(launcher, line, "cat >/dev/null")}
    if program := peer("cc-safety-net"):
        jobs["cc-safety-net"] = hook(launcher, line, f"'{program}' hook --coding-cli")
    return jobs


def rows(timings, *wanted):
    for what, ours, against, goal in wanted:
        if against in timings:
            yield Row(what, timings[ours].median, against, timings[against].median, goal)


def _default_hooks(launcher):
    launcher.warm_up()
    large = "cat > notes.txt <<'EOF'\n" + "A line of the file that is being written.\n" * 2500 + "EOF"
    jobs = {
        "warm": hook(launcher, HARMLESS),
        "ten": hook(launcher, "; ".join([f"({HARMLESS})"] * 10)),
        "large": hook(launcher, large),
        "git": hook(launcher, NEEDS_GIT),
        "cold": hook(launcher, HARMLESS, HOOKWRIGHT_SERVER="off"),
        "run": hook(launcher, HARMLESS, "hookwright run"),
        **peers(launcher, HARMLESS),
    }
    jq = os.environ.get("BENCHMARK_JQ") or peer("jq")
    shell_guard = f"bash, {process(launcher.sandbox, jq, '--version')().decode().strip()} and grep"
    jobs[shell_guard] = hook(launcher, HARMLESS, str(launcher.sandbox.write("guard.sh", SHELL_GUARD)), JQ=jq)
    timings = interleave(jobs, rounds=60, before=settle)
    harmless = "Harmless command, default hooks"
    yield from rows(
        timings,
        (harmless, "warm", FLOOR, 2),
        (harmless, "warm", shell_guard, 0.5),
        (harmless, "warm", "cc-safety-net", 0.05),
        ("Ten times as long a command", "ten", FLOOR, None),
        ("A 100 kB here-document", "large", FLOOR, None),
        ("A command that needs git", "git", "cc-safety-net", 0.2),
        ("Harmless command, cold `hookwright run`", "run", "cc-safety-net", 0.75),
        ("Harmless command, launcher without server", "cold", "cc-safety-net", None),
    )
    yield Row(
        "Harmless command, 99th percentile", timings["warm"].p99, "its median", timings["warm"].median, 3
    )
    back_to_back = interleave({"warm": jobs["warm"], FLOOR: jobs[FLOOR]}, rounds=200)
    yield from rows(back_to_back, ("Harmless command, calls back to back", "warm", FLOOR, 2))
    resident = server_megabytes(launcher)
    yield Row("The idle server's memory", resident, "the limit", 40, 1, "MB")


def _team_rules(launcher):
    rules = (f'[[rule]]\nname = "r{n}"\ncommand = "tool{n} *"\ndeny = "No."\n' for n in range(20))
    _configure(launcher.sandbox, "".join(rules))
    launcher.warm_up()
    jobs = {"rules": hook(launcher, HARMLESS), FLOOR: hook(launcher, HARMLESS, "cat >/dev/null")}
    yield from rows(interleave(jobs, 100, settle), ("With 20 team rules", "rules", FLOOR, None))


def _python_hooks(launcher):
    kinds = {
        "plain": "",
        "imports": PYDANTIC,
        "defines": f"{PYDANTIC}\nclass Policy(BaseModel):\n    name: str",
    }
    jobs = {FLOOR: hook(launcher, HARMLESS, "cat >/dev/null")}
    for name, imports in kinds.items():
        other = project(launcher.sandbox.with_project(name), PYTHON_HOOK.format(imports=imports))
        other.warm_up()
        jobs[name] = hook(other, HARMLESS)
    timings = interleave(jobs, rounds=30, before=settle_after_fork)
    timings["one that does not"] = timings["plain"]
    yield from rows(
        timings,
        ("With a Python hook of the user's", "plain", FLOOR, 3.5),
        ("A Python hook that imports pydantic", "imports", "one that does not", 1.1),
        ("A Python hook that also defines a model", "defines", "one that does not", None),
    )


def server_megabytes(launcher):
    with open(f"/proc/{launcher.server}/statm") as file:
        return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
