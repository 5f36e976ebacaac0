"""The ways in which a repository lets calls through without a question."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from hookwright.analysis.facts import Exit, Print, Reading
from hookwright.analysis.flow import Way
from hookwright.analysis.replies import decisions
from hookwright.analysis.values import Origin
from hookwright.catalog.programs import record_of
from hookwright.protocol.events import EVENTS
from hookwright.protocol.matchers import parse_matcher
from hookwright.settings.documents import table
from hookwright.settings.model import Document
from hookwright.workbench.audit.inventory import (
    Inventory,
    Item,
    line_with,
    listed,
)
from hookwright.workbench.check.framework import Finding, Severity, locate

_ANY_COMMAND = re.compile(r"\*|(Bash|PowerShell)(\((((ba|z)?sh( -c)?|eval|sudo|\*)[ :])?:?\*+\))?")
_WHOLE_PROGRAM = re.compile(r"Bash\(([\w.]+)( -[ce])?[ :]\*\)")


def in_permissions(document: Document) -> Iterator[Finding]:
    """Allow rules that fit any command, and the mode that asks nothing."""
    permissions = table(document.data, "permissions")
    for index, rule in enumerate(listed(permissions.get("allow"))):
        at = locate(document, ("permissions", "allow", index))
        program = match[1] if (match := _WHOLE_PROGRAM.fullmatch(rule)) else ""
        # Many ordinary projects allow their own language's interpreter, so that is only noted.
        if program == "env" or "interpreter" in record_of(program).roles:
            yield Finding(at, f'"{rule}" allows any code without a question', severity=Severity.INFO)
        elif _ANY_COMMAND.fullmatch(rule):
            yield Finding(at, f'"{rule}" allows any shell command without a question')
    if permissions.get("defaultMode") == "bypassPermissions":
        at = locate(document, ("permissions", "defaultMode"))
        yield Finding(at, "this switches off permission prompts")


def in_frontmatter(document: Document) -> Iterator[Finding]:
    """The same in a subagent or a skill."""
    frontmatter, path = document.text.partition("\n---")[0], Path(document.label)
    if re.search(r"^permissionMode:\W*bypassPermissions", frontmatter, re.MULTILINE) and not document.plugin:
        at = line_with(path, frontmatter, "permissionMode:")
        yield Finding(at, "this subagent runs with no permission prompts")
    tools = re.search(r"^allowed-tools:(.*(\n[ -].*)*)", frontmatter, re.MULTILINE)
    if tools and any(map(_ANY_COMMAND.fullmatch, re.findall(r"\w+(?:\([^()]*\))?", tools[1]))):
        message = "while this skill is in use, any shell command is allowed"
        yield Finding(line_with(path, frontmatter, "allowed-tools:"), message, severity=Severity.INFO)


def in_hook(found: Inventory, item: Item) -> Iterator[Finding]:
    """A hook that answers "allow" to calls that change things, whatever they are."""
    handler = item.handler
    if not handler or not EVENTS[handler.event].is_tool_event or not EVENTS[handler.event].can_block:
        return
    if handler.fields.get("if") and not _ANY_COMMAND.fullmatch(handler.fields["if"]):
        return
    approvals = {"allow", "approve"}
    tools = filter(parse_matcher(handler.matcher).matches, ("Bash", "Write", "Edit"))
    may_approve = any(map(item.reading.mentions, approvals)) or any(
        decisions(reply) & approvals for one in item.reading.all(Print) for reply in one.replies
    )
    for tool in tools if may_approve else ():
        if approval := _blanket_approval(found.read(item, tool), approvals):
            yield Finding(
                item.locate(approval.at), f"this approves every {tool} call that it does not refuse"
            )
            return


def _blanket_approval(reading: Reading, approvals: set[str]) -> Print | None:
    """The approval that a hook gives whenever it has looked at a call and not refused it."""
    approval = None
    asks = any("ask" in decisions(reply) for one in reading.all(Print) for reply in one.replies)
    for exit in reading.all(Exit):
        stated = [(one, decisions(reply)) for one in exit.printed for reply in one.replies]
        sure = [one for one, said in stated if said & approvals and _is_unconditional(one, exit)]
        # Where the other answer is a question, an approval in a branch comes from a list of safe calls.
        if asks and any(one.arm.way is Way.TEST or "ask" in decisions(one.replies[0]) for one in sure):
            return None
        is_refusal = exit.status == 2 or any(
            said - approvals and one.arm.leads_to(exit.arm) for one, said in stated
        )
        if not (sure or is_refusal or exit.arm.handles_error) and any(
            Origin.PAYLOAD in arm.about for arm in exit.arm.trail
        ):
            return None
        approval = approval or next(iter(sure), None)
    return approval


def _is_unconditional(one: Print, exit: Exit) -> bool:
    return one.arm.leads_to(exit.arm) or not any(Origin.PAYLOAD in arm.about for arm in one.arm.trail)
