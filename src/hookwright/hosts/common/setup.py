"""What `init` must know of a host. Each host but Claude Code states it as its `SETUP`."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from hookwright.protocol.events import Json

USUAL_SECONDS = 600


class Launch(NamedTuple):
    """How the launcher is to be started on one event."""

    level: str
    """That of the install: user or project."""
    launcher: str
    """Its path as shell text: absolute for the user's, and from the project folder for a project's."""
    seconds: int
    """How long the hooks may take, and at least `USUAL_SECONDS`."""
    fails_closed: bool
    """Whether the tool must not run if the launcher fails."""


class Setup(NamedTuple):
    """Where a host's hooks go, and what it accepts there."""

    title: str
    next_step: str
    """What the user does to get the hooks running."""
    events: Mapping[str, str]
    """Claude Code's events, with the host's name for each."""
    user_file: Callable[[], str]
    project_file: str
    handler: Callable[[Launch], Json]
    comments: bool = False
    """Whether its settings may have any."""
    only_keys: tuple[str, ...] | None = None
    """It ignores a file that has any other key."""
    voiding_handlers: tuple[str, ...] = ()
    """It ignores a file that has a handler of one of these types."""
    reports_compaction: bool = True
