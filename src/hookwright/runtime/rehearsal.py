"""How hookwright's hooks are called for an event that `test` or `replay` made up.

They get a state folder of their own, so no pause or earlier notice counts and nothing is left behind.
A reply does not say which hook spoke or failed, so they also leave their results there.
"""

import contextlib
import json
import os
from collections.abc import Iterable, Iterator

from hookwright.sdk.running import Result
from hookwright.sdk.verdicts import Verdict

_STATE = "HOOKWRIGHT_STATE_DIR"
_RESULTS = "results.jsonl"


@contextlib.contextmanager
def rehearsing(state: str) -> Iterator[None]:
    """Put the state folder at `state`, for this process and the hooks that it starts."""
    variables = {"HOOKWRIGHT_TESTING": "1", "HOOKWRIGHT_SERVER": "off", _STATE: state}
    previous = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            os.environ.pop(name, None)
        os.environ.update(previous)


def leave(results: Iterable[Result]) -> None:
    """Add results to those of the rehearsal, if there is one."""
    if state := os.environ.get(_STATE):
        with open(os.path.join(state, _RESULTS), "ab", buffering=0) as file:
            file.write("".join(f"{json.dumps(result)}\n" for result in results).encode())


def collect(state: str) -> list[Result]:
    """The results that were left in `state`."""
    try:
        with open(os.path.join(state, _RESULTS), "rb") as file:
            rows = [json.loads(line) for line in file]
    except FileNotFoundError:
        return []
    return [Result(hook, tuple(Verdict(*v) for v in verdicts), *rest) for hook, verdicts, *rest in rows]
