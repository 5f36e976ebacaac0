"""The tool calls in transcripts, as the payloads that hooks would be sent today."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from hookwright.protocol.events import Json
from hookwright.protocol.payloads import with_absolute_paths
from hookwright.workbench.relocation import relocated
from hookwright.workbench.transcripts import Reader, first_of_each, part, session_file


def recorded_calls(transcripts: Iterable[Path], project: Path, reader: Reader) -> Iterator[Json]:
    """A PreToolUse payload for each call, once."""
    payloads = (payload for file in transcripts for payload in _payloads(file, str(project), reader))
    return first_of_each(payloads, _identity)


def _identity(payload: Json) -> object:
    return (
        (payload["tool_use_id"], payload["tool_name"], payload["tool_input"])
        if payload["tool_use_id"]
        else None
    )


def _payloads(transcript: Path, project: str, reader: Reader) -> Iterator[Json]:
    common = {"hook_event_name": "PreToolUse", "transcript_path": str(session_file(transcript))}
    start = gone = mode = None
    for row in reader.rows(transcript):
        cwd = _text(row, "cwd")
        mode = _text(row, "permissionMode") or mode
        if start is None and cwd:
            start = cwd
            gone = not os.path.isdir(start) and not Path(start).is_relative_to(project)
        for block in _tool_uses(row):
            call = {"cwd": cwd or start or project, "tool_input": block["input"]}
            # A session from another machine, or from before a move, is taken to have been in this project.
            call = relocated(call, start, project) if start and gone else call
            agent = _text(row, "agentId") or _text(row, "data", "agentId")
            yield {
                **common,
                **({"agent_id": agent} if agent else {}),
                "session_id": _text(row, "sessionId"),
                "cwd": call["cwd"],
                "permission_mode": mode or "default",
                "tool_name": block["name"],
                "tool_input": with_absolute_paths(call["tool_input"], call["cwd"]),
                "tool_use_id": _text(block, "id"),
            }


def _tool_uses(row: Json) -> Iterator[Json]:
    # Some clients put a subagent's messages into its parent's progress rows.
    message = part(row, "data", "message") if row.get("type") == "progress" else row
    content = part(message, "message", "content") if part(message, "type") == "assistant" else None
    for block in content if isinstance(content, list) else ():
        if (
            part(block, "type") == "tool_use"
            and _text(block, "name")
            and isinstance(block.get("input"), dict)
        ):
            yield block


def _text(row: Json, *keys: str) -> str:
    value = part(row, *keys)
    return value if isinstance(value, str) else ""
