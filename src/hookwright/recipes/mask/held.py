"""Holds a conversation whose last result has a secret in it, until the user has rewound it.

Claude Code keeps a result that a hook has stopped, and sends it with the next prompt or a compaction.
"""

import os
import time

from hookwright.recipes.mask.conversation import last_calls, response_times
from hookwright.sdk import Event, SessionStart, Verdict, block
from hookwright.system import state
from hookwright.system.walk import names_in_folder

_FILE = "held-results.json"
_START_SECONDS = 30  # from the client's look at the clock to our hook, on a busy machine


def hold(event: Event, call_id: str, what: str) -> None:
    """Hold the conversation. A subagent's needs no hold, since its results never reach the main one."""
    if not (event.agent_id or event.testing):
        _save(event, {call_id: what}, is_inherited=False)


def inherit(event: SessionStart) -> None:
    """Give a fork the hold of its parent."""
    sessions = os.path.dirname(event.state_folder)
    calls: dict[str, str] = {}
    for held in (state.load(os.path.join(sessions, name, _FILE)) for name in names_in_folder(sessions)):
        if held.get("project") == event.project and _may_be_parent(held.get("transcript", ""), event):
            calls |= held["calls"]
    if calls:
        _save(event, calls, is_inherited=True)


def _may_be_parent(transcript: str, fork: SessionStart) -> bool:
    """The event does not name the parent, but tells when the model last answered there."""
    if fork.seconds_since_last_response is None:
        return True
    answered = time.time() - fork.seconds_since_last_response
    return any(abs(moment - answered) < _START_SECONDS for moment in response_times(transcript))


def refusal(event: Event) -> Verdict | None:
    """Refuse a prompt or a compaction while the result is still to be sent.

    The transcript shows a rewind only with its next row, so one more prompt is refused after a rewind.
    """
    if not (held := state.load(_path(event))):
        return None
    last, known = last_calls(event.transcript_path)
    # The transcript may lag behind the session's own call, and a fork's is empty at first.
    is_behind = known is None or (not held.get("is_inherited") and known.isdisjoint(held["calls"]))
    what = next((what for id_, what in held["calls"].items() if is_behind or id_ in last), "")
    if not what:
        os.unlink(_path(event))
        return None
    return block(
        f"hookwright: {what}, which this would send to the model. Use /rewind to restore the "
        "conversation, or /clear. If you have just rewound or forked, send the prompt again. To send the "
        "secret, run `hookwright pause mask`.",
        rule="unmasked",
    )


def _save(event: Event, calls: dict[str, str], *, is_inherited: bool) -> None:
    origin = {"project": event.project, "transcript": event.transcript_path}
    state.save(_path(event), calls=calls, is_inherited=is_inherited, **origin)


def _path(event: Event) -> str:
    return os.path.join(event.state_folder, _FILE)
