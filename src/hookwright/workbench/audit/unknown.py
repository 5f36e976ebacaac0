"""Finds keys and files that could run code, and that `audit` has no reader for."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from hookwright.protocol.events import EVENTS
from hookwright.settings.documents import read_json
from hookwright.settings.model import Document, Level
from hookwright.settings.schema import MANIFEST, SETTINGS
from hookwright.settings.shapes import members, quote
from hookwright.workbench.check.framework import Finding, Location, Severity, locate
from hookwright.workbench.check.project import Project

_CODE_KEY = r"(?i)(command|cmd|script|exec(utable)?|helper|wrapper|module|entry(point)?|loader|workflow)s?$"
_CODE_FILE = r"\.(sh|bash|py|[cm]?[jt]sx?|rb|ps1|wasm)\b(?<![Nn]ode\.js)"
_READ_IN_PLUGINS = ("hooks", "modules", "lspServers", "monitors", "plugins")
_DESCRIPTIONS = r"(?i)[_$#/].*|description|comments?|notes?|keywords|homepage|repository|author|metadata"
_CODE_FOLDERS = ("bin", "workflows")
_FIX = "read it yourself"


def unknown_code(project: Project) -> Iterator[Finding]:
    """A finding for each such key of a settings or plugin file, and for each such file beside them."""
    for document in (source.document for source in project.sources if not source.document.is_frontmatter):
        known = (
            (*MANIFEST.fields, *_READ_IN_PLUGINS)
            if document.level is Level.PLUGIN
            else (*SETTINGS.fields, "hooks", "subagentStatusLine")
        )
        yield from _keys(document, known)
    roots = [loaded.plugin.root for loaded in project.plugins]
    for root in roots:
        if source := read_json(project.reader, root / "settings.json", Level.PLUGIN):
            yield from _keys(source.document, ())
    folders = [project.root / ".claude/workflows", *(root / name for root in roots for name in _CODE_FOLDERS)]
    for folder in folders:
        for file in filter(_may_be_code, project.reader.children(folder)):
            message = f"Claude Code may run the files in {folder.name}/, which were not read"
            yield Finding(Location(file), message, _FIX, severity=Severity.INFO)
    if source := read_json(project.reader, project.root / ".claude/launch.json", Level.PROJECT):
        yield from _keys(source.document, (), Severity.INFO)


def _keys(document: Document, known: tuple[str, ...], severity: Severity | None = None) -> Iterator[Finding]:
    for key, value in document.data.items():
        if key in known or key in EVENTS:
            continue
        if key == "experimental" and isinstance(value, dict):
            value = {name: item for name, item in value.items() if name not in known}
        texts = list(_texts(key, value))
        is_command = any(re.search(_CODE_KEY, name[:100]) for name, _ in texts)
        if is_command or any(re.search(_CODE_FILE, text) for _, text in texts):
            message = f"{quote(key)} may run code, and was not read, because this hookwright does not know it"
            # Outside a hooks file, a key that only names a script is mostly the author's own description.
            is_lesser = not is_command and Path(document.label).name != "hooks.json"
            yield Finding(
                locate(document, (key,)), message, _FIX, severity=Severity.INFO if is_lesser else severity
            )


def _texts(key: str, value: object) -> Iterator[tuple[str, str]]:
    """Each text in a value, with the nearest key above it. Descriptions are left out."""
    if re.fullmatch(_DESCRIPTIONS, key):
        return
    if isinstance(value, str) and value:
        yield key, value
    for inner, item in members(value):
        yield from _texts(inner if isinstance(inner, str) else key, item)


def _may_be_code(file: Path) -> bool:
    return file.suffix not in (".md", ".txt", ".json", ".yaml", ".yml") and not file.name.startswith(".")
