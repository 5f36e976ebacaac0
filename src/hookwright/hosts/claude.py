"""Claude Code, whose protocol needs no translation."""

from hookwright.protocol.events import Json


def to_claude(payload: Json) -> list[Json]:
    return [payload]


def from_claude(reply: Json, payload: Json) -> Json:
    return reply
