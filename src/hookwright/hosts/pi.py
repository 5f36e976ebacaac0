"""pi. It has no command hooks, so `init` writes an extension."""

import os
import re
from collections.abc import Iterator
from functools import partial

from hookwright.hosts.common import shim
from hookwright.hosts.common.calls import PRINTS_LINES, Tool, resolved
from hookwright.hosts.common.record import Host, Setup
from hookwright.protocol.events import Json

_EVENTS = ("SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "Stop")
_FILE = "extensions/hookwright.js"
_EXTENSION = """
export default function (pi) {
  let continued = false;
  const note = (content) => ({ customType: "hookwright", content, display: false });
  const tell = (ctx, text) => (ctx.hasUI ? ctx.ui.notify(text, "warning") : console.error(text));
  const send = async (event, ctx, fields) => {
    const session_id = ctx.sessionManager.getSessionId();
    const reply = await hookwright(event, { session_id, cwd: ctx.cwd, ...fields });
    if (reply.message) tell(ctx, reply.message);
    if (reply.context && event !== "PostToolUse")
      pi.sendMessage(note(reply.context), { deliverAs: ctx.isIdle() ? "nextTurn" : "steer" });
    return reply;
  };
  const call = (use) => ({ tool_name: use.toolName, tool_input: use.input, tool_use_id: use.toolCallId });
  pi.on("session_start", (event, ctx) => send("SessionStart", ctx, { source: event.reason }));
  pi.on("session_compact", (_, ctx) => send("SessionStart", ctx, { source: "compact" }));
  pi.on("session_shutdown", (_, ctx) => send("SessionEnd", ctx, { reason: "other" }));
  pi.on("input", async (event, ctx) => {
    const { deny } = await send("UserPromptSubmit", ctx, { prompt: event.text });
    if (deny) tell(ctx, deny);
    return { action: deny ? "handled" : "continue" };
  });
  pi.on("tool_call", async (event, ctx) => {
    const { deny, ask, input } = await send("PreToolUse", ctx, call(event));
    if (deny) return { block: true, reason: deny };
    if (ask && !(ctx.hasUI && (await ctx.ui.confirm("hookwright", ask))))
      return { block: true, reason: `${ask}\\nThe user has not approved this call.` };
    Object.assign(event.input, input);
  });
  pi.on("tool_result", async (event, ctx) => {
    const output = event.content.map((part) => part.text ?? "").join("\\n");
    const reply = await send("PostToolUse", ctx, { ...call(event), output, failed: event.isError });
    const content = reply.output ? [{ type: "text", text: reply.output }] : event.content;
    if (reply.context) return { content: [...content, { type: "text", text: reply.context }] };
    if (reply.output) return { content };
  });
  pi.on("agent_before_settle", async ({ entries }, ctx) => {
    const { deny } = await send("Stop", ctx, { stop_hook_active: continued });
    continued = Boolean(deny);
    if (deny) return { entries: [...entries, { type: "custom_message", ...note(deny) }], continue: true };
  });
}
"""


def _on_file(name: str, arguments: Json, cwd: str) -> Iterator[tuple[str, Json]]:
    """pi takes `~` and `file://` in a path. An edit is a list of replacements in one file."""
    key = "path" if name in ("Grep", "Glob") else "file_path"
    if isinstance(path := arguments.get(key), str):
        if path.startswith("file://"):
            from urllib.parse import unquote

            path = unquote(path.removeprefix("file://"))
        arguments = arguments | {key: resolved(os.path.expanduser(path), cwd)}
    if isinstance(edits := arguments.pop("edits", None), list):
        for ours, theirs in (("old_string", "oldText"), ("new_string", "newText")):
            arguments[ours] = "\n".join(str(edit.get(theirs)) for edit in edits if isinstance(edit, dict))
    yield name, arguments


_PATH = {"path": "file_path"}
_TOOLS = {
    "bash": Tool("Bash"),  # Git Bash on Windows
    "powershell": Tool("PowerShell"),
    "read": Tool("Read", _PATH, split=partial(_on_file, "Read")),
    "write": Tool("Write", _PATH, split=partial(_on_file, "Write")),
    "edit": Tool("Edit", _PATH, split=partial(_on_file, "Edit")),
    "grep": Tool("Grep", {"ignoreCase": "-i"}, PRINTS_LINES, split=partial(_on_file, "Grep")),
    "find": Tool("Glob"),
    "ls": Tool("Glob", implied={"pattern": "*"}),
}


def _tool_named(name: str) -> Tool:
    return _TOOLS.get(name) or Tool(name)


def to_claude(payload: Json) -> list[Json]:
    """The shim's payload, with Claude Code's words for why a session starts."""
    if payload.get("source") in ("new", "reload"):
        payload = payload | {"source": "clear" if payload["source"] == "new" else "resume"}
    return shim.to_claude(payload, _tool_named)


def _user_file() -> str:
    return os.path.join(os.path.expanduser(os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent"), _FILE)


HOST = Host(
    name="pi",
    title="pi",
    tested_with="1.11.0",
    next_step="Start pi and trust the folder. Until then it skips the project's hooks.",
    setup=Setup(
        events={name: name for name in _EVENTS} | shim.AFTER_A_CALL,
        user_file=_user_file,
        project_file=f".pi/{_FILE}",
        handler=shim.handler,
        own_file=partial(shim.file_text, _EXTENSION),
    ),
    attached_text=lambda payload: "".join(
        re.findall(r'(?s)<file name=".*</file>', str(payload.get("prompt")))
    ),
    shell_variable="PI_CODING_AGENT",
    to_claude=to_claude,
    from_claude=partial(shim.from_claude, tool_named=_tool_named),
    settings=(f".pi/{_FILE}", ".pi/settings.json", f".pi/agent/{_FILE}", ".pi/agent/settings.json"),
    credentials=(".pi/agent/auth.json",),
    notes=".pi",
    markers=(".pi",),
    can_ask=True,
    can_replace_failed_output=True,
)
