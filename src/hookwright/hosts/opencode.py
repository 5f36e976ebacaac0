"""OpenCode. It has no command hooks, so `init` writes a plugin. A plugin cannot ask the user."""

import os
from functools import partial

from hookwright.hosts.common import shim
from hookwright.hosts.common.calls import PRINTS_LINES, SHELL, Tool, patch_tool
from hookwright.hosts.common.record import Host, Setup

_EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop")
_FILE = "plugins/hookwright.js"
_PATH = {"filePath": "file_path"}
_TOOLS = {
    "bash": Tool(SHELL, folder="workdir"),
    "read": Tool("Read", _PATH),
    "write": Tool("Write", _PATH),
    "edit": Tool(
        "Edit", _PATH | {"oldString": "old_string", "newString": "new_string", "replaceAll": "replace_all"}
    ),
    "apply_patch": patch_tool("patchText"),
    "grep": Tool("Grep", {"include": "glob"}, PRINTS_LINES),
    "glob": Tool("Glob"),
    "webfetch": Tool("WebFetch"),
    "websearch": Tool("WebSearch"),
    "task": Tool("Agent"),
    "skill": Tool("Skill", {"name": "skill"}),
    "lsp": Tool("LSP"),
}
_PLUGIN = """
export const Hookwright = async ({ client, directory }) => {
  const started = new Set(), continued = new Set(), running = new Map();
  const errors = new Map(), loaded = Date.now();
  let reporting;
  const send = async (event, session_id, fields) => {
    const reply = await hookwright(event, { session_id, cwd: directory, ...fields });
    const message = (event === "UserPromptSubmit" && reply.deny) || reply.message;
    if (message) client.tui.showToast({ body: { message, variant: "warning" } });
    return reply;
  };
  const call = ({ tool, callID }, tool_input) => ({ tool_name: tool, tool_input, tool_use_id: callID });
  // No handler is called for a tool's error, and the session stores it as it is. This gives the hooks' reply.
  const report = ({ id, callID, sessionID, state }) => {
    if (state?.status !== "error") return;
    const earlier = state.time.end < loaded && call({ tool: "EarlierError", callID }, {});
    const failed = errors.has(id) ? undefined : earlier || running.get(callID);
    if (failed) {
      if (!earlier) running.delete(callID);
      reporting = send("PostToolUse", sessionID, { ...failed, output: state.error, failed: true });
      errors.set(id, reporting);
    }
    return errors.get(id);
  };
  return {
    "chat.message": async ({ sessionID }, { parts }) => {
      if (parts.every((part) => part.synthetic)) return;
      const isNew = !started.has(sessionID) && started.add(sessionID);
      const start = isNew ? await send("SessionStart", sessionID, { source: "startup" }) : {};
      const textOf = (some) => some.map((part) => part.text ?? "").join("\\n");
      const prompt = textOf(parts.filter((part) => !part.synthetic));
      const attached = textOf(parts.filter((part) => part.synthetic));
      const reply = await send("UserPromptSubmit", sessionID, { prompt, attached });
      if (reply.deny && process.argv.includes("run")) console.error(reply.deny); // it has no toasts
      if (reply.deny) throw new Error(reply.deny);
      const text = [start.context, reply.context].filter(Boolean).join("\\n");
      const { id, messageID } = parts[0];
      if (text) parts.push({ id: `${id}h`, messageID, sessionID, type: "text", text, synthetic: true });
    },
    "tool.execute.before": async (input, { args }) => {
      await reporting;
      const reply = await send("PreToolUse", input.sessionID, call(input, args));
      if (reply.deny ?? reply.ask) throw new Error(reply.deny ?? reply.ask);
      running.set(input.callID, call(input, Object.assign(args, reply.input)));
    },
    "tool.execute.after": async (input, result) => {
      running.delete(input.callID);
      // An MCP tool's result is a list of parts.
      const output = result.output ?? result.content?.map((part) => (part.resource ?? part).text).join("\\n");
      const fields = { ...call(input, input.args), output, exit_code: result.metadata?.exit };
      const reply = await send("PostToolUse", input.sessionID, fields);
      if (!reply.output && !reply.context) return;
      const text = [reply.output ?? output, reply.context].filter(Boolean).join("\\n\\n");
      if (result.output === undefined) result.content = [{ type: "text", text }];
      else result.output = text;
    },
    "experimental.chat.messages.transform": async (_, { messages }) => {
      for (const part of messages.flatMap((message) => message.parts)) {
        const { output, context } = (await report(part)) ?? {};
        const error = [output ?? part.state?.error, context].filter(Boolean).join("\\n\\n");
        if (output || context) part.state = { ...part.state, error };
      }
    },
    event: async ({ event: { type, properties } }) => {
      report(properties?.part ?? {});
      if (type !== "session.idle") return;
      const id = properties.sessionID;
      const { deny } = await send("Stop", id, { stop_hook_active: continued.delete(id) });
      const body = { parts: [{ type: "text", text: deny, synthetic: true }] };
      if (deny && continued.add(id)) await client.session.promptAsync({ path: { id }, body });
    },
  };
};
"""


def _tool_named(name: str) -> Tool:
    """An MCP tool is called `server_tool`."""
    server, _, tool = name.partition("_")
    return _TOOLS.get(name) or Tool(f"mcp__{server}__{tool}" if tool else name)


def _user_file() -> str:
    return os.path.join(
        os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "opencode", _FILE
    )


HOST = Host(
    name="opencode",
    title="OpenCode",
    tested_with="1.19.5",
    next_step="Start OpenCode, or restart it.",
    setup=Setup(
        events={name: name for name in _EVENTS} | shim.AFTER_A_CALL,
        user_file=_user_file,
        project_file=f".opencode/{_FILE}",
        handler=shim.handler,
        own_file=partial(shim.file_text, _PLUGIN),
    ),
    attached_text=lambda payload: str(payload.get("attached") or ""),
    shell_variable="OPENCODE_PID",
    to_claude=partial(shim.to_claude, tool_named=_tool_named),
    from_claude=partial(shim.from_claude, tool_named=_tool_named),
    settings=(f".opencode/{_FILE}", f".config/opencode/{_FILE}"),
    credentials=(".local/share/opencode/auth.json", ".local/share/opencode/mcp-auth.json"),
    markers=(".opencode", "opencode.json", "opencode.jsonc"),
    can_replace_failed_output=True,
    reports_compaction=False,
)
