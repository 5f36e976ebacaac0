"""How reading a shell line fails, and the limits past which it is refused."""

MAX_LENGTH = 32_000_000
"""Characters of source. Quoted text and here-documents are cheap, so this can be generous."""

MAX_TOKENS = 200_000
"""Words, and pieces of words, in one source."""

MAX_DEPTH = 48
"""Constructs nested in one another. It keeps every walk well inside Python's stack."""

MAX_STEPS = 100_000
"""Work in following one line: a step for each command, argument and 512 characters made."""


class ShellError(ValueError):
    """The line could not be read, so nothing is known of what it would run."""


class ParseError(ShellError):
    """Bash would reject the source. `line` and `column` count from 1, `offset` from 0."""

    def __init__(self, reason: str, source: str, offset: int) -> None:
        super().__init__(reason, source, offset)
        self.reason = reason
        self.source = source
        self.offset = offset

    @property
    def line(self) -> int:
        return position(self.source, self.offset)[0]

    @property
    def column(self) -> int:
        return position(self.source, self.offset)[1]

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}: {self.reason}"

    def __repr__(self) -> str:
        return f"ParseError({str(self)!r})"


class LimitError(ShellError):
    """The source may be valid, but is too long, too deeply nested or expands too far."""


def position(source: str, offset: int) -> tuple[int, int]:
    """The line and column, counted from 1, of an offset into `source`."""
    return source.count("\n", 0, offset) + 1, offset - source.rfind("\n", 0, offset)
