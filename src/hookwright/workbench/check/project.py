"""Everything in and around a folder that defines hooks, read once for all the rules."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from hookwright.catalog import hosts
from hookwright.protocol.events import EVENTS
from hookwright.settings.components import components_in
from hookwright.settings.documents import read_json
from hookwright.settings.files import Reader
from hookwright.settings.loader import Settings, load, project_files, read_layers
from hookwright.settings.mcp import McpServer, plugin_servers, servers_in
from hookwright.settings.model import Document, Handler, Level, Source
from hookwright.settings.places import MANAGED_FOLDER
from hookwright.settings.plugins import (
    HOOKS_FILE,
    MANIFEST_FILE,
    MARKETPLACE_FILE,
    LoadedPlugin,
    PluginReader,
)
from hookwright.settings.trust import is_trusted
from hookwright.system.files import UnreadableError
from hookwright.workbench.mods import Mod, mods_of

Subject = TypeVar("Subject")

_SETUP_FILES = (
    "setup.sh install.sh scripts/setup.sh scripts/install.sh Makefile package.json"
    " .devcontainer/devcontainer.json .claude/settings.local.example.json .claude/settings.local.json.example"
).split()
_OTHER_AGENTS_FOLDERS = [f".{name}" for name in hosts.OTHER_AGENTS]


class Project:
    """A folder's settings, the plugins kept in it, and its frontmatter, whether in force or not."""

    def __init__(
        self, settings: Settings, reader: Reader, environ: Mapping[str, str], own_layers: bool
    ) -> None:
        self.root = settings.project
        self.settings = settings
        self.reader = reader
        self.environ = environ
        self.own_layers = own_layers
        self._subjects: dict[object, list[Any]] = {}

    @classmethod
    def read(
        cls,
        folder: str | Path,
        *,
        environ: Mapping[str, str] = os.environ,
        own_layers: bool = True,
        managed_dir: str | Path = MANAGED_FOLDER,
    ) -> Project:
        """Read a folder; with `own_layers`, also the user's and the managed settings and plugins.

        Links that leave the folder are followed only with `own_layers`, and only if it is trusted.
        """
        root = Path(folder).resolve()
        if own_layers:
            reader = Reader(confine=None if is_trusted(root) else root)
            settings = load(root, environ=environ, managed_dir=managed_dir, reader=reader)
        else:
            reader = Reader(confine=root)
            layers = read_layers(reader, project_files(root, above=False))
            nobodys = Path(os.devnull)  # a user's folder in which nothing can be found
            settings = Settings(root, nobodys, layers, reader, environ=environ, trusted=True)
        return cls(settings, reader, environ, own_layers)

    def subjects(self, each: Callable[[Project], Iterable[Subject]]) -> list[Subject]:
        """What `each` finds here. It is called once, however many rules ask."""
        if each not in self._subjects:
            self._subjects[each] = list(each(self))
        return self._subjects[each]

    def text(self, name: str | Path) -> str:
        """The text of a file that only adds to what is known, or nothing if it cannot be read."""
        try:
            return self.reader.read(self.root / name) or ""
        except UnreadableError:
            return ""

    @cached_property
    def setup_text(self) -> str:
        """The files that most often set a project up, or install it somewhere."""
        return "\n".join(map(self.text, _SETUP_FILES))

    @cached_property
    def plugins(self) -> tuple[LoadedPlugin, ...]:
        """The enabled plugins, and those kept in the folder."""
        by_root: dict[str, LoadedPlugin] = {}
        for loaded in (*self._kept_plugins(), *self.settings.plugins):
            by_root.setdefault(os.path.realpath(loaded.plugin.root), loaded)
        return tuple(by_root.values())

    @cached_property
    def sources(self) -> tuple[Source, ...]:
        """The settings layers, the plugins' files and the frontmatter with hooks."""
        found = [*self.settings.layers, *([self._marketplace] if self._marketplace else [])]
        for home in dict.fromkeys([self.settings.config, self.root / ".claude"]):
            found += components_in(home, self.reader)
        for loaded in self.plugins:
            found += [*loaded.sources, *components_in(loaded.plugin.root, self.reader, loaded.plugin)]
        return tuple(found)

    @cached_property
    def handlers(self) -> tuple[Handler, ...]:
        """Every valid handler, also of files that are dropped."""
        return tuple(handler for source in self.sources for handler in source.handlers)

    @cached_property
    def mods(self) -> tuple[Mod, ...]:
        """The plugins' in-process modules."""
        return tuple(mods_of(self.plugins))

    @cached_property
    def mcp_servers(self) -> tuple[McpServer, ...]:
        """The servers of `.mcp.json` and of the plugins, with their variables as written."""
        servers = list(servers_in(self.mcp_file, "mcpServers"))
        for loaded in self.plugins:
            servers += plugin_servers(loaded, self.reader)
        return tuple(servers)

    @cached_property
    def mcp_file(self) -> Source | None:
        """The project's `.mcp.json`."""
        return read_json(self.reader, self.root / ".mcp.json", Level.PROJECT)

    @cached_property
    def _marketplace(self) -> Source | None:
        return read_json(self.reader, self.root / MARKETPLACE_FILE, Level.PLUGIN)

    def _kept_plugins(self) -> Iterator[LoadedPlugin]:
        """The plugins that a marketplace lists or that are near the top. The folder is not walked."""
        plugins = PluginReader(self.reader, self.settings.config)
        listed = list(plugins.listed(self._marketplace.document, self.root)) if self._marketplace else []
        yield from listed
        nearby = [self.root, *self.reader.children(self.root), *self.reader.children(self.root / "plugins")]
        known = {loaded.plugin.root for loaded in listed}
        for folder in nearby:
            is_installed_for_another = folder != self.root and folder.name in _OTHER_AGENTS_FOLDERS
            if folder not in known and not is_installed_for_another and self._is_plugin(folder):
                yield plugins.read(folder)

    def _is_plugin(self, folder: Path) -> bool:
        if os.path.lexists(folder / MANIFEST_FILE):
            return True
        if folder != self.root or folder.name == ".claude":
            return False
        # A manifest is optional, but other agents keep a hooks/hooks.json too.
        text = self.text(HOOKS_FILE)
        has_parts = "CLAUDE_PLUGIN_ROOT" in text or any(
            (folder / name).is_dir() for name in ("skills", "commands", "agents")
        )
        return has_parts and any(word in EVENTS for word in re.findall(r'"(\w+)"', text))


def has_other_manifests(folder: Path) -> bool:
    """Whether a folder is a plugin for other agents."""
    return any((folder / name).exists() for name in hosts.PLUGIN_MANIFESTS)


def serves_other_agents(document: Document) -> bool:
    """Whether a file is a plugin's that has other agents' manifests too, and so may hold their settings."""
    return document.plugin is not None and has_other_manifests(document.plugin.root)


def whole(project: Project) -> Iterable[Project]:
    """For a rule that looks at the project once."""
    return (project,)
