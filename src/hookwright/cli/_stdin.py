"""Reads what is piped into a verb."""

import sys

from hookwright.cli._shared import WrongUseError


def read_stdin(called: str) -> str:
    """All of it, unless it is larger than any event. `called` is its name in that refusal."""
    from hookwright.runtime.dispatch import MAX_PAYLOAD

    data = sys.stdin.buffer.read(MAX_PAYLOAD + 1)
    if len(data) > MAX_PAYLOAD:
        raise WrongUseError(f"{called} is larger than {MAX_PAYLOAD // 10**6} MB, which no event can hold.")
    return data.decode("utf-8-sig", errors="replace")
