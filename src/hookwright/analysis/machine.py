"""A process as the readers see it: its streams, environment, files and exit status."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from hookwright.analysis import facts
from hookwright.analysis.facts import Code, Place, Print, Stream
from hookwright.analysis.flow import Adjustable, Arm, Body, Flow, Frame, Way
from hookwright.analysis.replies import read_replies
from hookwright.analysis.sources import Sources
from hookwright.analysis.values import (
    GAP,
    GROUNDS,
    PAYLOAD,
    UNKNOWN,
    Choice,
    Field,
    Origin,
    Symbol,
    Value,
    is_known,
)
from hookwright.protocol.events import COMMON_FIELDS, OPTIONAL_COMMON_FIELDS, EventSpec
from hookwright.secrets.files import is_private, is_project_secret
from hookwright.secrets.names import is_login_variable
from hookwright.system.paths import is_absolute, normal, posix

_PRINTS_REMEMBERED = 100
_STEPS_PER_PROCESS = 5
STDIN = Symbol(PAYLOAD.origins)
"""The hook's own standard input, which can be read once."""
SPENT_ON_CODE = Symbol()
"""Standard input that an interpreter has used up by reading its code from it."""


class Situation(NamedTuple):
    """What is known before a command starts."""

    project: Path
    home: Path
    sources: Sources
    environment: Mapping[str, str] = MappingProxyType({})
    event: EventSpec | None = None
    tools: tuple[str, ...] = ()  # what `tool_name` can be, if the matcher says
    exhaustive: bool = False


class Pipe:
    """Collects output that the code reads back."""

    def __init__(self) -> None:
        self.writes: list[tuple[Arm, str]] = []


Sink = Stream | Pipe | str | None
"""Where output goes: to the client, into a pipe, to the file at a path, or nowhere."""


class Variable(Symbol):
    """An environment variable whose value is not known."""

    def __init__(self, name: str) -> None:
        secret = Origin.SECRET if is_login_variable(name) else Origin.NONE
        super().__init__(Origin.ENVIRONMENT | secret, f"${name}")
        self.name = name


class Status(Symbol):
    """An exit status on its way out through functions and processes, with the path that led to it."""

    def __init__(self, exit: facts.Exit, frame: Frame | None) -> None:
        super().__init__()
        self.exit = exit
        self.frame = frame  # with none, the code goes on after setting it


class Machine(Flow, Adjustable):
    """The state that every reader works on. Its methods record the facts."""

    def __init__(
        self, situation: Situation, max_steps: int, read: Callable[[Machine, Code, Sequence[str]], Value]
    ) -> None:
        super().__init__(situation.exhaustive, max_steps)
        self.situation = situation
        self._read = read
        self.reading = facts.Reading()
        self.note = self.reading.add
        self.at = Place()
        self.stdin: Value = STDIN
        self.sinks: dict[str, Sink] = {"1": Stream.STDOUT, "2": Stream.STDERR}
        self.environment: dict[str, Value] = {"HOME": situation.home.as_posix(), **situation.environment}
        self.cwd = situation.project.as_posix()
        self.has_moved = False  # to a folder that does not depend on where the hook started
        self.may_fail = False
        self.shell_options: Sequence[str] = ()  # on the command line of the shell that is about to start
        self.process = Frame()
        self.running: list[Path] = []
        self.files: dict[str, Value] = {}  # what the code itself has written
        self.downloads: list[str] = []  # the folders that it has fetched things into
        self.added_fields: set[tuple[str, ...]] = set()  # what the code has put into its copy of the payload
        self._variables: dict[str, Variable] = {}

    def start(self, code: Code, argv: Sequence[str]) -> Value:
        """Follow code as a child process, with the reader of its language."""
        return self.child(lambda: self._read(self, code, argv))

    def child(self, body: Body) -> Value:
        """Follow a child process, and give its status."""
        self.step(_STEPS_PER_PROCESS)
        with self.setting(
            process=Frame(), cwd=self.cwd, has_moved=self.has_moved, stdin=self.stdin,
            sinks=dict(self.sinks), environment=dict(self.environment), at=self.at,
        ):  # fmt: skip
            return self.call(self.process, body)

    def call(self, frame: Frame, body: Body) -> Value:
        """Follow a function or a process."""
        try:
            return self.within(frame, body)
        finally:
            frame.prints_at_end = len(self.reading.all(Print))

    # Exit statuses

    def exit(self, status: Value) -> None:
        self.leave(self.process, self.status(status, self.process))

    def status(self, value: Value, frame: Frame | None, *, explicit: bool = True) -> Value:
        """Tie each status that `value` may be to this place and to what has been printed."""
        printed = self._printed()
        statuses = []
        arm = self.arm
        if isinstance(chosen := self.value(value), Choice) and chosen.origins & GROUNDS:
            arm = Arm(arm, Way.REST, chosen.origins & GROUNDS)  # as in `exit $status`, set under a test
        for option in self.options(value):
            if isinstance(option, Status):
                exit = option.exit._replace(printed=_carried(option, printed))
            else:
                exit = facts.Exit(self.at, arm, status_code(option), explicit, printed, check_of(option))
            statuses.append(Status(exit, frame))
        return self.choice(statuses)

    def _printed(self) -> tuple[Print, ...]:
        recent = self.reading.all(Print)[-_PRINTS_REMEMBERED:]
        self.step(len(recent) // 4)
        return tuple(one for one in recent if self.may_have_run(one.arm))

    # Streams

    def read_stdin(self) -> Value:
        if self.stdin is SPENT_ON_CODE:
            self.note(facts.StdinRead(self.at, self.arm, None, holds_code=True))
            return UNKNOWN
        if self.stdin is not STDIN:
            return self.value(self.stdin)
        reads = self.reading.all(facts.StdinRead)[:_PRINTS_REMEMBERED]
        self.step(len(reads) // 4)
        earlier = (one for one in reads if one.arm.leads_to(self.arm) and self.may_have_run(one.arm))
        self.note(facts.StdinRead(self.at, self.arm, next(earlier, None)))
        return PAYLOAD

    def reopen(self, name: Value) -> None:
        """Note the use of a name, if it is that of a stream which still leads to the client."""
        streams = {
            "/dev/stdin": self.stdin,
            "/dev/stdout": self.sinks.get("1"),
            "/dev/stderr": self.sinks.get("2"),
        }
        if isinstance(name, str) and (streams.get(name) is STDIN or isinstance(streams.get(name), Stream)):
            self.note(facts.Reopened(self.at, name, self.may_fail))

    @property
    def piped(self) -> Value:
        """The piped input. The hook's own stdin is left out, as an unknown program may not read it."""
        return None if self.stdin is STDIN else self.stdin

    def write(self, value: Value, descriptor: str = "1", program: str = "", *, surely: bool = False) -> None:
        """Write to a file descriptor, wherever that leads. A `program` may print nothing, unless `surely`."""
        sink, text = self.sinks.get(descriptor), self.text(value)
        if isinstance(sink, Pipe):
            sink.writes.append((self.arm, text))
        elif isinstance(sink, str):
            self.files[sink] = self.join([self.files.get(sink, ""), text])
        elif sink is not None and text.strip():
            replies, malformed = read_replies(self, text) if sink is Stream.STDOUT else ((), False)
            number, earlier = len(self.reading.all(Print)), tuple(one.number for one in self._printed())
            shown = " / ".join(self.shown(option).strip() for option in self.texts(text)[:3])
            said = (shown, replies, malformed, self.origins(text), program, bool(program) and not surely)
            self.note(Print(self.at, self.arm, number, sink, *said, earlier))

    def capture(self, body: Body) -> tuple[Value, Value]:
        """What a child process prints, and its status."""
        pipe = Pipe()
        with self.setting(sinks={**self.sinks, "1": pipe}):
            status = self.child(body)
        texts = [text for _, text in pipe.writes]
        if all(arm.holds(self.arm) for arm, _ in pipe.writes):
            return self.value(self.join(texts).rstrip("\n")), status
        return self.choice([*(text.rstrip("\n") for text in texts), self.derived(*texts)]), status

    # The payload and the environment

    def carries(self, name: str) -> bool:
        """Whether the payload may have this top-level field."""
        return self.situation.event is None or name in payload_fields(self.situation.event)

    def member(self, value: Value, key: Value) -> Value:
        """One entry of an object or a list."""
        return self.choice(self._member(option, key) for option in self.options(value))

    def _member(self, value: Value, key: Value) -> Value:
        keys = [option for option in self.options(key) if isinstance(option, str) and is_known(option)]
        if isinstance(value, Field) and keys:
            fields = [self._field((*value.path, name)) for name in keys]
            if len(fields) > 1:
                self.either(fields)
            return self.choice(fields)
        if isinstance(value, dict):
            found = [value[name] for name in keys if name in value] if is_known(key) else [*value.values()]
            return self.choice(found if found and is_known(key) else [*found, self.derived(value.get(GAP))])
        if isinstance(value, list):
            return value[key] if type(key) is int and -len(value) <= key < len(value) else self.choice(value)
        return self.derived(value)

    def _field(self, path: tuple[str, ...]) -> Value:
        if path not in self.added_fields:
            self.note(facts.FieldRead(self.at, path))
        if path == ("hook_event_name",) and self.situation.event:
            return self.situation.event.name
        if path == ("tool_name",) and self.situation.tools:
            return self.choice(self.situation.tools)
        return Field(path)

    def either(self, values: Sequence[Value]) -> Value:
        """The first of the values that is not empty."""
        options = [option for value in values for option in self.options(value)]
        if not self.exhaustive and options and is_known(self.value(values[0])) and options[0]:
            return options[0]
        fields = tuple(option.path for option in options if isinstance(option, Field))
        variables = tuple(option.name for option in options if isinstance(option, Variable))
        if fields or variables:
            others = sum(isinstance(option, Symbol) for option in options) - len(fields) - len(variables)
            has_default = any(option and isinstance(option, str) for option in options)
            self.note(facts.Fallback(fields, variables, others > 0, has_default))
        if self.situation.tools and options[: len(self.situation.tools)] == list(self.situation.tools):
            return values[0]
        return self.choice([*(option for option in options if option), *options[-1:]])

    def getenv(self, name: str) -> Value:
        if name in self.environment:
            return self.environment[name]
        if name == "PWD":
            return self.cwd
        self.note(facts.VariableRead(self.at, name))
        return self._variables.setdefault(name, Variable(name))

    def setenv(self, name: str, value: Value) -> None:
        if self.arm.is_conditional and name in self.environment:
            value = self.choice([value, self.environment[name]])
        self.environment[name] = value
        self.note(facts.Export(self.at, name))

    # Files and the network

    def path(self, name: Value) -> str:
        """A file's name as a normal absolute path, unless it starts with something unknown."""
        text = self.text(name)
        is_relative = is_known(text[:1]) and not is_absolute(text)
        return normal(posixpath.join(self.cwd, text) if is_relative else posix(text))

    def change_directory(self, name: Value) -> None:
        self.cwd = self.text(self.choice(self.path(option) for option in self.options(name)))
        self.has_moved |= not all(is_known(text[:1]) and not is_absolute(text) for text in self.texts(name))
        self.note(facts.Moved(self.at, self.arm, self.shown(self.cwd)))

    def open(self, name: Value, *, writes: bool) -> Origin:
        """Note that a file is opened, and give the origins that its name implies for its content."""
        found = self.origins(name) & (Origin.PAYLOAD | Origin.CONVERSATION)
        for path in map(self._shown_path, self.options(name)):
            self.note(facts.Opened(self.at, self.arm, path, writes))
            if self.exhaustive and (is_private(path) or is_project_secret(path)):
                found |= Origin.SECRET
        return found

    def _shown_path(self, name: Value) -> str:
        path, home = self.shown(self.path(name)), self.situation.home.as_posix() + "/"
        return "~/" + path.removeprefix(home) if f"{path}/".startswith(home) else path

    def read_file(self, name: Value) -> Value:
        if name in (0, "-", "/dev/stdin", "/dev/fd/0") and name is not False:
            self.reopen(name)
            return self.read_stdin()
        origins = self.open(name, writes=False)
        return self.value(self.files.get(self.path(name), Symbol(origins)))

    def read_credentials(self, names: Iterable[Value]) -> list[Value]:
        """Read the credential files among the names. Only `audit` needs this."""
        paths = (name for name in names if self.exhaustive and isinstance(name, str) and "/" in name)
        return [self.read_file(path) for path in paths if is_private(self._shown_path(path))]

    def write_file(self, name: Value, content: Value = UNKNOWN) -> None:
        self.open(name, writes=True)
        path = self.path(name)
        self.files[path] = self.choice([content, self.files[path]]) if self.files.get(path) else content

    def probe(self, name: Value) -> None:
        """Note a test of whether a program, a file or a variable exists."""
        for option in self.texts(name):
            self.note(facts.Probe(posixpath.basename(self.shown(option))))

    def request(self, url: Value, *sent: Value) -> Symbol:
        """Note a network call, and give its response."""
        urls = tuple(self.shown(option) for option in self.options(url))
        self.note(facts.Request(self.at, urls, self.origins(url, *sent)))
        return Symbol(Origin.DOWNLOAD)

    def evaluate_unknown(self, code: Value) -> Symbol:
        """Note that code is run whose text is not known."""
        self.note(facts.Evaluated(self.at, self.origins(code)))
        shown = self.shown(code).strip()[:80]
        what = shown if shown.strip(GAP) else "generated code"
        self.note(facts.Unread(self.at, what, "it is only known when the hook runs"))
        return self.derived(code)


def payload_fields(event: EventSpec) -> tuple[str, ...]:
    """Every top-level field that an event may carry."""
    return (*COMMON_FIELDS, *OPTIONAL_COMMON_FIELDS, *event.fields, *event.optional)


def status_code(value: Value) -> int | None:
    """The exit status that a value stands for, if it is known."""
    if isinstance(value, Status):
        return value.exit.status
    if isinstance(value, int) or (isinstance(value, str) and re.fullmatch(r"[0-9]{1,3}", value)):
        return int(value) % 256
    return 0 if value is None else None


def check_of(status: Value) -> str:
    """The test or lint command whose own status this is, if any."""
    if isinstance(status, Symbol) and Origin.CHECK in status.origins and status.label != GAP:
        return status.label
    return ""


def _carried(status: Status, printed: tuple[Print, ...]) -> tuple[Print, ...]:
    """The prints made before a status was set, and those made after its frame ended."""
    if status.frame is None or status.frame.prints_at_end is None:
        return printed
    return (*status.exit.printed, *(one for one in printed if one.number >= status.frame.prints_at_end))
