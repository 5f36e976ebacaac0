"""A recursive-descent parser for bash."""

from hookwright.shell.tree import Script


def parse(source: str) -> Script:
    """The syntax tree of `source`. Raises `ParseError` or `LimitError`."""
    raise NotImplementedError
