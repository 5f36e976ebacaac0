"""Holds a conversation whose last result has a secret in it, until the user has rewound it.

Claude Code keeps a result that a hook has stopped, and sends it with the next prompt or a compaction.
"""

import os

from hookwright.recipes.mask.conversation import last_calls
from hookwright.sdk import Event, SessionStart, Verdict, block
from hookwright.system import state
from hookwright.system.walk import names_in_folder

_FILE = "held-results.json"


def hold(event: Event, call_id: str, what: str) -> None:
    """A subagent's results never reach the main conversation."""
    if not (event.agent_id or event.testing):
        state.save(_path(event), project=event.project, session=event.session_id, calls={call_id: what})


def inherit(event: SessionStart) -> None:
    """A fork is not told whose it is, so it is held by all of the project's until its transcript shows."""
    sessions = os.path.dirname(event.state_folder)
    holds = (state.load(os.path.join(sessions, name, _FILE)) for name in names_in_folder(sessions))
    calls = {
        id_: what
        for each in holds
        if each.get("project") == event.project
        for id_, what in each["calls"].items()
    }
    if calls:
        state.save(_path(event), project=event.project, calls=calls)


def refusal(event: Event) -> Verdict | None:
    """A rewind shows in the transcript only with the next row, which the refusal of a prompt is."""
    if not (held := state.load(_path(event))):
        return None
    last, known = last_calls(event.transcript_path)
    # The transcript may lag behind the session's own call, and a fork's is empty at first.
    is_behind = known is None or ("session" in held and known.isdisjoint(held["calls"]))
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


def _path(event: Event) -> str:
    return os.path.join(event.state_folder, _FILE)
