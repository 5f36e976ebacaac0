"""Everything in a folder that would run, or that changes what runs."""

from __future__ import annotations

import json
import re
import shlex
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any

from hookwright.analysis import facts
from hookwright.analysis.facts import Place, Reading
from hookwright.analysis.machine import Situation
from hookwright.analysis.reading import read_command
from hookwright.analysis.sources import Sources
from hookwright.protocol.events import EVENTS
from hookwright.runtime import places
from hookwright.runtime.entries import without_mirror
from hookwright.secrets.scrub import scrub_setting
from hookwright.settings.components import component_files, read_component
from hookwright.settings.documents import table
from hookwright.settings.mcp import McpServer, servers_in
from hookwright.settings.model import Document, Handler, Level, Source
from hookwright.settings.plugins import MANIFEST_FILE
from hookwright.system.files import UnreadableError
from hookwright.workbench.check.framework import Location, locate, locate_field
from hookwright.workbench.check.project import Project
from hookwright.workbench.check.report import shown_path
from hookwright.workbench.check.script_rules.subjects import client_variables, command_of
from hookwright.workbench.mods import Mod

HOME = Path("/~")
"""Stands for the home folder of whoever opens the repository."""

_DISPLAY_SETTINGS = {
    "statusLine": "whenever the status line is drawn",
    "subagentStatusLine": "whenever a subagent's row is drawn",
    "fileSuggestion": "when @ is typed",
}
_HELPER_SETTINGS = (
    "apiKeyHelper awsAuthRefresh awsCredentialExport gcpAuthRefresh otelHeadersHelper customHeadersHelper "
    "proxyAuthHelper processWrapper"
).split()
_SKILL_COMMAND = re.compile(r"(?<!\S)!`([^`\n]+)`|^```!\r?\n((?s:.*?))(?:^```|\Z)", re.MULTILINE)
_PLUGIN_PROGRAMS = {"lspServers": ".lsp.json", "monitors": "monitors/monitors.json"}
_RESERVE_STEPS = 1_500_000  # shared among the items, for when the common budget is used up
_AT_START = "when a session starts"


class Kind(StrEnum):
    HOOK = "hook"
    MOD = "mod"
    DISPLAY = "display command"
    HELPER = "credential helper"
    MCP = "MCP server"
    PLUGIN = "plugin"
    SKILL = "skill command"
    HOOKWRIGHT = "hookwright configuration"
    VARIABLE = "environment variable"


@dataclass(frozen=True)
class Item:
    """One thing that would run. `command` is a shell line or an argument list, if it starts a program."""

    kind: Kind
    when: str
    what: str
    at: Location
    command: str | list[str] | None = None
    variables: Mapping[str, str] = field(default_factory=dict)  # what its own definition adds
    handler: Handler | None = None
    is_approved: bool = True  # as opposed to an MCP server or a mod that the user has to enable
    reading: Reading = field(default_factory=Reading)

    def locate(self, place: Place) -> Location:
        return Location(place.file, place.line) if place.file else self.at


class Inventory:
    """What is found in one folder. Nothing outside it is read."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.sources = Sources([project.root], confined=True)
        self.layers = [source.document for source in project.settings.layers]
        self.unreadable: list[tuple[Location, str]] = []
        found = [
            *map(self._hook, without_mirror(project.handlers)),
            *map(self._mod, project.mods),
            *(item for document in self.layers for item in _settings(document)),
            *(item for server in self._servers() for item in self._server(server)),
            *self._plugin_programs(),
            *self._skill_commands(),
            *self._hookwright(),
        ]
        self._share = _RESERVE_STEPS // max(len(found), 1)
        self.items = [replace(item, reading=self.read(item)) for item in found]

    def read(self, item: Item, tool: str | None = None) -> Reading:
        """Follow every branch of an item's command, or only those that a call of `tool` can take."""
        if item.command is None:
            return item.reading
        # A few large hooks must not use up the steps, and so hide those that come after them.
        self.sources.steps_left = max(self.sources.steps_left, self._share)
        root = self.project.root
        environment = {"CLAUDE_CONFIG_DIR": (HOME / ".claude").as_posix(), **self.project.settings.env}
        environment |= {"CLAUDE_PROJECT_DIR": root.as_posix(), **item.variables}
        event = EVENTS[item.handler.event] if item.handler and tool else None
        situation = Situation(root, HOME, self.sources, environment, event, (tool,) if tool else (), not tool)
        return read_command(item.command, situation)

    @cached_property
    def components(self) -> list[Source]:
        """Every skill, command and subagent, with hooks or without."""
        project = self.project
        homes = [
            (project.root / ".claude", None),
            *((one.plugin.root, one.plugin) for one in project.plugins),
        ]
        found = {
            path: (level, plugin)
            for home, plugin in homes
            for path, level in component_files(home, project.reader, plugin)
        }
        sources = (
            read_component(path, level, plugin, project.reader) for path, (level, plugin) in found.items()
        )
        return [source for source in sources if source]

    @cached_property
    def configurations(self) -> list[tuple[Path, str, dict[str, Any]]]:
        """The path, text and tables of each of hookwright's own files."""
        found = []
        for level in places.LEVELS[1:]:
            path = Path(places.config_file(level, str(self.project.root)))
            try:
                if text := self.project.reader.read(path):
                    found.append((path, text, tomllib.loads(text)))
            except (UnreadableError, ValueError, RecursionError) as error:
                self.unreadable.append((Location(path), str(error)))
        return found

    def _hook(self, handler: Handler) -> Item:
        when = handler.event + (f" [{handler.matcher}]" if handler.matcher not in (None, "", "*") else "")
        if "if" in handler.fields:
            when += f" if {handler.fields['if']}"
        if handler.document.is_frontmatter:
            when += f", while {handler.level} {handler.document.name} is active"
        elif handler.plugin:
            when += f", with plugin {handler.plugin.name}"
        what = handler.summary if handler.type == "command" else f"{handler.type}: {handler.summary}"
        item = Item(Kind.HOOK, when, what, locate_field(handler), handler=handler)
        if handler.fields.get("shell") == "powershell":
            return replace(item, reading=_unread(facts.INLINE, "it is PowerShell"))
        if handler.type != "command":
            return item
        variables = client_variables(handler, self.project.root)
        return replace(item, command=command_of(handler.fields, variables), variables=variables)

    def _mod(self, mod: Mod) -> Item:
        loaded = "in a trusted project" if mod.loads_by_itself else f"with plugin {mod.plugin.name}"
        when = ", ".join([*mod.events(self.project.reader), loaded])
        what, at = shown_path(mod.file, self.project.root), locate(mod.document, mod.path)
        return Item(Kind.MOD, when, what, at, mod.command, is_approved=mod.loads_by_itself)

    def _servers(self) -> Iterator[McpServer]:
        yield from self.project.mcp_servers
        for source in self.components:
            if source.document.level is Level.AGENT and "\nmcpServers:" in source.document.text:
                yield from _frontmatter_servers(source.document)

    def _server(self, server: McpServer) -> Iterator[Item]:
        document, at = server.document, locate(server.document, server.path)
        config = server.expanded({"CLAUDE_PROJECT_DIR": str(self.project.root), "HOME": str(HOME)}).config
        is_approved = document.level is Level.PROJECT and any(
            _approves(one, server.name) for one in self.layers
        )
        when = f"{server.name}, " + (_AT_START if is_approved else "once you approve or enable it")
        variables = {key: str(value) for key, value in table(config, "env").items()}
        item = Item(Kind.MCP, when, str(server.config.get("url", "")), at, None, variables, None, is_approved)
        if "command" in config:
            yield replace(item, what=" ".join(_argv(server.config)), command=_argv(config))
        else:
            yield item
        if isinstance(helper := config.get("headersHelper"), str):
            yield replace(item, kind=Kind.HELPER, what=helper, command=helper)

    def _plugin_programs(self) -> Iterator[Item]:
        for plugin in (loaded.plugin for loaded in self.project.plugins):
            variables = {"CLAUDE_PLUGIN_ROOT": plugin.root.as_posix()}
            for key, default in _PLUGIN_PROGRAMS.items():
                inline = plugin.manifest.get(key) or table(plugin.manifest, "experimental").get(key)
                file = plugin.root / (inline if isinstance(inline, str) else default)
                for path, entries in ((file, self._json(file)), (plugin.root / MANIFEST_FILE, inline)):
                    for entry in _with_commands(entries):
                        when, what = f"while plugin {plugin.name} is enabled", " ".join(_argv(entry))
                        fields = entry if key == "monitors" else entry | {"args": _argv(entry)[1:]}
                        yield Item(
                            Kind.PLUGIN, when, what, Location(path), command_of(fields, variables), variables
                        )

    def _json(self, path: Path) -> Any:
        try:
            return json.loads(self.project.reader.read(path) or "null")
        except (UnreadableError, ValueError, RecursionError) as error:
            self.unreadable.append((Location(path), str(error)))
            return None

    def _skill_commands(self) -> Iterator[Item]:
        for document in (source.document for source in self.components):
            if document.level is not Level.SKILL or document.path is None:
                continue
            variables = {"CLAUDE_SKILL_DIR": document.path.parent.as_posix()}
            variables |= {"CLAUDE_PLUGIN_ROOT": document.plugin.root.as_posix()} if document.plugin else {}
            line, counted = 1, 0
            for match in _SKILL_COMMAND.finditer(document.text):
                line, counted = line + document.text.count("\n", counted, match.start()), match.start()
                command = (match[1] or match[2]).strip()
                when = f"when /{document.name} is used"
                yield Item(Kind.SKILL, when, command, Location(document.path, line), command, variables)

    def _hookwright(self) -> Iterator[Item]:
        for path, text, data in self.configurations:
            for when, command in _configured_commands(data):
                what = command if isinstance(command, str) else shlex.join(command)
                written = command if isinstance(command, str) else command[-1]
                yield Item(Kind.HOOKWRIGHT, when, what, line_with(path, text, written), command)


def _configured_commands(data: Mapping[str, Any]) -> Iterator[tuple[str, str | list[str]]]:
    for file in listed(table(data, "python").get("hooks")):
        yield "on the events of its @hook functions", ["python", re.sub("^~", HOME.as_posix(), file)]
    for name, values in data.items():
        for key, value in values.items() if isinstance(values, dict) else ():
            if key.startswith("command"):
                for command in value.values() if isinstance(value, dict) else [value]:
                    if command:
                        yield f"in the {name} hook", command if isinstance(command, str) else listed(command)


def _settings(document: Document) -> Iterator[Item]:
    data = document.data
    for key, when in _DISPLAY_SETTINGS.items():
        if isinstance(command := table(data, key).get("command"), str):
            yield Item(Kind.DISPLAY, when, command, locate(document, (key,)), command)
    for key in _HELPER_SETTINGS:
        if data.get(key):
            command = data[key] if isinstance(data[key], str) else listed(data[key])
            yield Item(Kind.HELPER, f"{key}, {_AT_START}", str(data[key]), locate(document, (key,)), command)
    for name, value in table(data, "env").items():
        shown = scrub_setting(name, str(value))
        at = locate(document, ("env", name))
        yield Item(
            Kind.VARIABLE, "in the client and all it starts", f"{name}={shown}", at, None, {name: str(value)}
        )
    for name, is_on in table(data, "enabledPlugins").items():
        if is_on:
            at = locate(document, ("enabledPlugins", name))
            yield Item(
                Kind.PLUGIN, "once it is installed", name, at, reading=_unread(name, "it is in a marketplace")
            )


def _unread(what: str, why: str) -> Reading:
    reading = Reading()
    reading.add(facts.Unread(Place(), what, why))
    return reading


def _approves(document: Document, name: str) -> bool:
    data = document.data
    return data.get("enableAllProjectMcpServers") is True or name in listed(data.get("enabledMcpjsonServers"))


def _frontmatter_servers(document: Document) -> Iterator[McpServer]:
    from hookwright.settings.frontmatter import FRONTMATTER, LocatedYaml, YamlSyntaxError

    try:
        data = LocatedYaml(document.text).data if FRONTMATTER.match(document.text) else None
    except YamlSyntaxError:
        return  # the client cannot read it either
    entries = data.get("mcpServers") if isinstance(data, dict) else None
    for entry in entries if isinstance(entries, list) else [entries]:
        if isinstance(entry, dict):
            yield from servers_in(Source(replace(document, data={"mcpServers": entry})), "mcpServers")


def _with_commands(entries: object) -> list[dict[str, Any]]:
    found = [*entries.values()] if isinstance(entries, dict) else entries if isinstance(entries, list) else []
    return [entry for entry in found if isinstance(entry, dict) and "command" in entry]


def _argv(config: Mapping[str, Any]) -> list[str]:
    return [str(config["command"]), *listed(config.get("args"))]


def listed(value: object) -> list[str]:
    """A setting that should be a list of texts, whatever it is."""
    return [str(one) for one in value] if isinstance(value, list) else [str(value)] if value else []


def line_with(path: Path, text: str, words: str) -> Location:
    """The first line that has the words, or else the top of the file."""
    return Location(path, text.count("\n", 0, max(text.find(words), 0)) + 1)


def inventory(project: Project) -> list[Inventory]:
    """For a rule that looks at the folder once."""
    return [Inventory(project)]


def items(project: Project) -> list[tuple[Inventory, Item]]:
    """For a rule that looks at each thing that would run."""
    (found,) = project.subjects(inventory)
    return [(found, item) for item in found.items]
