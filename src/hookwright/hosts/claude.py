"""Claude Code, whose protocol needs no translation."""

from hookwright.hosts.common.record import Host

HOST = Host(
    name="claude",
    title="Claude Code",
    tested_with="2.1.358",
    next_step="Start Claude Code, or restart it. /hooks lists the new entries.",
    to_claude=lambda payload: [payload],
    from_claude=lambda reply, payload: reply,
    settings=(".claude/settings.json", ".claude/settings.local.json", "managed-settings.json"),
    credentials=(".claude.json", ".claude/.credentials.json"),
    notes=".claude",
    markers=("CLAUDE.md", ".claude/settings.json", ".claude/commands", ".claude/agents"),
    can_ask=True,
    shell_variable="CLAUDECODE",
    reads_mentions=True,
    reports_batches=True,
    readable_transcripts=True,
)
