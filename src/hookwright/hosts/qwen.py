"""Qwen Code. It has Claude Code's events and most of its replies, and tools of its own.

It ignores a new input or output. But halting after a call replaces the result, and the turn goes on.
"""

import os
import zlib

from hookwright.hosts.common import calls
from hookwright.hosts.common.calls import PRINTS_LINES, SHELL, Tool
from hookwright.hosts.common.record import Host, Launch, Setup
from hookwright.hosts.common.replies import blocking, deciding, halting, joined, put_together, take_apart
from hookwright.protocol.events import Json
from hookwright.system import state
from hookwright.system.folders import make_state_folder, state_folder

_EVENTS = """
    SessionStart SessionEnd UserPromptSubmit PreToolUse PermissionRequest PostToolUse PostToolUseFailure
    PostToolBatch Notification PreCompact PostCompact SubagentStart SubagentStop Stop StopFailure
""".split()
_SETTINGS = ".qwen/settings.json"
_POSTPONED = "qwen-blocks"
_TOOLS = {
    "run_shell_command": Tool(SHELL, {"is_background": "run_in_background"}, folder="directory"),
    "monitor": Tool("Monitor", folder="directory"),
    "read_file": Tool("Read"),
    "write_file": Tool("Write"),
    "edit": Tool("Edit"),
    "notebook_edit": Tool("NotebookEdit"),
    "grep_search": Tool("Grep", implied=PRINTS_LINES | {"-i": True}),
    "glob": Tool("Glob"),
    "list_directory": Tool("Glob", implied={"pattern": "*"}),
    "web_fetch": Tool("WebFetch"),
    "web_search": Tool("WebSearch"),
    "agent": Tool("Agent"),
    "skill": Tool("Skill"),
}


def to_claude(payload: Json) -> list[Json]:
    """The payload in Claude Code's words."""
    if calls.event_name(payload) == "UserPromptSubmit" and not payload.get("prompt"):
        return []  # it comes after every tool call too
    if calls.is_continuation(payload):
        return []
    if payload["hook_event_name"] == "PostToolBatch":
        return _failures(payload)
    if "tool_name" not in payload:
        return [payload]
    name, response = calls.tool_name(payload), payload.get("tool_response")
    translated = calls.tool_calls(payload, _TOOLS.get(name) or Tool(name))
    if isinstance(response, dict):
        return calls.with_result(translated, calls.text_of_parts(response.get("llmContent")))
    return translated


def _failures(batch: Json) -> list[Json]:
    """No hook can replace a failed call's result, so the batch is the place to withhold it."""
    failed = [
        call | {"tool_response": call.get("tool_response", {}).get("response_parts")}
        for call in batch.get("tool_calls") or ()
        if call.get("status") == "error"
    ]
    return [batch | {"tool_calls": failed}] if failed else []


def _postpone_block(batch: Json, reason: str) -> None:
    """Blocking a batch replaces only its last result. Blocking the empty prompt after it drops all."""
    if any(call.get("status") == "error" for call in batch.get("tool_calls", [])[:-1]):
        make_state_folder(_POSTPONED)
        state.save(_postponed_path(batch), reason=reason)


def _postponed_block(prompt: Json) -> str:
    path = _postponed_path(prompt)
    if reason := str(state.load(path).get("reason", "")):
        os.unlink(path)
    return reason


def _postponed_path(payload: Json) -> str:
    turn = ascii((payload.get("session_id"), payload.get("prompt_id")))
    return os.path.join(state_folder(), _POSTPONED, f"{zlib.crc32(turn.encode()):08x}.json")


def from_claude(reply: Json, payload: Json) -> Json:
    """The reply in the fields that Qwen Code acts on at this event."""
    event, said = str(payload.get("hook_event_name")), take_apart(reply)
    if event == "PermissionRequest":
        return reply
    fields = {"systemMessage": said.message} | halting(said)
    if event == "PostToolBatch" and said.reason:
        _postpone_block(payload, said.reason)
    if event == "UserPromptSubmit" and not payload.get("prompt") and (reason := _postponed_block(payload)):
        return blocking(reason)
    if event == "PreToolUse" or said.decision in ("deny", "ask"):
        return put_together("PreToolUse", fields, deciding(said.without_rewriting()))
    if event.startswith("PostToolUse"):
        if said.new_output is not None:
            result = joined(said.new_output or "(no output)", said.feedback)
            return put_together(event, fields | {"continue": False, "stopReason": result}, {})
        context = joined(said.feedback, said.halt)
        return put_together(event, {"systemMessage": said.message}, {"additionalContext": context})
    if event in ("Stop", "SubagentStop"):
        return put_together(event, fields | blocking(calls.continuing(said.feedback)), {})
    return put_together(event, fields | blocking(said.reason), {"additionalContext": said.context})


def _user_file() -> str:
    return os.path.join(os.path.expanduser(os.environ.get("QWEN_HOME") or "~/.qwen"), "settings.json")


def _handler(launch: Launch) -> Json:
    """A timeout of 1000 or more is read as milliseconds."""
    return {
        "type": "command",
        "name": "hookwright",
        "command": launch.either,
        "timeout": 1000 * launch.seconds,
    }


HOST = Host(
    name="qwen",
    title="Qwen Code",
    tested_with="0.24.4",
    next_step="Start Qwen Code, or restart it. /hooks lists the new entries.",
    setup=Setup({name: name for name in _EVENTS}, _user_file, _SETTINGS, _handler, comments=True),
    attached_text=calls.referenced_files,
    shell_variable="QWEN_CODE",
    to_claude=to_claude,
    from_claude=from_claude,
    settings=(_SETTINGS,),
    credentials=(".qwen/oauth_creds.json",),
    notes=".qwen",
    markers=(".qwen", "QWEN.md"),
    plugin_manifest="qwen-extension.json",
    can_ask=True,
    can_rewrite=False,
)
