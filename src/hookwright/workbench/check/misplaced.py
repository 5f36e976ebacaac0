"""Finds hooks in files that Claude Code does not read."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from hookwright.catalog import hosts
from hookwright.protocol.events import EVENTS
from hookwright.settings.model import Document, Drop, Fault, Level, Problem
from hookwright.settings.positions import Position
from hookwright.workbench.check.project import Project, has_other_manifests

_SUFFIXES = (".json", ".jsonc", ".json5", ".yaml", ".yml", ".toml")
# Most projects have no such file, so these patterns are compiled only when used.
# Outside the client's own folders, only files with these names are suspects.
_LOOKALIKE = r"\.?(claude([-_.]?(code|hooks|settings|config))*|hooks|settings(\.local)?|mcp)\.\w+"
_MISNAMED_FOLDER = r"(?!\.claude$)(?i:\.?claude|\.claude[-_]?code)"
# Files that are kept to be copied from, or for another agent.
_NOT_MEANT_TO_LOAD = (
    r"example|sample|templ|snippet|backup|\b(bak|old|orig|dist|disabled)\b|schema"
    rf"|(?<![a-z])({'|'.join(hosts.OTHER_AGENTS)})(?![a-z])"
)
# A repository of dotfiles is cloned or copied to the user's own folder.
_USER_FOLDER = r'(~|HOME\}?|/(home|Users)/[^/]+)(\\")?/\.claude/'
_EVENT_KEY = rf'(?m)(?:"|^ *|\[hooks\.)({"|".join(EVENTS)})(?:"?\s*:\s*[-\[{{]|\]\])'
_EVENT_FIELD = rf'"event"\s*:\s*"({"|".join(EVENTS)})"'
_HANDLER_FIELD = r'\b(?:command|prompt|url|server)"?\s*[:=]\s*(\S.*)'


def misplaced_hooks(project: Project) -> Iterator[Problem]:
    """Files in the places where people guess that hooks go, unless their hooks are also in force."""
    read = {source.document.path for source in project.sources}
    in_use = {handler.event for handler in project.handlers}
    written = "\n".join(source.document.text for source in project.sources)
    for path, right_place in dict(_suspects(project)).items():
        text = "" if path in read else _settings_text(project, path)
        if not any(name in text for name in EVENTS) or _is_for_elsewhere(project, path, text):
            continue
        events = [*re.finditer(_EVENT_KEY, text), *re.finditer(_EVENT_FIELD, text)]
        targets = [_last_word(value) for value in re.findall(_HANDLER_FIELD, text)]
        is_a_copy = all(event[1] in in_use for event in events) and all(name in written for name in targets)
        if events and targets and not is_a_copy:
            yield Problem(
                Document(Level.PROJECT, path, text),
                (),
                Fault.LOCATION,
                Drop.HOOKS,
                "Claude Code does not look for hooks in this file",
                f"move them to {right_place}",
                Position.of(text, events[0].start(1)),
            )


def _settings_text(project: Project, path: Path) -> str:
    """The file's text; of Markdown, only the frontmatter."""
    text = project.text(path)
    if path.suffix == ".md":
        return text.partition("\n---")[0] if text.startswith("---") else ""
    return text


def _is_for_elsewhere(project: Project, path: Path, text: str) -> bool:
    in_clients_folder = path.is_relative_to(project.root / ".claude") or path.is_relative_to(
        project.settings.config
    )
    is_dotfile = not in_clients_folder and re.search(_USER_FOLDER, text)
    # Beside hooks that work, a file with a name of its own is a variant, or what they are made from.
    is_variant = project.handlers and path.suffix != ".md" and not re.fullmatch(_LOOKALIKE, path.name.lower())
    is_installed = not in_clients_folder and re.search(
        rf"\b(cp|ln|jq) .*{re.escape(path.name)}", project.setup_text
    )
    is_template = project.handlers and not in_clients_folder and path.name == "settings.json"
    return bool(
        is_dotfile
        or is_installed
        or is_template
        or is_variant
        or re.search(_NOT_MEANT_TO_LOAD, path.name.lower())
    )


def _suspects(project: Project) -> Iterator[tuple[Path, str]]:
    """Each file to look at, with the place where its hooks belong."""
    root, config, settings = project.root, project.settings.config, ".claude/settings.json"
    misnamed = [path for path in project.reader.children(root) if re.fullmatch(_MISNAMED_FOLDER, path.name)]
    beside_the_code = [root / ".claude/.claude", *misnamed]
    if not has_other_manifests(root):
        beside_the_code += [root, root / "hooks"]
    for folder in beside_the_code:
        yield from _files(project, folder, settings, only_lookalikes=True)
    yield root / "CLAUDE.md", settings
    for home, right_place in ((config, str(config / "settings.json")), (root / ".claude", settings)):
        yield from _files(project, home, right_place, only_lookalikes=home == config)
        yield from _files(project, home / "hooks", right_place)
        for path in project.reader.children(home / "skills"):
            if path.suffix == ".md":
                yield path, f"skills/{path.stem}/SKILL.md"
            elif not project.reader.exists(path / "SKILL.md"):
                yield path / "skill.md", f"skills/{path.name}/SKILL.md"
        yield from ((path, right_place) for path in project.reader.children(home / "rules"))
    for plugin in (loaded.plugin for loaded in project.plugins if loaded.plugin.root.is_relative_to(root)):
        right_place = "hooks/hooks.json at the plugin's root"
        if not has_other_manifests(plugin.root):
            yield from _files(project, plugin.root, right_place, only_lookalikes=True)
        for name in ("hooks", ".claude-plugin", ".claude-plugin/hooks"):
            yield from _files(project, plugin.root / name, right_place)


def _files(
    project: Project, folder: Path, right_place: str, *, only_lookalikes: bool = False
) -> Iterator[tuple[Path, str]]:
    for path in project.reader.children(folder):
        if path.suffix in _SUFFIXES and (not only_lookalikes or re.fullmatch(_LOOKALIKE, path.name.lower())):
            yield path, right_place


def _last_word(value: str) -> str:
    """The name of a command's script, or its start, by which a copy of the command is recognised."""
    scripts = re.findall(r"[\w-]+\.(?:sh|py|[cm]?js|ts|rb|ps1)\b", value[:1000])
    return str(scripts[-1]) if scripts else value.strip("\"',}] \r")[:40]
