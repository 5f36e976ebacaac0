"""Tables of command lines, each with the guard's decision. The lines are only ever judged, never run."""

import pytest

from hookwright.guard.judge import judge
from hookwright.guard.scene import Scene


def table(text):
    """Parametrize a test by lines of the form `deny|ask|pass COMMAND`."""
    rows = [line.split(maxsplit=1) for line in text.strip().splitlines() if line.strip()]
    return pytest.mark.parametrize(("expected", "line"), rows, ids=[line for _, line in rows])


def findings(box, call, tool="Bash"):
    tool_input = {"command": call} if isinstance(call, str) else call
    return judge(tool, tool_input, Scene(str(box.project), box.env))


def decision(box, call, tool="Bash"):
    decisions = {finding.decision for finding in findings(box, call, tool)}
    return "deny" if "deny" in decisions else "ask" if decisions else "pass"
