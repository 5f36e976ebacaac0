"""Puts the hooks of skills and of a subagent in force for a made-up event."""

from collections.abc import Iterable

from hookwright.engine import Engine, PayloadError
from hookwright.protocol.events import Json

_AGENT_ID = "a0123456789abcdef"


def activate(engine: Engine, payload: Json, skills: Iterable[str], agent: str | None) -> Json:
    """The payload as it is sent inside `agent`. Raises `PayloadError` for a name that is not known."""
    try:
        for skill in skills:
            engine.activate_skill(skill)
        if not agent:
            return payload
        name = engine.activate_agent(agent).source.document.name
    except LookupError as error:
        raise PayloadError(str(error)) from error
    return {"agent_id": _AGENT_ID, **payload, "agent_type": name}
