"""What a hook's code does, in terms that are the same for every language. Rules read only these."""

import re
from collections import defaultdict
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from hookwright.analysis.flow import Arm
from hookwright.analysis.sources import Language, Source, language_named_by
from hookwright.analysis.values import Origin

FactType = TypeVar("FactType")

INLINE = "inline code"

# Comments, and Python's docstrings. A shell's `//` is jq's, and JavaScript's `#` a private name.
_HASH_COMMENT = r'(?m)^[ \t]*(?:#.*|"""(?s:.*?)""")|[ \t]# .*'
_SLASH_COMMENT = r"(?m)^[ \t]*(?://.*|/?\*[ */].*)|[ \t]// .*"


class Place(NamedTuple):
    """A line of a script. With no file, it is the handler's own command."""

    file: Path | None = None
    line: int = 1


class Code(NamedTuple):
    """Code to follow. It is a file if it has a `path`; otherwise it is written inline `at` some place."""

    text: str
    language: Language
    at: Place
    path: Path | None = None

    def place(self, line: int) -> Place:
        return Place(self.at.file, self.at.line + line - 1)


class Stream(Enum):
    STDOUT = "stdout"
    STDERR = "stderr"


class Print(NamedTuple):
    """Output that reaches the client."""

    at: Place
    arm: Arm
    number: int
    stream: Stream
    text: str  # unknown parts are shown as a gap
    # The JSON objects that it may be. Each value is a list of what it may be, with `...` for unknown.
    replies: tuple[dict[str, list[Any]], ...]
    is_malformed: bool  # it is meant as a JSON object but is not one
    origins: Origin
    program: str  # set where this is whatever a program prints
    may_be_empty: bool  # the program is not known to print anything
    earlier: tuple[int, ...]  # the numbers of the prints that may have come before


class Exit(NamedTuple):
    """One way for the hook to end."""

    at: Place
    arm: Arm
    status: int | None
    is_explicit: bool
    printed: tuple[Print, ...]
    check: str  # the test or lint command whose own status this is, if any


class FieldRead(NamedTuple):
    at: Place
    path: tuple[str, ...]


class FieldTest(NamedTuple):
    """A field is compared with something, so its value decides what the hook does."""

    path: tuple[str, ...]


class VariableRead(NamedTuple):
    """A read of an environment variable that the hook has not set."""

    at: Place
    name: str


class Fallback(NamedTuple):
    """Values tried in turn, as in `a or b`. `has_other` means that one is no field, variable or constant."""

    fields: tuple[tuple[str, ...], ...]
    variables: tuple[str, ...]
    has_other: bool
    has_default: bool  # one is text that is not empty


class MissingArgument(NamedTuple):
    """A read of an argument that the command does not pass."""

    at: Place
    name: str


class StdinRead(NamedTuple):
    at: Place
    arm: Arm
    drained: "StdinRead | None"  # an earlier read that has left nothing
    holds_code: bool = False  # the earlier read was the interpreter reading its code


class PathTest(NamedTuple):
    """A comparison of the tool's file path. `start` is set where it must begin with relative text."""

    at: Place
    pattern: str
    start: str | None


class PathSplit(NamedTuple):
    """The tool's file path is cut at white space `by` the shell or xargs."""

    at: Place
    by: str


class Unquoted(NamedTuple):
    """A variable is expanded where the shell cuts it at white space."""

    at: Place
    name: str


class MaskedStatus(NamedTuple):
    """The status of a pipeline is used, but it is the filter's and not the check's."""

    at: Place
    check: str
    filter: str


class Export(NamedTuple):
    at: Place
    name: str


class Run(NamedTuple):
    """A program other than a script that is followed."""

    at: Place
    arm: Arm
    argv: tuple[str, ...]
    may_fail: bool  # the code handles a failure
    spliced: tuple[int, ...] = ()  # the arguments that have free text of the payload inside other text


class Probe(NamedTuple):
    """A test of whether a program, a file or a `$VARIABLE` exists."""

    name: str


class Launch(NamedTuple):
    """A script file is run, by `interpreter` or directly if that is empty."""

    at: Place
    arm: Arm
    written: str
    source: Source
    interpreter: str
    is_relative: bool  # to wherever the hook happens to start
    may_fail: bool


class Opened(NamedTuple):
    at: Place
    arm: Arm
    path: str
    writes: bool


class Reopened(NamedTuple):
    """One of the hook's own streams is opened by a name such as `/dev/stdin`."""

    at: Place
    name: str
    may_fail: bool


class Moved(NamedTuple):
    """A change of the current directory."""

    at: Place
    arm: Arm
    path: str


class Request(NamedTuple):
    """A network call to one of `urls`. `sent` are the origins of what it carries."""

    at: Place
    urls: tuple[str, ...]
    sent: Origin


class Evaluated(NamedTuple):
    """Code is run that is only known by its origins."""

    at: Place
    origins: Origin


class Bashism(NamedTuple):
    """Bash syntax in code that `sh` runs."""

    at: Place
    syntax: str
    instead: str


class SyntaxFault(NamedTuple):
    at: Place
    language: str  # a `Language`, "jq" or "a test"
    reason: str


class Unread(NamedTuple):
    """Code that would run but was not followed. `file` is set where it is a file."""

    at: Place
    what: str
    why: str
    file: Path | None = None


class Reading:
    """All the facts about one command, and the code that they come from."""

    def __init__(self) -> None:
        self.code: dict[Path | None, str] = {}
        self.written: dict[str, str] = {}  # what is known of the text written to each file
        self.in_order: list[object] = []
        self._lines: dict[Path, list[str]] = {}
        self._uncommented: dict[Path | None, str] = {}
        self._by_type: dict[type, list[Any]] = defaultdict(list)

    def add(self, fact: object) -> None:
        self.in_order.append(fact)
        self._by_type[type(fact)].append(fact)

    def all(self, kind: type[FactType]) -> list[FactType]:
        """The facts of one kind, in the order in which the code reaches them."""
        return self._by_type[kind]

    def has(self, *kinds: type) -> bool:
        return any(self._by_type[kind] for kind in kinds)

    def paths(self) -> list[tuple[Place, Arm, str]]:
        """Each script that is run, file that is opened and folder that is entered."""
        found = [(launch.at, launch.arm, launch.written) for launch in self.all(Launch)]
        found += [(opened.at, opened.arm, opened.path) for opened in self.all(Opened)]
        return found + [(moved.at, moved.arm, moved.path) for moved in self.all(Moved)]

    def line(self, place: Place) -> str:
        """The text of a script's line, or the whole command."""
        if place.file is None:
            return self.code.get(None, "")
        if place.file not in self._lines:
            self._lines[place.file] = self.code[place.file].split("\n")
        return "".join(self._lines[place.file][place.line - 1 : place.line])

    def mentions(self, word: str) -> bool:
        """Whether any of the code has the word outside a comment."""
        return self.matches(re.escape(word))

    def matches(self, pattern: str) -> bool:
        """Whether a pattern is found in any of the code, outside a comment."""
        return any(
            re.search(pattern, text) and re.search(pattern, self.uncommented(file))
            for file, text in self.code.items()
        )

    def uncommented(self, file: Path | None) -> str:
        """The code without its comments, line for line."""
        if file not in self._uncommented:
            has_slashes = file and language_named_by(file.name) in (Language.JAVASCRIPT, Language.TYPESCRIPT)
            comment = _SLASH_COMMENT if has_slashes else _HASH_COMMENT
            self._uncommented[file] = re.sub(
                comment, lambda found: "\n" * found[0].count("\n"), self.code[file]
            )
        return self._uncommented[file]
