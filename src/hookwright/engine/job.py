"""What a handler needs for one run, and what an embedding program may lend it."""

from collections.abc import Awaitable, Callable, Coroutine, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

from hookwright.protocol.events import Event, Json
from hookwright.settings.loader import Settings
from hookwright.settings.model import Handler

# Takes the body of a Messages API request, and returns the `content` blocks of the answer.
Model = Callable[[Json], Coroutine[Any, Any, list[Json]]]


class McpConnection(Protocol):
    """A connected MCP server, such as the mcp package's `ClientSession`."""

    def call_tool(self, name: str, arguments: Json, /) -> Awaitable[Any]:
        """Return a result with `content` and `is_error`."""


class HandlerError(Exception):
    """The handler could not do its work. The text says why, and becomes a non-blocking error."""


@dataclass(frozen=True)
class Host:
    """The embedding program's own means, in place of the defaults."""

    model: Model | None = None
    mcp: Mapping[str, McpConnection] = field(default_factory=dict)
    allow_command: Callable[[str], bool] | None = None  # may an agent hook run this?


@dataclass(frozen=True)
class Firing:
    """One event on its way through the handlers."""

    event: Event
    payload: Json
    text: str  # the payload as handlers get it
    settings: Settings
    env: Mapping[str, str]
    cwd: str
    host: Host

    @property
    def session_id(self) -> str | None:
        """The session that the event belongs to."""
        return self.payload.get("session_id")

    @cached_property
    def stdin(self) -> bytes:
        """The payload as commands get it, made once for all of them."""
        return self.text.encode() + b"\n"

    def timeout(self, handler: Handler) -> float:
        """The seconds that the handler may take."""
        default = self.event.default_timeout(handler.type)
        if self.event.name != "SessionEnd":
            return float(handler.fields.get("timeout", default))
        budget = self.env.get("CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS", "")
        if budget.isdecimal():
            default = most = int(budget) / 1000
        else:  # only settings files can raise the budget
            most = default if handler.plugin else 60
        return float(min(handler.fields.get("timeout", default), most))
