"""Typed views of JSON objects that a host may extend at any time."""

from collections.abc import Mapping
from typing import Any, ClassVar


class Record:
    """A JSON object whose known keys are attributes. A key that is absent keeps the class's default."""

    _keys: ClassVar[frozenset[str]] = frozenset()

    def __init_subclass__(cls) -> None:
        cls._keys = cls._keys | cls.__annotations__.keys()

    def __init__(self, raw: Mapping[str, Any]) -> None:
        self.raw = raw
        """The object as it arrived, with the keys that have no attribute."""
        for key in self._keys.intersection(raw):
            if raw[key] is not None:
                setattr(self, key, raw[key])

    def __repr__(self) -> str:
        return f"{type(self).__name__}({dict(self.raw)!r})"
