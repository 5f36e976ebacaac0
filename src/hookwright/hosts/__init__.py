"""A dialect per command-line host. Hooks see only Claude Code's events and give only its replies."""

from importlib import import_module
from typing import TYPE_CHECKING, Protocol, cast

from hookwright.protocol.events import Json

if TYPE_CHECKING:
    from hookwright.hosts.common.setup import Setup


class Dialect(Protocol):
    """What the module with a host's name provides."""

    SETUP: "Setup"
    """Claude Code has none, as everything is written for it."""

    def to_claude(self, payload: Json) -> list[Json]:
        """The Claude Code payloads that one of the host's stands for. ValueError if it is broken."""

    def from_claude(self, reply: Json, payload: Json) -> Json:
        """The host's form of the merged reply. `payload` is the host's own, or empty if unreadable."""


def host_names() -> list[str]:
    """Each module of this package is a host."""
    from pkgutil import iter_modules

    return [module.name for module in iter_modules(__path__) if not module.ispkg]


def dialect(host: str) -> Dialect:
    return cast(Dialect, import_module(f"{__name__}.{host}"))
