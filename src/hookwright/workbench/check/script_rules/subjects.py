"""A command hook together with the facts about its code."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

from hookwright.analysis.facts import FieldRead, Launch, Opened, Place, Print, Probe, Reading
from hookwright.analysis.machine import Situation
from hookwright.analysis.reading import read_command
from hookwright.analysis.sources import Language, Sources, language_named_by
from hookwright.catalog import hosts
from hookwright.catalog.dependencies import DEPENDENCY_FOLDERS
from hookwright.protocol.events import EVENTS, EventSpec
from hookwright.protocol.matchers import parse_matcher
from hookwright.protocol.tools import ALIASES, TOOLS
from hookwright.runtime.entries import is_ours
from hookwright.secrets.scrub import scrub_code
from hookwright.settings.model import Handler, Level
from hookwright.shell import ShellError, parse, tree
from hookwright.workbench.check.framework import (
    FOR_ANOTHER_AGENT,
    EditString,
    Finding,
    Location,
    Repair,
    locate_field,
)
from hookwright.workbench.check.project import Project
from hookwright.workbench.check.strays import handlers

# Programs that a hook uses to look at things.
PLAIN_PROGRAMS = ("jq", "grep", "cat", "git", "date", "basename", "head", "wc")
# What is in these is not committed, and so is absent from a fresh clone.
INSTALLED_FOLDERS = {*DEPENDENCY_FOLDERS, "vendor"}
# In lines of code. Longer hooks have more uses, fallbacks and logs, so inferences about them often fail.
SHORT_HOOK = 60
_COLOUR = r"(\x1b|\\(033|e|x1b))\[[\d;]*m"
_MAX_SCRUBBED = 1000
# A name on its own, and not as an attribute, in an API key or as a file of instructions.
_AGENT_NAME = r"(?i)(?<![a-z])(?<!(?<!env)\.)({})(?![a-z]|_api|\.md)"
BRACED = r"\$\{([\w.]+)\}"


class Hook:
    """A command handler. `events_of` gives the events on which each script, or command, is used."""

    def __init__(
        self, handler: Handler, project: Project, sources: Sources, events_of: Mapping[Path | str, set[str]]
    ) -> None:
        self.handler = handler
        self.project = project
        self.events_of = events_of
        self.event = EVENTS[handler.event]
        self.placeholders = client_variables(handler, project.root)
        inherited = {"CLAUDE_CONFIG_DIR": project.environ.get("CLAUDE_CONFIG_DIR", "")}
        if is_ours(handler.fields):  # the launcher takes this from the entry alone
            inherited["hookwright_failure"] = ""
        self.environment = {**inherited, **project.settings.env, **self.placeholders}
        self.home = Path(project.environ.get("HOME") or Path.home())
        situation = Situation(
            project.root, self.home, sources, self.environment, self.event, named_tools(handler)
        )
        self.reading = read_command(command_of(handler.fields, self.environment), situation)

    @property
    def command(self) -> str:
        return str(self.handler.fields["command"])

    @property
    def root(self) -> str:
        """The variable with which the paths of the hook's own scripts should start."""
        return "CLAUDE_PLUGIN_ROOT" if self.handler.plugin else "CLAUDE_PROJECT_DIR"

    def language_at(self, place: Place) -> Language:
        """The language of the file that a place is in."""
        if place.file is None:
            return Language.SH
        sources = (launch.source for launch in self.reading.all(Launch) if launch.source.path == place.file)
        return (
            next((source.language for source in sources), language_named_by(place.file.name)) or Language.SH
        )

    def spelled(self, variable: str, place: Place) -> str:
        """How the code at a place reads an environment variable."""
        language = self.language_at(place)
        if language is Language.PYTHON:
            return f'os.environ["{variable}"]'
        return f'"${variable}"' if language.is_shell else f"process.env.{variable}"

    def how_to_quote(self, place: Place, in_shell: str) -> str:
        """The advice for a word that the shell splits, which other languages should keep from the shell."""
        if self.language_at(place).is_shell:
            return in_shell
        return "start the program with a list of arguments, and no shell"

    @cached_property
    def other_agent_doubt(self) -> str:
        """The doubt about fields and replies in code that names another agent. Otherwise it is empty."""
        # Some names are ordinary words too, as code shows that has `db.cursor()` or `math.pi`.
        names = (name for name in hosts.OTHER_AGENTS if not self.reading.matches(rf"\w\.{name}\b"))
        is_named = any(self.reading.matches(_AGENT_NAME.format(name)) for name in names)
        return FOR_ANOTHER_AGENT if is_named else ""

    @property
    def is_exec_form(self) -> bool:
        return "args" in self.handler.fields

    @property
    def has_subject(self) -> bool:
        """Whether the event is about a call, a prompt or a message, which a hook will want to look at."""
        return self.event.is_tool_event or self.event.name in ("UserPromptSubmit", "Notification")

    @property
    def writes_files(self) -> bool:
        return any(opened.writes for opened in self.reading.all(Opened))

    @cached_property
    def probed(self) -> set[str]:
        """The programs, files and variables whose presence the hook tests."""
        return {probe.name for probe in self.reading.all(Probe)}

    @cached_property
    def syntax(self) -> tree.Node:
        """The command as the shell parses it. It is empty in exec form, or if it does not parse."""
        try:
            return parse("" if self.is_exec_form else self.command)
        except ShellError:
            return parse("")

    @cached_property
    def fields_read(self) -> dict[tuple[str, ...], FieldRead]:
        """The first read of each of the payload's fields."""
        first: dict[tuple[str, ...], FieldRead] = {}
        for read in self.reading.all(FieldRead):
            first.setdefault(read.path, read)
        return first

    def locate(self, place: Place) -> Location:
        return Location(place.file, place.line) if place.file else locate_field(self.handler, "command")

    def finding(
        self, place: Place, message: str, fix: str, repair: Repair | None = None, *, doubt: str = ""
    ) -> Finding:
        """A fault at a place in the code."""
        return Finding(self.locate(place), message, fix, repair, doubt=doubt)

    def inference(self, place: Place, message: str, fix: str, *, doubt: str = "") -> Finding:
        """A fault that depends on what the rest of the code does, or on what its author meant."""
        return self.finding(place, message, fix, doubt=doubt or self.length_doubt(place))

    def length_doubt(self, place: Place) -> str:
        return "the hook is too long to be sure" if place.file and self._length > SHORT_HOOK else ""

    @cached_property
    def _length(self) -> int:
        return sum(
            len(re.findall(r"(?m)^.*\S", self.reading.uncommented(file))) for file in self.reading.code
        )

    def nearest(self, place: Place, *ways: list[str]) -> Place:
        """The closest line with all patterns of one of the ways. A fact's own place may be in a helper."""
        files = [place.file, *(file for file in self.reading.code if file != place.file)]
        for file, patterns in product(filter(None, files), ways) if place.file else ():
            found = [
                number
                for number, line in enumerate(self.reading.uncommented(file).split("\n"), 1)
                if all(re.search(each, line) for each in patterns)
            ]
            if found:
                return Place(file, min(found, key=lambda number: abs(number - place.line)))
        return place

    def edit(self, start: int, end: int, new: str) -> EditString:
        """A repair of the command's text."""
        return EditString(self.handler.document, (*self.handler.path, "command"), start, end, new)

    def other_events(self, place: Place) -> list[EventSpec]:
        """The other events on which the code at a place is run."""
        names = self.events_of[place.file or self.handler.summary] - {self.handler.event}
        return [EVENTS[name] for name in sorted(names)]


def command_hooks(project: Project) -> Iterator[Hook]:
    """Every command hook but those for PowerShell, whose language is not read."""
    plugins = {handler.plugin.root for handler in project.subjects(handlers) if handler.plugin}
    sources = Sources([project.root, *plugins], confined=False)
    events_of: dict[Path | str, set[str]] = defaultdict(set)
    for handler in project.subjects(handlers):
        if handler.type == "command" and handler.fields.get("shell") != "powershell":
            hook = Hook(handler, project, sources, events_of)
            for file in hook.reading.code:
                events_of[file or handler.summary].add(handler.event)
            yield hook


def client_variables(handler: Handler, root: Path) -> dict[str, str]:
    """The folders that the client names to a hook, as placeholders and in its environment."""
    variables = {"CLAUDE_PROJECT_DIR": root.as_posix()}
    if plugin := handler.plugin:
        variables |= {
            "CLAUDE_PLUGIN_ROOT": plugin.root.as_posix(),
            "CLAUDE_PLUGIN_DATA": plugin.data.as_posix(),
        }
    elif handler.level is Level.SKILL and handler.document.path:
        variables["CLAUDE_PLUGIN_ROOT"] = handler.document.path.parent.as_posix()
    return variables


def command_of(fields: Mapping[str, Any], variables: Mapping[str, str]) -> str | list[str]:
    """The line for the shell, or in exec form the words with their placeholders filled in."""
    if "args" not in fields:
        return str(fields["command"])

    def fill(match: re.Match[str]) -> str:
        return variables.get(match[1], match[0]) if match[1].startswith("CLAUDE_P") else match[0]

    return [re.sub(BRACED, fill, str(word)) for word in (fields["command"], *fields["args"])]


def named_tools(handler: Handler) -> tuple[str, ...]:
    """The tools that `if` or the matcher names, if no other tool gets through."""
    if not EVENTS[handler.event].is_tool_event:
        return ()
    if (tool := handler.fields.get("if", "").partition("(")[0]) in TOOLS:
        return (tool,)
    anchored = re.fullmatch(r"\^(?:(\w+)|\((?:\?:)?([\w|]+)\))\$", handler.matcher or "")
    names = parse_matcher((anchored[1] or anchored[2]) if anchored else handler.matcher).names
    return tuple(dict.fromkeys(ALIASES.get(name, name) for name in names or ()))


def keeps_count(reading: Reading) -> bool:
    """Whether a file is consulted and then written. Such a marker or counter is a limit of its own."""
    consulted = set()
    for fact in reading.in_order:
        if isinstance(fact, Probe):
            consulted.add(fact.name)
        elif isinstance(fact, Opened):
            name = fact.path.rpartition("/")[2]
            if fact.writes and name in consulted:
                return True
            consulted |= set() if fact.writes else {name}
    return False


def output_of(one: Print) -> str:
    """Names a program's output. A filter such as `head` only passes on what it is given."""
    return (
        "the pipeline's output" if one.program in ("head", "tail") else f"the output of {quoted(one.program)}"
    )


def quoted(text: str, length: int = 50) -> str:
    """The start of a message or command, for a finding."""
    line = " ".join(re.sub(_COLOUR, "", text).split())
    line = scrub_code(line[:_MAX_SCRUBBED])  # before the cut, after which a secret is harder to know
    return f'"{line[:length]}{"…" * (len(line) > length)}"'
