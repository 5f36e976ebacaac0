"""Keeps Stop hooks from holding the model for ever."""

from collections.abc import Mapping
from typing import Any

from hookwright.protocol.merging import STOP_EVENTS, Merged

DEFAULT_CAP = 8


class StopLoop:
    """Counts, for each agent of each session, the stops that hooks have refused in a row."""

    def __init__(self) -> None:
        self._refused: dict[tuple[str, str], int] = {}

    def is_active(self, payload: Mapping[str, Any]) -> bool:
        """Whether the agent is working on because of a Stop hook."""
        return _agent(payload) in self._refused

    def record(self, payload: Mapping[str, Any], outcome: Merged, cap_setting: str | None) -> None:
        """Count the event, and override its block if that is one too many."""
        if outcome.event not in STOP_EVENTS and not self._refused:
            return
        agent = _agent(payload)
        if outcome.event == "PreToolUse" and agent in self._refused:
            self._refused[agent] = 0
        elif outcome.event in STOP_EVENTS and outcome.blocked:
            cap = int(cap_setting) if cap_setting and cap_setting.isdecimal() else DEFAULT_CAP
            self._refused[agent] = self._refused.get(agent, 0) + 1
            if 0 < cap < self._refused[agent]:
                del self._refused[agent]
                _override(outcome, cap)
        elif outcome.event in (*STOP_EVENTS, "UserPromptSubmit", "StopFailure", "Interrupt", "SessionEnd"):
            self._refused.pop(agent, None)


def _agent(payload: Mapping[str, Any]) -> tuple[str, str]:
    return str(payload.get("session_id")), str(payload.get("agent_id"))


def _override(outcome: Merged, cap: int) -> None:
    notice = f"hooks have refused {cap} stops in a row, so this block is overridden and the turn ends"
    outcome.decision, outcome.blocked, outcome.reason = None, False, ""
    outcome.context, outcome.to_model = [], []
    outcome.to_user.append(notice)
    outcome.notes.append(notice)
