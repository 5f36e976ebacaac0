"""Follow a line as the shell would."""

from collections.abc import Callable, Iterable, Mapping

from hookwright.shell.command import Command


def commands(
    line: str,
    *,
    cwd: str | None = None,
    env: Mapping[str, str] | None = None,
    glob: Callable[[str], Iterable[str]] | None = None,
    is_dir: Callable[[str], bool] | None = None,
) -> list[Command]:
    """The commands that `line` would run, in order."""
    raise NotImplementedError
