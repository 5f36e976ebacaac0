"""Finds plugins and reads their hooks."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from hookwright.settings.documents import gather, read_json, table, top_level_hooks
from hookwright.settings.entries import misfit_problem, read_hooks
from hookwright.settings.files import Reader, is_inside
from hookwright.settings.model import Document, Drop, Fault, Handler, JsonPath, Level, Plugin, Problem, Source
from hookwright.settings.schema import MANIFEST, PLUGIN_HOOKS
from hookwright.settings.shapes import members, misfits, quote

MANIFEST_FILE = Path(".claude-plugin", "plugin.json")
MARKETPLACE_FILE = Path(".claude-plugin", "marketplace.json")
HOOKS_FILE = Path("hooks", "hooks.json")


@dataclass(frozen=True)
class Listing:
    """Where a marketplace's own entry for a plugin is written. It can bring hooks too."""

    document: Document
    path: JsonPath
    entry: Mapping[str, Any]


@dataclass(frozen=True)
class LoadedPlugin:
    """A plugin and its JSON files."""

    plugin: Plugin
    sources: tuple[Source, ...]


@dataclass(frozen=True)
class PluginReader:
    """Reads plugins for one user."""

    reader: Reader
    config: Path  # the user's Claude Code folder
    configs: Mapping[str, Any] = field(default_factory=dict)  # the `pluginConfigs` setting

    def read(
        self, root: Path, marketplace: str = "inline", name: str = "", listing: Listing | None = None
    ) -> LoadedPlugin:
        """The plugin in a folder. It needs no manifest."""
        parsed = read_json(self.reader, root / MANIFEST_FILE, Level.PLUGIN)
        manifest = parsed.values if parsed else listing.entry if listing else {}
        name = name or str(manifest.get("name") or root.name)
        plugin_id = f"{name}@{marketplace}"
        data = self.config / "plugins" / "data" / re.sub(r"[^\w-]", "-", plugin_id, flags=re.ASCII)
        plugin = Plugin(name, plugin_id, root, data, manifest, table(self.configs, plugin_id, "options"))
        return LoadedPlugin(plugin, tuple(self._sources(plugin, parsed, listing)))

    def installed(self, plugin_ids: list[str], project: Path) -> Iterator[LoadedPlugin]:
        """Those of the plugins that are installed for the user or for this project."""
        path = self.config / "plugins" / "installed_plugins.json"
        record = read_json(self.reader, path, Level.PLUGIN) if plugin_ids else None
        if record is None:
            return
        for plugin_id in plugin_ids:
            installs = members(table(record.values, "plugins").get(plugin_id))
            usable = [(index, install) for index, install in installs if _applies(install, project)]
            if usable:
                index, install = max(usable, key=lambda pair: "projectPath" in pair[1])
                name, _, marketplace = plugin_id.partition("@")
                where = ("plugins", plugin_id, index, "entryDeclarations")
                listing = Listing(record.document, where, table(install, "entryDeclarations"))
                yield self.read(Path(install["installPath"]), marketplace, name, listing)

    def among_skills(self, folder: Path) -> Iterator[LoadedPlugin]:
        """The plugins kept in the `skills` folder of a `.claude` folder."""
        for child in self.reader.children(folder / "skills"):
            if os.path.exists(child / MANIFEST_FILE):
                yield self.read(child, "skills-dir")

    def listed(self, marketplace: Document, root: Path) -> Iterator[LoadedPlugin]:
        """The plugins that a marketplace keeps in its own folder."""
        base = table(marketplace.data, "metadata").get("pluginRoot", "")
        for index, entry in members(marketplace.data.get("plugins")):
            source = entry.get("source") if isinstance(entry, dict) else None
            if not isinstance(source, str):
                continue
            folder = root / source if source.startswith(".") else root / str(base) / source
            if is_inside(folder, root) and os.path.isdir(folder):
                listing = Listing(marketplace, ("plugins", index), entry)
                yield self.read(folder, str(marketplace.data.get("name")), listing=listing)

    def _sources(self, plugin: Plugin, manifest: Source | None, listing: Listing | None) -> Iterator[Source]:
        files = {plugin.root / HOOKS_FILE: None}
        if manifest and manifest.problems:
            yield replace(
                manifest,
                document=replace(manifest.document, plugin=plugin),
                problems=tuple(replace(problem, drops=Drop.PLUGIN) for problem in manifest.problems),
            )
        elif manifest:
            document = replace(manifest.document, plugin=plugin)
            wrong = [
                misfit_problem(document, misfit, Drop.PLUGIN) for misfit in misfits(document.data, MANIFEST)
            ]
            yield gather(document, [*wrong, *_declared(document, ("hooks",), document.data, plugin, files)])
        if listing and "hooks" in listing.entry:
            document = replace(listing.document, plugin=plugin)
            yield gather(
                document, _declared(document, (*listing.path, "hooks"), listing.entry, plugin, files)
            )
        for path in files:
            if parsed := read_json(self.reader, path, Level.PLUGIN, plugin):
                yield parsed if parsed.problems else _hooks_file(parsed.document)


def _applies(install: Any, project: Path) -> bool:
    if not isinstance(install, dict) or not isinstance(install.get("installPath"), str):
        return False
    return project.is_relative_to(str(install.get("projectPath", project)))


def _declared(
    document: Document, path: JsonPath, owner: Mapping[str, Any], plugin: Plugin, files: dict[Path, None]
) -> Iterator[Handler | Problem]:
    """The hooks written in the `hooks` key of a manifest. The files that it names are added to `files`."""
    value = owner.get("hooks")
    parts = (
        [((*path, index), item) for index, item in enumerate(value)]
        if isinstance(value, list)
        else [(path, value)]
    )
    for where, part in parts:
        if isinstance(part, dict):
            yield from read_hooks(document, part, where, Drop.PLUGIN)
        elif isinstance(part, str):
            file = Path(os.path.normpath(plugin.root / part))
            if file.is_relative_to(plugin.root) and os.path.exists(file):
                files[file] = None
            else:
                cause = f"the plugin has no file {quote(part)}"
                fix = "give the path from the plugin's root, which is the folder above .claude-plugin/"
                yield Problem(document, where, Fault.LOCATION, Drop.SETTING, cause, fix)


def _hooks_file(document: Document) -> Source:
    wrong = [misfit_problem(document, misfit, Drop.FILE) for misfit in misfits(document.data, PLUGIN_HOOKS)]
    return gather(document, [*wrong, *top_level_hooks(document, Drop.PLUGIN)])
