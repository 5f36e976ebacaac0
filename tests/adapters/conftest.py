import json

import pytest

from tests.support.hooks import command, group


class Project:
    """Real command hooks that keep their payloads and give a fixed reply."""

    def __init__(self, sandbox):
        self._sandbox, self._log = sandbox, sandbox.base / "payloads"
        self._log.mkdir()
        self.settings = {"hooks": {}}

    def hook(self, event, *, when="", reply=None, **specific):
        """Reply to each payload that has the text `when`."""
        reply = (reply or {}) | (
            {"hookSpecificOutput": {"hookEventName": event, **specific}} if specific else {}
        )
        keep = f'f=$(mktemp {self._log}/{event}.$(date +%s%N).XXXXXX); cat > "$f"'
        line = f"{keep}; if grep -qF -- '{when}' \"$f\"; then echo '{json.dumps(reply)}'; fi"
        self.settings["hooks"].setdefault(event, []).append(group(command(line)))
        self._sandbox.write(".claude/settings.json", self.settings)

    def decide(self, decision, reason, **more):
        self.hook("PreToolUse", permissionDecision=decision, permissionDecisionReason=reason, **more)

    def heard(self, event):
        return [json.loads(path.read_text()) for path in sorted(self._log.glob(f"{event}.*"))]


@pytest.fixture
def project(sandbox):
    return Project(sandbox)
