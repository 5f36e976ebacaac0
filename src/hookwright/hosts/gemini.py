"""Gemini CLI. It has its own names for events, tools and their inputs, and ignores Claude Code's deny."""

import os
import re
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import islice

from hookwright.hosts.common import calls
from hookwright.hosts.common.calls import SHELL, Tool
from hookwright.hosts.common.record import Host, Launch, Setup
from hookwright.hosts.common.replies import Said, halting, put_together, take_apart
from hookwright.protocol.events import Json

# Claude Code's events, with Gemini's name for each. PreCompress is none of them: it comes before every
# call of the model, whether anything is compressed or not.
_EVENTS = {
    "SessionStart": "SessionStart",
    "SessionEnd": "SessionEnd",
    "UserPromptSubmit": "BeforeAgent",
    "PreToolUse": "BeforeTool",
    "PostToolUseFailure": "AfterTool",
    "PostToolUse": "AfterTool",
    "Notification": "Notification",
    "Stop": "AfterAgent",
}
_CLAUDE_EVENTS = {theirs: ours for ours, theirs in _EVENTS.items()}
_SETTINGS = ".gemini/settings.json"
_FOLDERS_SEARCHED = 500
_MOST_FILES = 1000
_ADDED_LINES = 50
_NEVER_SEARCHED = (".git", "node_modules")


def _user_file() -> str:
    return os.path.join(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), _SETTINGS)


def _handler(launch: Launch) -> Json:
    """Gemini runs a command in bash or PowerShell, and counts in milliseconds."""
    return {
        "type": "command",
        "name": "hookwright",
        "command": launch.either,
        "timeout": 1000 * launch.seconds,
    }


def to_claude(payload: Json) -> list[Json]:
    """The payload in Claude Code's words. A call on several files becomes one for each."""
    name = calls.event_name(payload)
    if name == "BeforeAgent" and calls.is_continuation(payload):
        return []
    event = payload | {"hook_event_name": _CLAUDE_EVENTS.get(name, name)}
    if name in ("BeforeTool", "AfterTool"):
        return _with_outcome(calls.tool_calls(event, _tool(payload)), payload.get("tool_response"))
    if name == "AfterAgent":
        event["last_assistant_message"] = payload.get("prompt_response", "")
    if payload.get("notification_type") == "ToolPermission":
        event["notification_type"] = "permission_prompt"
    return [event]


def _tool(payload: Json) -> Tool:
    name, mcp = calls.tool_name(payload), payload.get("mcp_context")
    if isinstance(mcp, dict) and "server_name" in mcp and "tool_name" in mcp:
        return Tool(f"mcp__{mcp['server_name']}__{mcp['tool_name']}")
    return _TOOLS.get(name) or Tool(calls.mcp_name(name))


def _on_path(tool: str, arguments: Json, cwd: str) -> list[tuple[str, Json]]:
    """The call once for each file that Gemini would take its path to mean."""
    key = "file_path" if "file_path" in arguments else "path"
    if not isinstance(given := arguments.get(key), str):
        return [(tool, arguments)]
    paths = [_resolve(given, cwd)]
    if tool == "Edit" and arguments.get("old_string") and not os.path.exists(paths[0]):
        paths = list(_ending_in(os.path.relpath(paths[0], cwd), cwd)) or paths
    return [(tool, arguments | {key: path}) for path in paths]


def _search(arguments: Json, cwd: str) -> list[tuple[str, Json]]:
    """A search ignores case, and adds lines of context where it finds only a few."""
    implied: Json = {"output_mode": "files_with_matches" if arguments.get("names_only") else "content"}
    implied |= {"-i": True, "-C": arguments.get("context") or _ADDED_LINES}
    return _on_path("Grep", arguments | implied, cwd)


def _many_files(arguments: Json, cwd: str) -> list[tuple[str, Json]]:
    if not isinstance(patterns := arguments.get("include"), list):
        return [("Read", arguments)]
    found = (_expand(str(pattern), arguments.get("exclude"), cwd) for pattern in patterns)
    return [("Read", {"file_path": path}) for paths in found for path in paths]


def _fetch(arguments: Json, cwd: str) -> list[tuple[str, Json]]:
    """The addresses stand in the prompt."""
    urls = re.findall(r"https?://\S*[^\s.,;:!?)>\]'\"]", str(arguments.get("prompt")), re.IGNORECASE)
    inputs = [{"url": url} | arguments for url in dict.fromkeys(urls)]
    return [("WebFetch", each) for each in ([arguments] if "url" in arguments or not inputs else inputs)]


_TOOLS = {
    "run_shell_command": Tool(SHELL, {"is_background": "run_in_background"}, folder="dir_path"),
    "write_file": Tool("Write", split=partial(_on_path, "Write")),
    "replace": Tool("Edit", {"allow_multiple": "replace_all"}, split=partial(_on_path, "Edit")),
    "read_file": Tool("Read", split=partial(_on_path, "Read")),
    "read_many_files": Tool("Read", split=_many_files),
    "glob": Tool("Glob", {"dir_path": "path"}, split=partial(_on_path, "Glob")),
    "grep_search": Tool("Grep", {"dir_path": "path", "include_pattern": "glob"}, split=_search),
    "web_fetch": Tool("WebFetch", split=_fetch),
    "google_web_search": Tool("WebSearch"),
    "invoke_agent": Tool("Agent", {"agent_name": "subagent_type"}),
    "activate_skill": Tool("Skill", {"name": "skill"}),
}


def _resolve(given: str, cwd: str) -> str:
    """Gemini drops the `@` of a mention and decodes `%20`, so `@a%20b` is `a b`."""
    if given.startswith("@") and not os.path.lexists(os.path.join(cwd, given.split("/")[0])):
        given = given[1:].lstrip("/")
    if "%" in given:
        from urllib.parse import unquote

        given = unquote(given)
    return os.path.normpath(os.path.join(cwd, given))


def _ending_in(tail: str, root: str) -> Iterator[str]:
    """Given a path that leads nowhere, `replace` looks for a file that ends so, nearest first."""
    folders = deque([root])
    for _ in range(_FOLDERS_SEARCHED):
        if not folders:
            return
        folder, inner, _ = next(os.walk(folders.popleft()), (root, [], []))
        if os.path.isfile(path := os.path.normpath(os.path.join(folder, tail))):
            yield path
        folders.extend(os.path.join(folder, name) for name in inner if name not in _NEVER_SEARCHED)


def _expand(pattern: str, excluded: object, cwd: str) -> list[str]:
    """The files that `read_many_files` reads for a pattern or a folder."""
    from wcmatch import glob

    wanted = (
        os.path.join(glob.escape(pattern), "**") if os.path.isdir(os.path.join(cwd, pattern)) else pattern
    )
    left_out = [f"**/{name}/**" for name in _NEVER_SEARCHED if name not in pattern.split("/")]
    left_out += map(str, excluded if isinstance(excluded, list) else ())
    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.NODIR
    found = list(islice(glob.iglob(wanted, flags=flags, root_dir=cwd, exclude=left_out), _MOST_FILES + 1))
    if len(found) > _MOST_FILES:
        raise ValueError(f"{pattern} stands for more than {_MOST_FILES} files, too many to judge")
    return [_resolve(path, cwd) for path in found or [pattern]]


def _with_outcome(translated: list[Json], response: object) -> list[Json]:
    """Gemini has one event for success and failure."""
    if not isinstance(response, dict) or not translated:
        return translated
    text = calls.text_of_parts(response.get("llmContent"))
    if isinstance(error := response.get("error"), dict):
        return calls.with_result(translated, str(error.get("message", text)), failed=True)
    if translated[0]["tool_name"] != SHELL:
        return calls.with_result(translated, text)
    output = shown if isinstance(shown := response.get("returnDisplay"), str) else text
    codes = re.findall(r"^Exit Code: (\d+)$", text[-200:], re.MULTILINE)
    return calls.with_result(translated, output, exit_code=int(codes[-1]) if codes else 0)


def from_claude(reply: Json, payload: Json) -> Json:
    """The reply in the fields that Gemini acts on at this event."""
    event, said = payload.get("hook_event_name"), take_apart(reply)
    if said.decision in ("deny", "ask"):  # also the answer to a payload that could not be read
        event = "BeforeTool"
    match event:
        case "BeforeTool":
            fields, own = _before_tool(said, payload)
        case "AfterTool":
            # A deny would hide the result from the model, so it serves only to replace that.
            fields = {} if said.new_output is None else _denying(said.new_output or "(no output)")
            own = {"additionalContext": said.feedback}
        case "AfterAgent":
            fields, own = _denying(calls.continuing(said.feedback)), {}
        case _:
            fields, own = _denying(said.reason), {"additionalContext": said.context}
    return put_together(str(event), {"systemMessage": said.message} | halting(said) | fields, own)


def _before_tool(said: Said, payload: Json) -> tuple[Json, Json]:
    if said.new_input is not None:
        said = calls.with_own_input(_with_url_in_prompt(said, payload), payload, _tool(payload))
    return _denying(said.feedback if said.decision == "deny" else ""), {"tool_input": said.new_input}


def _with_url_in_prompt(said: Said, payload: Json) -> Said:
    if payload["tool_name"] != "web_fetch" or "url" in payload["tool_input"] or said.new_input is None:
        return said
    old, new = _fetch(payload["tool_input"], "")[0][1].get("url"), said.new_input
    return (
        said._replace(new_input=new | {"url": old, "prompt": new["prompt"].replace(old, new["url"])})
        if old
        else said
    )


def _denying(reason: str) -> Json:
    return {"decision": "deny", "reason": reason} if reason else {}


HOST = Host(
    name="gemini",
    title="Gemini CLI",
    tested_with="0.72.0",
    next_step="Start Gemini CLI and trust the folder. It then announces the new hooks.",
    setup=Setup(_EVENTS, _user_file, _SETTINGS, _handler, comments=True),
    attached_text=calls.referenced_files,
    shell_variable="GEMINI_CLI",
    to_claude=to_claude,
    from_claude=from_claude,
    settings=(_SETTINGS,),
    credentials=(".gemini/oauth_creds.json",),
    notes=".gemini",
    markers=(".gemini", "GEMINI.md"),
    plugin_manifest="gemini-extension.json",
    # Gemini can ask, but its payload does not say whether anyone is there. If nobody is, "ask" makes
    # the run hang in a terminal, and elsewhere ends it as if the work were done.
    can_ask=False,
    can_replace_failed_output=True,
    reports_compaction=False,
)
