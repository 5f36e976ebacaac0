"""Finds hooks in files that Claude Code does not read."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from hookwright.protocol.events import EVENTS
from hookwright.settings.files import UnreadableError
from hookwright.settings.model import Document, Drop, Fault, Level, Position, Problem
from hookwright.workbench.check.project import Project

_SUFFIXES = (".json", ".jsonc", ".json5", ".yaml", ".yml")
# Outside the client's own folders, only files with these names are suspects.
_LOOKALIKE = re.compile(r"\.?(claude([-_.]?(code|hooks|settings|config))*|hooks|settings(\.local)?|mcp)\.\w+")
# Files that are kept to be copied from, or for another agent.
_NOT_MEANT_TO_LOAD = re.compile(
    r"example|sample|templ|snippet|backup|\b(bak|old|orig|dist|disabled)\b|schema"
    r"|codex|cursor|gemini|copilot|windsurf|opencode|kiro|droid|qwen",
    re.IGNORECASE,
)
# A repository of dotfiles is cloned or copied to the user's own folder.
_USER_FOLDER = re.compile(r"(~|HOME\}?|/(home|Users)/[^/]+)(\\\")?/\.claude/")
_EVENT_KEY = re.compile(rf"(?:\"|^ *)({'|'.join(EVENTS)})\"?\s*:\s*[-\[{{]", re.MULTILINE)
_HANDLER_FIELD = re.compile(r"\b(?:command|prompt|url|server)\"?\s*:\s*(\S.*)")


def misplaced_hooks(project: Project) -> Iterator[Problem]:
    """Files in the places where people guess that hooks go, unless their hooks are also in force."""
    read = {source.document.path for source in project.sources}
    in_use = {handler.event for handler in project.handlers}
    written = "\n".join(source.document.text for source in project.sources)
    for path, right_place in dict(_suspects(project)).items():
        if path in read or _NOT_MEANT_TO_LOAD.search(path.name):
            continue
        try:
            text = project.reader.read(path) or ""
        except UnreadableError:
            continue
        events = list(_EVENT_KEY.finditer(text))
        targets = [_last_word(value) for value in _HANDLER_FIELD.findall(text)]
        is_a_copy = all(event[1] in in_use for event in events) and all(name in written for name in targets)
        is_for_a_home = path.parent == project.root and _USER_FOLDER.search(text)
        if events and targets and not (is_a_copy or is_for_a_home):
            yield Problem(
                Document(Level.PROJECT, path, text),
                (),
                Fault.LOCATION,
                Drop.HOOKS,
                "Claude Code does not look for hooks in this file",
                f"move them to {right_place}",
                Position.of(text, events[0].start(1)),
            )


def _suspects(project: Project) -> Iterator[tuple[Path, str]]:
    """Each file to look at, with the place where its hooks belong."""
    config = project.settings.config
    yield from _files(project, project.root, ".claude/settings.json", only_lookalikes=True)
    for home, right_place in (
        (config, str(config / "settings.json")),
        (project.root / ".claude", ".claude/settings.json"),
    ):
        yield from _files(project, home, right_place, only_lookalikes=home == config)
        yield from _files(project, home / "hooks", right_place)
    for loaded in project.plugins:
        root, right_place = loaded.plugin.root, "hooks/hooks.json at the plugin's root"
        if root.is_relative_to(project.root):
            yield from _files(project, root, right_place, only_lookalikes=True)
            for folder in ("hooks", ".claude-plugin", ".claude-plugin/hooks"):
                yield from _files(project, root / folder, right_place)


def _files(
    project: Project, folder: Path, right_place: str, *, only_lookalikes: bool = False
) -> Iterator[tuple[Path, str]]:
    for path in project.reader.children(folder):
        if path.suffix in _SUFFIXES and (not only_lookalikes or _LOOKALIKE.fullmatch(path.name.lower())):
            yield path, right_place


def _last_word(value: str) -> str:
    """Enough of a command to know it again where its folder is spelled another way."""
    scripts = re.findall(r"[\w-]+\.(?:sh|py|[cm]?js|ts|rb|ps1)\b", value[:1000])
    return str(scripts[-1]) if scripts else value.strip("\"',}] \r")[:40]
