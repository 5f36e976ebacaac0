"""Holds a conversation whose last result has a secret in it, until the user has rewound it.

Claude Code keeps a result that a hook has stopped, and sends it with the next prompt or a compaction.
"""

import os
from collections.abc import Iterable

from hookwright.recipes.mask.conversation import last_calls
from hookwright.sdk import Event, SessionStart, Verdict, block
from hookwright.system import state

_FILE = "held-results.json"


def hold(event: Event, call_id: str, what: str) -> None:
    """Hold the conversation. A subagent's needs no hold, since its results never reach the main one."""
    if not (event.agent_id or event.testing):
        state.save(_path(event), calls={call_id: what})


def inherit(event: SessionStart, parent_folders: Iterable[str]) -> None:
    """Give a fork the hold of its parent."""
    holds = (state.load(os.path.join(folder, _FILE)) for folder in parent_folders)
    if calls := {id_: what for each in holds for id_, what in each.get("calls", {}).items()}:
        state.save(_path(event), calls=calls, is_inherited=True)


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


def _path(event: Event) -> str:
    return os.path.join(event.state_folder, _FILE)
