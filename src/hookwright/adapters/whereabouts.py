"""Works out the developer's project and home folder, which no payload states.

In a header Claude Code leaves `$CLAUDE_PROJECT_DIR` empty and drops what is not Latin-1. But it names
the transcript's folder after the project, with a dash for all but letters and digits.
"""

import re
from collections.abc import Iterator, Mapping

from hookwright.protocol.events import Json
from hookwright.sdk.base import Surroundings
from hookwright.sdk.paths import Remote

_TRANSCRIPT = re.compile(r"(?:(.*)[/\\]\.claude|.*)[/\\]projects[/\\]([^/\\]+)[/\\]")
_LONGEST_PATH = 4096
_LONGEST_NAME = 200  # past this the client shortens the folder's name


def surroundings(payload: Json, headers: Mapping[str, str]) -> Surroundings:
    """Where the event happened. What cannot be told is left out, so that a hook which needs it fails."""
    project, home = headers.get("x-project"), headers.get("x-home", "")
    if found := _TRANSCRIPT.match(str(payload.get("transcript_path"))[:_LONGEST_PATH]):
        above_config, name = found.groups("")
        if home in ("", above_config.encode("latin-1", errors="ignore").decode("latin-1")):
            home = above_config
        if not project or _dashed(project)[:_LONGEST_NAME] != name[:_LONGEST_NAME]:
            project = next(_folders_named(name, payload), None)
    return Surroundings(project or None, remote=Remote(home))


def _folders_named(name: str, payload: Json) -> Iterator[str]:
    """The project, if the working folder or the tool's file is in it."""
    tool_input = payload.get("tool_input")
    for path in (payload.get("cwd"), tool_input.get("file_path") if isinstance(tool_input, dict) else None):
        if isinstance(path, str):
            folder, after = path[: len(name)], path[len(name) : len(name) + 1]
            if after in ("", "/", "\\") and _dashed(folder) == name:
                yield folder


def _dashed(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", path)
