"""Runs a project's hooks as Claude Code does: plan, run side by side, merge."""

from hookwright.engine.core import DroppedSettingsError, Engine, UntrustedError
from hookwright.engine.job import McpConnection, Model
from hookwright.engine.outcome import Delivery, Outcome, Plan, Run, Skipped
from hookwright.protocol.payloads import PayloadError, build_payload

__all__ = [
    "Delivery",
    "DroppedSettingsError",
    "Engine",
    "McpConnection",
    "Model",
    "Outcome",
    "PayloadError",
    "Plan",
    "Run",
    "Skipped",
    "UntrustedError",
    "build_payload",
]
