"""How fast `replay` judges recorded calls, and that its memory does not follow a transcript's size."""

import json
import sys

from benchmarks.harness import Row, interleave, peer, process
from tests.support.transcripts import call, result, save

# Each call is made different by its number. One in twenty needs git, and one in twenty is denied.
COMMANDS = (
    "git status --short && git diff --stat HEAD~{}",
    "cd web && pnpm test -- --shard {} 2>&1 | tail -20",
    "grep -rn 'handler{}' src --include='*.py' | head",
    "python -m pytest tests/test_{}.py -q -x",
    "git add -A && git commit -m \"$(cat <<'EOF'\nFix case {}\n\nIt was wrong.\nEOF\n)\"",
    "for f in src/*.py; do wc -l $f; done | sort -n | tail -{}",
    "ls -la src/part{}",
    "curl -s localhost:3000/api/items/{} | jq .name",
    "rm src/module{}.py",
    "npm install package{}",
)
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def _rows(project, calls, output):
    """Half are shell commands, and half reads and edits."""
    for number in range(calls):
        turn, path = number // 2, f"{project}/src/module{number % 50}.py"
        if number % 2:
            line = COMMANDS[turn % len(COMMANDS)]
            made = call(project, command=line.format(turn // 10 % 50 if line.startswith("rm") else turn))
        elif turn % 2:
            made = call(project, "Edit", file_path=path, old_string=f"x = {number}", new_string="x = 0")
        else:
            made = call(project, "Read", file_path=path)
        yield from (made, result(made, "some output\n" * (output // 13)))


def _replay(box, calls):
    file = save(box, _rows(box.project, calls, 4000), f"{calls}.jsonl")
    run = process(box, "hookwright", "replay", "--trust", "--json", file)
    report = json.loads(run())
    assert (report["calls"], report["denied"]) == (calls, calls // 20), report
    return run


def _peak_megabytes(box, megabytes):
    file = save(box, _rows(box.project, megabytes * 50, 20_000), "large.jsonl")
    assert file.stat().st_size >= megabytes * 1e6
    peak = int(process(box, sys.executable, "-c", PEAK, "hookwright", "replay", "--trust", file)())
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def measure(box):
    box.write(".claude/hookwright.toml", '[[rule]]\nname = "pnpm"\ncommand = "npm *"\ndeny = "Use pnpm."\n')
    for number in range(50):
        box.write(f"src/module{number}.py", "x = 1\n")
    box.commit_all()
    jobs = {"replay": _replay(box, 2000)}
    if program := peer("cc-safety-net"):
        event = {"hook_event_name": "PreToolUse", "cwd": str(box.project), "tool_name": "Bash"}
        payloads = (json.dumps({**event, "tool_input": {"command": line.format(1)}}) for line in COMMANDS * 2)
        calls = [process(box, program, "hook", "--coding-cli", stdin=payload) for payload in payloads]
        jobs["peer"] = lambda: [each() for each in calls]
    times = {name: timing.median for name, timing in interleave(jobs, rounds=3).items()}
    if program:
        yield Row("replay, 2,000 calls", times["replay"], "20 cc-safety-net calls", times["peer"], goal=1)
    tenfold = interleave({"replay": _replay(box, 20_000)}, rounds=1)["replay"].median
    yield Row("replay, 20,000 calls", tenfold, "2,000 calls", times["replay"], goal=10)
    large, small = _peak_megabytes(box, 500), _peak_megabytes(box, 50)
    yield Row("replay, memory on a 500 MB transcript", large, "on 50 MB", small, goal=1.2, unit="MB")
