"""What `check` costs on an ordinary project, and how that grows with hooks and with other files."""

import json
import os
import shutil

from benchmarks.harness import Row, interleave, peer, process
from tests.support.hooks import command, group

SCRIPTS = {
    "guard{}.sh": """#!/bin/sh
command=$(jq -r '.tool_input.command // empty')
case "$command" in
  *"push --force"* | *"reset --hard{}"*) echo "That would lose work." >&2; exit 2 ;;
esac
""",
    "protect{}.py": """#!/usr/bin/env python3
import json
import sys

path = json.load(sys.stdin)["tool_input"].get("file_path", "")
if path.endswith((".env", ".lock{}")):
    print("That file is protected.", file=sys.stderr)
    sys.exit(2)
""",
    "note{}.js": """#!/usr/bin/env node
const event = JSON.parse(require("fs").readFileSync(0, "utf8"));
require("fs").appendFileSync("/tmp/edits{}.log", event.tool_input.file_path + "\\n");
""",
}
# A peer gets a network namespace of its own, in which it can reach nothing.
OFFLINE = ("unshare", "-rn")
QUIET = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}


def _project(box, name, copies):
    """Five hooks for each copy, in three languages, one of them with a fault."""
    hooks = {"PreToolUse": [], "PostToolUse": [], "SessionStart": [], "Stop": []}
    for copy in range(copies):
        scripts = [script.format(copy) for script in SCRIPTS]
        for script, text in zip(scripts, SCRIPTS.values(), strict=True):
            box.write(f"{name}/.claude/hooks/{script}", text.replace("{}", str(copy)))
        guard, protect, note = (command(f'"$CLAUDE_PROJECT_DIR"/.claude/hooks/{each}') for each in scripts)
        hooks["PreToolUse"] += [group(guard, matcher="Bash"), group(protect, matcher="Edit|Write")]
        hooks["PostToolUse"].append(group(note, matcher="Edit|Write"))
        hooks["SessionStart"].append(group(command(f"git log --oneline -{copy + 1}")))
        hooks["Stop"].append(group(command(f"date >> /tmp/turns{copy}.log", timeout=5000)))
    return box.write(f"{name}/.claude/settings.json", {"hooks": hooks}).parents[1]


def _check(box, folder, faults):
    run = process(box, "hookwright", "check", "--json", cwd=folder, status=1)
    rules = [finding["rule"] for finding in json.loads(run())["findings"]]
    assert rules.count("timeout-in-ms") == faults, rules
    return run


def measure(box):
    ordinary, heavy = _project(box, "ordinary", 1), _project(box, "heavy", 1)
    for number in range(20_000):
        box.write(f"heavy/node_modules/package{number // 20}/{number}.json", "{}")
    jobs = {
        "check": _check(box, ordinary, 1),
        "tenfold": _check(box, _project(box, "tenfold", 10), 10),
        "heavy": _check(box, heavy, 1),
    }
    if (claude := peer("claude")) and shutil.which("unshare"):
        jobs["claude doctor"] = process(box, *OFFLINE, claude, "doctor", cwd=ordinary, env=QUIET)
    if agnix := peer(os.environ.get("BENCHMARK_AGNIX", "agnix")):
        jobs["agnix"] = process(box, *OFFLINE, agnix, ".", cwd=ordinary)
    times = {name: timing.median for name, timing in interleave(jobs, rounds=9).items()}
    if "claude doctor" in times:
        yield Row("check, 5 hooks", times["check"], "claude doctor", times["claude doctor"], goal=0.5)
    if "agnix" in times:
        yield Row("check, 5 hooks", times["check"], "agnix", times["agnix"])
    yield Row("check, 50 hooks", times["tenfold"], "5 hooks", times["check"], goal=10)
    yield Row("check, 20,000 files in node_modules", times["heavy"], "without them", times["check"], goal=1.1)
