"""Holds a conversation whose last result has a secret in it, until the user has rewound it.

Claude Code keeps a result that a hook has stopped, and sends it with the next prompt or a compaction.
"""

import os

from hookwright.recipes.mask.conversation import ends_with_call
from hookwright.sdk import Event, Verdict, block
from hookwright.system import state


def hold(event: Event, call_id: str, what: str) -> None:
    """A subagent's results never reach the main conversation."""
    if not (event.agent_id or event.testing):
        state.save(_path(event), call=call_id, what=what)


def refusal(event: Event) -> Verdict | None:
    """A rewind shows in the transcript only with the next row, which the refusal of a prompt is."""
    if not (held := state.load(_path(event))):
        return None
    if not ends_with_call(event.transcript_path, held["call"]):
        os.unlink(_path(event))
        return None
    return block(
        f"hookwright: {held['what']}, which this would send to the model. Use /rewind to restore the "
        "conversation, or /clear. If you have just rewound, send the prompt again. To send the secret, run "
        "`hookwright pause mask`.",
        rule="unmasked",
    )


def _path(event: Event) -> str:
    return os.path.join(event.state_folder, "held-result.json")
