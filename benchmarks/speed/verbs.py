"""The verbs that a person waits for, as whole processes, with 5 hooks and with 50."""

import sys

from benchmarks.harness import Row, interleave, process

VERBS = {
    "list": ["list"],
    "audit": ["audit", "."],
    "fire": ["fire", "--trust", "--bash", "ls"],
}


def measure(box):
    small, large = (_project(box, count) for count in (5, 50))
    jobs = {
        "python": process(box, sys.executable, "-c", "pass"),
        "--help": process(box, "hookwright", "--help"),
        "explain": process(box, "hookwright", "explain", "cd src && ls"),
    }
    for verb, words in VERBS.items():
        jobs[verb] = process(small, "hookwright", *words)
        jobs[f"{verb}, 50 hooks"] = process(large, "hookwright", *words)
    times = {name: timing.median for name, timing in interleave(jobs, rounds=10).items()}
    for verb in ("--help", "explain"):
        yield Row(f"`{verb}`", times[verb], "`python -c pass`", times["python"])
    for verb in VERBS:
        yield Row(f"`{verb}`, 5 hooks", times[verb], "`python -c pass`", times["python"])
        yield Row(f"`{verb}`, 50 hooks", times[f"{verb}, 50 hooks"], "5 hooks", times[verb], goal=10)


def _project(box, count):
    box = box.with_project(f"with-{count}")
    handlers = []
    for number in range(count):
        box.write(f".claude/hooks/{number}.sh", "#!/bin/sh\ncat >/dev/null\n")
        handlers.append({"type": "command", "command": f'"$CLAUDE_PROJECT_DIR"/.claude/hooks/{number}.sh'})
    box.write(".claude/settings.json", {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": handlers}]}})
    return box
