"""A class for each event. A hook names the one it wants in its parameter's annotation."""

from collections.abc import Mapping, Sequence
from typing import Any

from hookwright.sdk.base import EMPTY, Event, ToolEvent

_Json = Mapping[str, Any]


class PreToolUse(ToolEvent):
    """A tool is about to run."""


class PermissionRequest(ToolEvent):
    """The user is about to be asked for permission."""

    permission_suggestions: Sequence[_Json] = ()


class PermissionDenied(ToolEvent):
    """Auto mode refused a tool call."""

    reason: str = ""


class PreSkillShellCommand(ToolEvent):
    """A skill's inline shell command is about to run."""

    command_name: str = ""
    command_source: str | None = None
    invoked_by: str = ""


class PostToolUse(ToolEvent):
    """A tool has run."""

    tool_response: Any = None
    duration_ms: float | None = None


class PostToolUseFailure(ToolEvent):
    """A tool has run and failed."""

    error: str = ""
    is_interrupt: bool = False
    duration_ms: float | None = None


class PostToolBatch(Event):
    """All the tool calls of one model message have ended."""

    tool_calls: Sequence[_Json] = ()


class UserPromptSubmit(Event):
    """The user sent a prompt."""

    prompt: str = ""
    source: str | None = None
    session_title: str | None = None
    attachments: Sequence[_Json] = ()


class UserPromptExpansion(Event):
    """A slash command or an MCP prompt is about to be expanded."""

    prompt: str = ""
    expansion_type: str = ""
    command_name: str = ""
    command_args: str = ""
    command_source: str | None = None


class MessageDisplay(Event):
    """A piece of the model's text is about to be shown."""

    turn_id: str = ""
    message_id: str = ""
    index: int = 0
    final: bool = False
    delta: str = ""


class Notification(Event):
    """The host wants the user's attention."""

    message: str = ""
    title: str | None = None
    notification_type: str = ""


class _Stopping(Event):
    stop_hook_active: bool = False
    last_assistant_message: str = ""
    background_tasks: Sequence[_Json] = ()
    session_crons: Sequence[_Json] = ()


class Stop(_Stopping):
    """The model has finished its turn."""


class StopFailure(Event):
    """An API error ended the turn."""

    error: str = ""
    error_details: str | None = None
    last_assistant_message: str = ""


class Interrupt(Event):
    """The turn was interrupted."""

    source: str = ""
    reason: str = ""
    via: str | None = None


class SubagentStart(Event):
    """A subagent is starting."""


class SubagentStop(_Stopping):
    """A subagent has finished."""

    agent_transcript_path: str = ""


class _TeamEvent(Event):
    teammate_name: str | None = None
    team_name: str | None = None


class TeammateIdle(_TeamEvent):
    """A teammate is about to go idle."""


class _TaskEvent(_TeamEvent):
    task_id: str = ""
    task_subject: str = ""
    task_description: str | None = None


class TaskCreated(_TaskEvent):
    """A task is being created."""


class TaskCompleted(_TaskEvent):
    """A task is being marked as done."""


class Setup(Event):
    """The host was started with `--init` or `--maintenance`."""

    trigger: str = ""


class SessionStart(Event):
    """A session starts, resumes, or goes on after being cleared or compacted."""

    source: str = ""
    session_title: str | None = None
    seconds_since_last_response: float | None = None
    context_tokens: int | None = None
    prompt_cache_likely_expired: bool = False
    estimated_cache_write_usd: float | None = None


class SessionEnd(Event):
    """A session ends."""

    reason: str = ""


class PreCompact(Event):
    """The conversation is about to be compacted."""

    trigger: str = ""
    custom_instructions: str | None = None


class PostCompact(Event):
    """The conversation has been compacted."""

    trigger: str = ""
    compact_summary: str = ""


class _ModelSwitch(Event):
    from_model: str = ""
    to_model: str = ""
    requested_model: str | None = None
    source: str = ""
    context_tokens: int = 0
    prompt_cache_warm: bool = False
    cache_ttl: str = ""
    estimated_cache_write_usd: float = 0
    pricing: str = ""


class PreModelSwitch(_ModelSwitch):
    """The session is about to change model."""


class PostModelSwitch(_ModelSwitch):
    """The session has changed model."""


class _Eliciting(Event):
    mcp_server_name: str = ""
    mode: str | None = None
    elicitation_id: str | None = None


class Elicitation(_Eliciting):
    """An MCP server asks the user for input."""

    message: str = ""
    url: str | None = None
    requested_schema: _Json = EMPTY


class ElicitationResult(_Eliciting):
    """The user has answered an MCP server."""

    action: str = ""
    content: _Json = EMPTY


class InstructionsLoaded(Event):
    """A CLAUDE.md or a rules file was read."""

    file_path: str = ""
    memory_type: str = ""
    load_reason: str = ""
    globs: Sequence[str] = ()
    trigger_file_path: str | None = None
    parent_file_path: str | None = None


class ConfigChange(Event):
    """A settings file changed during the session."""

    source: str = ""
    file_path: str | None = None


class CwdChanged(Event):
    """The working folder changed."""

    old_cwd: str = ""
    new_cwd: str = ""


class DirectoryAdded(Event):
    """A folder was added to the session."""

    directory: str = ""
    source: str = ""


class FileChanged(Event):
    """A watched file changed on disk."""

    file_path: str = ""
    event: str = ""


class WorktreeCreate(Event):
    """A worktree is wanted. A hook on this event makes it, in place of git."""

    name: str = ""


class WorktreeRemove(Event):
    """A worktree is being removed."""

    worktree_path: str = ""
