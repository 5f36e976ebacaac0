"""Tracks the files that Claude Code follows, and stops a note about one that would show a secret.

As observed on 2.1.358: the client follows a file from an edit, or a plain `cat` or `grep`, until the next
Read or change. It sends the changed lines and their neighbours after a batch of calls, or with a prompt.
No hook sees that note, but a blocked prompt drops it. On resuming or forking, the client follows again
each file that Write made, unless an Edit, a Read, a note or a compaction came after it.
"""

import contextlib
import os
import zlib
from collections.abc import Iterable
from typing import NamedTuple

from hookwright.hosts.claude import MAX_ATTACHED, max_shown_in_notes
from hookwright.recipes.mask.conversation import first_unseen, is_notification
from hookwright.recipes.mask.journal import Journal
from hookwright.recipes.mask.results import masker_of
from hookwright.sdk import (
    Event,
    PostToolBatch,
    PostToolUse,
    SessionStart,
    UserPromptSubmit,
    Verdict,
    block,
    context,
)
from hookwright.secrets.shapes import Span
from hookwright.system import state
from hookwright.system.files import read_start

_NEIGHBOURS = 10  # The client shows 8 lines, and its diff may place a change a little differently.


class Version(NamedTuple):
    """A file as it is now."""

    path: str
    modified: int
    text: str | None
    """None if the file is too large for the note of its next change to show any line."""
    secrets: list[Span]


def look_at(event: Event, path: str) -> Version:
    try:
        status = os.stat(path)
    except OSError:
        return Version(path, 0, "", [])
    limit = max_shown_in_notes()
    text = read_start(path, limit + 1)
    if len(text.encode()) > limit:
        return Version(path, status.st_mtime_ns, None, [])
    return Version(path, status.st_mtime_ns, text, masker_of(event).find(text))


def follow(event: Event, version: Version, *, edit_id: str = "", is_written: bool = False) -> None:
    """Note that the client follows the file from this version on."""
    path, modified, text, secrets = version
    surroundings = None if text is None else [_surroundings(text, span) for span in secrets]
    _followed(event.state_folder, event.agent_id).put(path, modified, surroundings, edit_id)
    if is_written and not event.agent_id:
        _written(event.state_folder).put(path, modified, surroundings, "")


def start(event: SessionStart, parent_folders: Iterable[str]) -> None:
    """Follow what the client does after it has resumed, forked or compacted a conversation."""
    followed, written = _followed(event.state_folder), _written(event.state_folder)
    for folder in parent_folders:
        followed.update(_followed(folder))
        written.update(_written(folder))
    if event.source == "compact":
        written.clear()
        followed.clear()
    followed.update(written)


def _forget(event: Event, *paths: str) -> None:
    for path in paths:
        _followed(event.state_folder, event.agent_id).remove(path)
        if not event.agent_id:
            _written(event.state_folder).remove(path)


def after_file_tool(event: PostToolUse) -> Verdict | None:
    """A Read ends the following, so the model is asked for one where there is a secret to keep."""
    if not event.path:
        return None
    _forget(event, event.path)
    if event.tool_name == "Read":
        return None
    version = look_at(event, event.path)
    follow(event, version, edit_id=event.tool_use_id, is_written=event.tool_name == "Write")
    if version.text and first_unseen(event, version.text, version.secrets):
        return context(
            f"{event.path} holds a secret, which the client would show you if the file changed now. Once you "
            "have finished editing it, and before you run a command, Read one line of it to prevent that."
        )
    return None


def stop_turn(event: PostToolBatch) -> Verdict | None:
    """End the turn before such a note is sent."""
    changed = _changed(event, last_call=event.tool_calls[-1].get("tool_use_id") if event.tool_calls else None)
    if found := _first_exposed(event, changed):
        return block(
            f"hookwright: {found}, so the turn ends here. To go on, send a prompt twice: the first is "
            "refused, which drops the note.",
            rule="change-note",
        )
    _forget(event, *changed)
    return None


def drop_notes(event: UserPromptSubmit, *, is_blocked: bool) -> Verdict | None:
    """Block a prompt that has such a note. The next one tells the model what it has missed."""
    changed, path = _changed(event), os.path.join(event.state_folder, "missed.json")
    found, missed = _first_exposed(event, changed), state.load(path).get("texts", [])
    if not (found or is_blocked):
        _forget(event, *changed)
    elif changed:
        for name in changed:
            _followed(event.state_folder).remove(name)
        missed.append(f"These files have changed on disk. Read each before you edit it: {', '.join(changed)}")
        if is_notification(event):  # Nobody can send it again.
            missed.append(event.prompt)
        state.save(path, texts=missed)
    if found:
        advice = "send a prompt to go on" if is_notification(event) else "send your prompt again"
        if changed.keys() & _written(event.state_folder).load():
            advice += ". It comes back each time that this session is resumed, until you /compact"
        return block(f"hookwright: {found}. That note is now dropped, so {advice}.", rule="change-note")
    if is_blocked or not missed:
        return None
    os.unlink(path)
    return context("\n\n".join(missed))


def _changed(event: Event, last_call: str | None = None) -> dict[str, list[int] | None]:
    """The followed files that have changed.

    Each has the earlier surroundings of its secrets, or None if its note shows no line. A change right
    after the edit `last_call` is another hook's, such as a formatter's, and the client sends no note of it.
    """
    changed = {}
    # None of this agent's calls is running.
    followed = _followed(event.state_folder, event.agent_id).load(shrink=True)
    for path, (modified, surroundings, edit_id) in followed.items():
        with contextlib.suppress(OSError):
            status = os.stat(path)
            if status.st_mtime_ns == modified or status.st_size > MAX_ATTACHED:
                continue
            if edit_id and edit_id == last_call:
                follow(event, look_at(event, path))
            else:
                changed[path] = surroundings
    return changed


def _first_exposed(event: Event, changed: dict[str, list[int] | None]) -> str:
    for path, earlier in changed.items():
        if earlier is None or event._scope.allows(path):
            continue
        text = read_start(path)
        spans = [span for span in masker_of(event).find(text) if _surroundings(text, span) not in earlier]
        if span := first_unseen(event, text, spans):
            name = path.removeprefix(os.path.join(event.project, ""))
            return f"Claude Code's note that {name} has changed would show the model a secret ({span.label})"
    return ""


def _surroundings(text: str, span: Span) -> int:
    """A checksum of the lines whose change would put the secret in a note."""
    start, end = span.start, span.end
    for _ in range(_NEIGHBOURS + 1):
        start, end = max(text.rfind("\n", 0, start), 0), text.find("\n", end) + 1 or len(text)
    return zlib.crc32(text[start:end].encode(errors="replace"))


def _followed(state_folder: str, agent_id: str | None = None) -> Journal:
    """Each followed file's time, checksums and last edit's id. A subagent follows its own files."""
    return Journal(os.path.join(state_folder, f"followed-{zlib.crc32(ascii(agent_id).encode()):08x}"))


def _written(state_folder: str) -> Journal:
    """The same for the files that the client will follow again when the session is resumed."""
    return Journal(os.path.join(state_folder, "written"))
