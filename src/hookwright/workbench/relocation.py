"""Speaks of a project that is somewhere else: in a scratch copy, or on another machine."""

import re
from typing import Any


def relocated(value: Any, old: str, new: str) -> Any:
    """A JSON value in which every mention of the folder `old` names `new`."""
    if isinstance(value, dict):
        return {key: relocated(item, old, new) for key, item in value.items()}
    if isinstance(value, list):
        return [relocated(item, old, new) for item in value]
    if isinstance(value, str) and old in value:
        return re.sub(rf"(?<![\w./-]){re.escape(old)}(?![\w.-])", lambda _: new, value)
    return value
