"""What a Claude Code conversation holds, going by its transcript. Only a call with a secret gets here."""

import json
from collections.abc import Iterable

from hookwright.hosts.common import transcripts
from hookwright.hosts.common.transcripts import Reader, part, text, tool_uses
from hookwright.sdk import Event
from hookwright.secrets.masking import strings_in
from hookwright.secrets.shapes import Span
from hookwright.system.resident import before_slow_work


def first_unseen(event: Event, content: str, spans: Iterable[Span]) -> Span | None:
    """The first secret that the model has neither written itself, as in a test, nor been told by the user."""
    calls = event.raw.get("tool_calls") or [event.raw]  # The transcript may not have these yet.
    given = "\n".join(strings_in([call.get("tool_input") for call in calls]))
    values = ((span, content[span.start : span.end]) for span in spans)
    return next((span for span, value in values if value not in given and not _was_said(event, value)), None)


def last_calls(transcript: str) -> tuple[set[str], set[str] | None]:
    """The ids of the calls in the model's last message, and of all calls, or None without a transcript."""
    before_slow_work()
    last_message: dict[str, str] = {}  # by row, the id of the model's last message on that branch
    calls: dict[str, str] = {}  # by call, the id of its message
    leaf = ""
    for row in Reader().rows(transcript, b'"uuid"'):
        if not text(row, "uuid") or row.get("isSidechain"):
            continue
        leaf = text(row, "uuid")
        # On resuming, the client may answer in the model's name.
        is_models = row.get("type") == "assistant" and text(row, "message", "model") != "<synthetic>"
        inherited = last_message.get(text(row, "parentUuid"), "")
        last_message[leaf] = text(row, "message", "id") if is_models else inherited
        calls |= {text(block, "id"): last_message[leaf] for block in tool_uses(row)}
    return {id_ for id_, message in calls.items() if message == last_message[leaf]}, set(
        calls
    ) if leaf else None


def _was_said(event: Event, value: str) -> bool:
    if not event.transcript_path:
        return False
    before_slow_work()
    spelled = json.dumps(value, ensure_ascii=False)[1:-1].encode(errors="replace")
    rows = (row for path in transcripts.at([event.transcript_path]) for row in Reader().rows(path, spelled))
    return any(
        row.get("type") == "assistant"
        or (row.get("type") == "user" and isinstance(part(row, "message", "content"), str))
        for row in rows
    )
