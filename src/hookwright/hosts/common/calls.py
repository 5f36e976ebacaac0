"""Turns a host's tool calls and results into Claude Code's, going by a table of the host's tools."""

import json
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from hookwright.hosts.common.replies import Said, joined, shell_output
from hookwright.protocol.events import Json
from hookwright.protocol.tools import SHELL_TOOLS

# The tool that stands for a host's only shell.
SHELL = "PowerShell" if os.name == "nt" else "Bash"
# What a search tool that has no modes does.
PRINTS_LINES: Json = {"output_mode": "content"}

_CONTINUATION = "Stop hook feedback:\n"

# Given an input and its folder, the tools and inputs of the calls that it amounts to.
Split = Callable[[Json, str], Iterable[tuple[str, Json]]]


class Tool(NamedTuple):
    """One of a host's tools, in Claude Code's words."""

    name: str
    renamed: Mapping[str, str] = {}  # the host's input fields, with Claude Code's name for each
    implied: Mapping[str, object] = {}  # the input that Claude Code's tool would need to do the same
    folder: str = ""  # the field that says where a command runs
    split: Split | None = None  # for a tool that takes more than a path or a list of paths


def tool_calls(payload: Json, tool: Tool) -> list[Json]:
    """The payload once for each call that it amounts to, with absolute paths."""
    given, cwd = payload.get("tool_input"), payload.get("cwd") or os.getcwd()
    if not (isinstance(given, dict) and isinstance(cwd, str)):
        raise ValueError("its tool_input or cwd is missing or of the wrong type")
    # A model may add one of Claude Code's fields out of habit. The host ignores it, so it must not count.
    arguments = {key: value for key, value in given.items() if key not in tool.renamed}
    arguments |= {ours: given[theirs] for theirs, ours in tool.renamed.items() if theirs in given}
    arguments |= tool.implied
    if tool.folder and isinstance(folder := arguments.pop(tool.folder, None), str):
        cwd = resolved(folder, cwd)
    calls = list(tool.split(arguments, cwd) if tool.split else _per_path(tool.name, arguments, cwd))
    # Where the host gives a call no id, this one is the same before and after the call.
    identity = payload.get("tool_use_id") or _checksum([payload["tool_name"], cwd, given])
    ids = [f"{identity}.{number + 1}" for number in range(len(calls))] if len(calls) > 1 else [identity]
    return [
        payload | {"cwd": cwd, "tool_name": name, "tool_input": tool_input, "tool_use_id": call_id}
        for (name, tool_input), call_id in zip(calls, ids, strict=False)
    ]


def tool_name(payload: Json) -> str:
    """The host's name for the tool that is called."""
    if not isinstance(name := payload.get("tool_name"), str):
        raise ValueError("its tool_name is missing or of the wrong type")
    return name


def event_name(payload: Json) -> str:
    """The host's name for the event."""
    if not isinstance(name := payload.get("hook_event_name"), str):
        raise ValueError("it has no hook_event_name")
    return name


def continuing(reason: str) -> str:
    """The reason of a blocked stop, marked for `is_continuation`."""
    return reason and _CONTINUATION + reason


def is_continuation(payload: Json) -> bool:
    """Whether this prompt is only the reason of a blocked stop, which some hosts send as if the user had."""
    return str(payload.get("prompt")).startswith(_CONTINUATION)


def referenced_files(payload: Mapping[str, object]) -> str:
    """The text of the files that Gemini CLI and its forks have added to a prompt."""
    return str(payload.get("prompt")).partition("--- Content from referenced files ---")[2]


def by_call_id(payload: Json, reply: Json) -> object:
    """The identity of a tool's event, for a host that gives each call an id."""
    return payload | {"timestamp": ""} if payload.get("tool_use_id") else None


def mcp_name(name: str) -> str:
    """Claude Code's form of a name like `mcp_server_tool`. Any other name stays as it is."""
    return re.sub(r"^mcp_([^_]+)_", r"mcp__\1__", name)


def text_of_parts(content: object) -> str:
    """The text of a result in the Gemini API's form: a text, a part, or a list of either."""
    if isinstance(content, list):
        return joined(*map(text_of_parts, content))
    if isinstance(content, dict) and content.keys().isdisjoint(("text", "inlineData", "fileData")):
        return json.dumps(content, ensure_ascii=False)
    return str((content.get("text") if isinstance(content, dict) else content) or "")


def resolved(path: str, cwd: str) -> str:
    """The path as JavaScript's `path.resolve` has it."""
    return os.path.normpath(os.path.join(cwd, path))


def _checksum(value: object) -> str:
    return f"{zlib.crc32(json.dumps(value, sort_keys=True).encode()):08x}"


def _per_path(name: str, arguments: Json, cwd: str) -> Iterator[tuple[str, Json]]:
    key = "path" if name in ("Grep", "Glob") else "file_path"
    given = arguments.get(key)
    paths = given if isinstance(given, list) else [given]
    if name.startswith("mcp__") or not paths or not all(isinstance(path, str) for path in paths):
        yield name, arguments
    else:
        yield from ((name, arguments | {key: resolved(str(path), cwd)}) for path in paths)


def patch_tool(field: str) -> Tool:
    """A tool that applies the patch in this field of its input."""

    def split(arguments: Json, cwd: str) -> Iterator[tuple[str, Json]]:
        from hookwright.hosts.common.patches import patch_calls

        if not isinstance(text := arguments.get(field), str):
            raise ValueError("its patch is not text")
        return patch_calls(text, cwd)

    return Tool("Edit", split=split)


def with_result(calls: Iterable[Json], text: str, *, failed: bool = False, exit_code: int = 0) -> list[Json]:
    """The calls as the events that follow them. Claude Code has one for success and one for failure."""
    if failed or exit_code:
        error = f"Exit code {exit_code}\n{text}" if exit_code else text
        return [call | {"hook_event_name": "PostToolUseFailure", "error": error} for call in calls]
    return [
        call | {"tool_response": shell_output(text) if call["tool_name"] in SHELL_TOOLS else text}
        for call in calls
    ]


def with_own_input(said: Said, payload: Json, tool: Tool) -> Said:
    """A new input in the host's words, or a refusal if the host's tool has no fields for the change."""
    if said.new_input is None:
        return said
    calls = tool_calls(payload, tool)
    changed = {
        key: value for key, value in said.new_input.items() if value != calls[0]["tool_input"].get(key)
    }
    theirs = {ours: field for field, ours in tool.renamed.items() if field in payload["tool_input"]}
    theirs = {ours: field for field, ours in tool.renamed.items()} | theirs
    changes = {theirs.get(key, key): value for key, value in changed.items()}
    if len(calls) > 1 or (tool.split and not changes.keys() <= {*payload["tool_input"], *tool.renamed}):
        return said.without_rewriting()
    return said._replace(new_input=payload["tool_input"] | changes)
