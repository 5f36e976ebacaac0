"""What a hook can say. A hook returns one verdict, several, or None for no opinion."""

from typing import Any, Literal, NamedTuple

Kind = Literal[
    "deny", "ask", "approve", "block", "halt", "context", "warn", "rewrite", "replace_output",
    "terminal", "respond", "note",
]  # fmt: skip


class Verdict(NamedTuple):
    """Made by the functions of this module."""

    kind: Kind
    text: str = ""
    value: Any = None
    rule: str | None = None
    """Which of the hook's rules spoke, for the log and for `replay`."""
    once: bool = False


def _said(kind: Kind, text: str, rule: str | None = None, *, once: bool = False) -> Verdict:
    if not isinstance(text, str) or not text.strip():
        raise ValueError(f"{kind}() needs a sentence that says why, not {text!r}")
    return Verdict(kind, text, rule=rule, once=once)


def deny(reason: str, *, rule: str | None = None) -> Verdict:
    """Refuse a tool call. The model reads `reason`, so say what to do instead."""
    return _said("deny", reason, rule)


def ask(reason: str, *, rule: str | None = None) -> Verdict:
    """Have the user decide on a tool call. The user reads `reason`."""
    return _said("ask", reason, rule)


def approve(reason: str = "", *, rule: str | None = None) -> Verdict:
    """Skip the permission prompt. To merely have no objection, return None."""
    return Verdict("approve", reason, rule=rule)


def block(reason: str, *, rule: str | None = None) -> Verdict:
    """Refuse a prompt or a compaction, keep a turn from ending, or object to a tool's result."""
    return _said("block", reason, rule)


def halt(reason: str, *, rule: str | None = None) -> Verdict:
    """End the turn. Before a tool call the tool still runs, unless it is denied too."""
    return _said("halt", reason, rule)


def context(text: str, *, rule: str | None = None) -> Verdict:
    """Tell the model something."""
    return _said("context", text, rule)


def warn(text: str, *, rule: str | None = None, once: bool = False) -> Verdict:
    """Tell the user something. With `once`, the same text is shown once per session."""
    return _said("warn", text, rule, once=once)


def rewrite(**changes: Any) -> Verdict:
    """Change these fields of a tool's input and keep the others."""
    return Verdict("rewrite", value=changes)


def replace_output(output: Any) -> Verdict:
    """Give the model this in place of the tool's result. It must have that result's shape."""
    return Verdict("replace_output", value=output)


def terminal(sequence: str) -> Verdict:
    """Have the host send a bell, title or notification sequence to its terminal."""
    return Verdict("terminal", sequence)


def respond(**fields: Any) -> Verdict:
    """Set fields that only this event has, by their names in `hookSpecificOutput`."""
    return Verdict("respond", value=fields)


def note(text: str, *, rule: str | None = None) -> Verdict:
    """Put something in the log and nowhere else. A rule on trial reports its matches this way."""
    return _said("note", text, rule)
