"""What a Claude Code conversation holds. Its transcript is read only once a secret has been found."""

import json
import os
import time
from collections.abc import Iterable, Iterator

from hookwright.hosts.common import transcripts
from hookwright.hosts.common.transcripts import Reader, part, text, tool_uses
from hookwright.protocol.events import Json
from hookwright.sdk import Event, SessionStart, UserPromptSubmit
from hookwright.secrets.masking import strings_in
from hookwright.secrets.shapes import Span
from hookwright.system.resident import before_slow_work
from hookwright.system.walk import names_in_folder

_SLACK = 30  # seconds from the client's look at the clock to our hook, on a busy machine


def is_notification(event: UserPromptSubmit) -> bool:
    """Whether the prompt is a background task's report. The client attaches no file that it mentions."""
    return event.prompt.startswith("<task-notification>") and event.prompt.endswith("</task-notification>")


def first_unseen(event: Event, content: str, spans: Iterable[Span]) -> Span | None:
    """The first secret that the model has neither written itself, as in a test, nor been told by the user."""
    calls = event.raw.get("tool_calls") or [event.raw]  # The transcript may not have these yet.
    given = "\n".join(strings_in([call.get("tool_input") for call in calls]))
    values = {content[span.start : span.end]: span for span in spans}
    unseen = (span for value, span in values.items() if value not in given and not _was_said(event, value))
    return next(unseen, None)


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
    if not leaf:
        return set(), None
    return {id_ for id_, message in calls.items() if message == last_message[leaf]}, set(calls)


def parent_folders(fork: SessionStart) -> Iterator[str]:
    """The state folders of the sessions that this may be a fork of.

    The event does not name its parent, but tells when the model last answered there.
    """
    before_slow_work()
    seconds, folder = fork.seconds_since_last_response, os.path.dirname(fork.transcript_path)
    answered = None if seconds is None else time.time() - seconds
    for name in names_in_folder(folder):
        state = os.path.join(os.path.dirname(fork.state_folder), name.removesuffix(".jsonl"))
        if not name.endswith(".jsonl") or not os.path.isdir(state) or state == fork.state_folder:
            continue
        if answered is None or _has_row_near(os.path.join(folder, name), answered):
            yield state


def _has_row_near(transcript: str, moment: float) -> bool:
    earliest, latest = (
        time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(moment + seconds)) for seconds in (-_SLACK, _SLACK)
    )
    if os.path.getmtime(transcript) < moment - _SLACK:
        return False
    rows = Reader().rows(transcript, os.path.commonprefix([earliest, latest]).encode())  # noqa: RUF071
    return any(earliest <= text(row, "timestamp") <= latest for row in rows)


def _was_said(event: Event, value: str) -> bool:
    if not event.transcript_path:
        return False
    before_slow_work()
    spelled = json.dumps(value, ensure_ascii=False)[1:-1].encode(errors="replace")
    rows = (row for path in transcripts.at([event.transcript_path]) for row in Reader().rows(path, spelled))
    return any(row.get("type") in ("assistant", "user") and not _is_result(row) for row in rows)


def _is_result(row: Json) -> bool:
    """A prompt is a list of blocks too, if it has a picture or comes from an editor."""
    content = part(row, "message", "content")
    return isinstance(content, list) and any(part(block, "type") == "tool_result" for block in content)
