"""Claude Code, whose protocol needs no translation."""

import os
import re

from hookwright.hosts.common.record import Host

MAX_ATTACHED = 256 * 1024
"""The client does not attach a file of more bytes to a prompt, or send a note when it changes."""


def max_shown_in_notes() -> int:
    """The bytes that a file may have had for the note of a change to show its lines.

    2.1.330 and 2.1.358 show only a small file's, and 2.1.240 shows any.
    """
    found = re.match(r"claude-code_(\d+)-(\d+)-(\d+)", os.environ.get("AI_AGENT", ""))
    return 4096 if found and tuple(map(int, found.groups())) >= (2, 1, 330) else MAX_ATTACHED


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
