"""What the default hooks add to a tool call inside the real Claude Code, with a scripted model."""

from benchmarks.harness import Row, interleave, process
from tests.conformance.client import converse, tool_call, unavailable
from tests.support.launching import Launcher

CALLS = 60
EMPTY_HOOK = [{"hooks": [{"type": "command", "command": "cat >/dev/null"}]}]


def measure(box):
    if reason := unavailable(False):
        print(f"not measured: {reason}")
        return
    none, empty, ours = (box.with_project(name) for name in ("none", "empty", "ours"))
    empty.write(".claude/settings.json", {"hooks": {"PreToolUse": EMPTY_HOOK, "PostToolUse": EMPTY_HOOK}})
    process(ours, "hookwright", "init")()
    launcher = Launcher(ours)
    launcher.warm_up()
    try:
        times = interleave({"none": _turn(none), "empty": _turn(empty), "ours": _turn(ours)}, rounds=7)
    finally:
        launcher.stop()
    added = {name: (timing.median - times["none"].median) / CALLS for name, timing in times.items()}
    what = "Added to a tool call in Claude Code, before and after together"
    yield Row(what, added["ours"], "two empty shell hooks", added["empty"])


def _turn(box):
    def job():
        calls = [tool_call("Bash", command=f"cd . && echo {number} | sort") for number in range(CALLS)]
        env = {**box.env, "HOOKWRIGHT_SERVER": ""}
        run = converse(["Go ahead."], calls, cwd=box.project, env=env)
        if [result["content"] for result in run.tool_results] != list(map(str, range(CALLS))):
            raise RuntimeError(f"the calls did not all run: {run.tool_results[-1:]} {run.stderr}")

    return job
