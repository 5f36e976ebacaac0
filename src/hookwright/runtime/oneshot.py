"""`hookwright run`: answers one event in this process."""

import os
import signal
import sys

from hookwright.runtime import launcher
from hookwright.runtime.dispatch import MAX_PAYLOAD, Call, Caller


def run(caller: Caller) -> None:
    """Read the payload from stdin and write the reply to stdout."""
    # From here on, whatever a hook or its children print goes to stderr.
    out = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # A cancelled call unwinds, so that hooks end the programs they started.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    call = Call(sys.stdin.buffer.read(MAX_PAYLOAD + 1), caller)
    reply = call.reply()
    with out:
        out.write(launcher.framed(reply) if caller.level else f"{reply}\n".encode() * bool(reply))
    call.finish()
    if caller.level and call.config.is_on("server"):
        from hookwright.runtime.server import control

        control.start(caller)
