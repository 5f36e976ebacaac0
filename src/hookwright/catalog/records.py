"""The shape of what is known of a program. Sets of names and options are written with spaces between them.

A *form* is a pattern for a command's arguments, of which each term must hold:

| Term             | Holds if                                                       |
| ---------------- | -------------------------------------------------------------- |
| `word`           | it is among the arguments, after the words before it; any case |
| `^word`          | it is the subcommand                                           |
| `-f`, `--opt=a`  | the option is given anywhere, with that value                  |
| `a|b`, `a*`, `!a` | either holds; `*` is any text; `a` does not hold              |
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Literal, NamedTuple

Decision = Literal["deny", "ask"]
Risk = Literal["database", "migration", "live", "infra", "volumes", "disk", "device", "vcs"]

ROLES = {
    "literal": "its arguments are files, names or text, so the general rule does not apply",
    "local": "it manages packages, processes or tests, so a destructive verb is no sign of harm",
    "hosted": "it is a cloud's client, so removing anything but a disposable thing is harm",
    "unmistakable": "no program has a subcommand of its name, so one that is given the name runs it",
    "transparent": "it runs its command and changes nothing itself",
    "gnu": "on Linux it only prints its help if `--help` is among its options",
    "filter": "it prints what it reads from its input",
    "viewer": "it is a filter that also prints the files that it is given",
    "searcher": "it is a filter that prints the lines which match a pattern",
    "converter": "it writes to its last operand",
    "console": "it runs code inside an application, on its database",
    "loader": "it puts secrets into the environment of its command",
    "interpreter": "it runs code in another language than the shell's",
    "sql-client": "it runs the SQL that it is given",
    "task-runner": "it runs the project's own tasks by name",
}

ALL = 1_000_000


class Destroys(NamedTuple):
    """A form and what it destroys. `consequence` completes "This would ..."; without one it is harmless."""

    risk: Risk | None
    form: str
    consequence: str = ""
    decision: Decision = "deny"


harmless = partial(Destroys, None)
database = partial(Destroys, "database")
migration = partial(Destroys, "migration")
live = partial(Destroys, "live")  # only when aimed at production, as it is everyday work elsewhere
infra = partial(Destroys, "infra")
volumes = partial(Destroys, "volumes")
disk = partial(Destroys, "disk")
device = partial(Destroys, "device")  # only when given a device, as it works on image files too


class Reads(NamedTuple):
    """A way to call a program that surely changes no file. With no limits, that is every way."""

    subcommand: str = ""  # the leading operands, each with `|` between its choices
    unless: str = ""  # options with which it may write
    only: str | None = None  # the options that are known not to
    operands: int = ALL  # how many more it may be given
    script: str = ""  # a regular expression for its script, if that only prints


ALWAYS = (Reads(),)


class Uploads(NamedTuple):
    """A way in which a program sends files or text to another machine."""

    form: str = ""
    to: str = ""  # the service, where no operand gives its address
    files: str = ""  # options that name a file
    fields: str = ""  # options that give text, or a file after `@`
    texts: str = ""  # options that give only text
    operands: int | None = None  # how many come before the files
    has_field_operands: bool = False
    reads_input: bool = False
    copies: bool = False  # whether the last operand is the target, as in `host:path`


def copying(form: str = "", operands: int = 0) -> Uploads:
    return Uploads(form, operands=operands, copies=True)


class Wrapper(NamedTuple):
    """How a program, or one of its subcommands, takes the command that it runs."""

    valued: str = ""  # options that take a value, besides those named below
    skip: int = 0  # operands before the command; with `ALL`, it can only follow `--`
    chdir: str = ""  # options that give the folder
    env: str = ""  # options that give a NAME=value
    script: str = ""  # options that give shell text to run
    program: str = ""  # options that give the program, whose arguments follow the operands
    starts: str = ""  # options whose value is the command's first word
    inert: str = ""  # options with which nothing is run
    own: str = ""  # its own subcommands, where any other word is a program
    traits: str = ""  # see `shell.wrappers.Inner`
    sub: Mapping[str, "Wrapper"] | None = None  # the subcommands that run something

    @property
    def options(self) -> list[str]:
        """All the options that take a value."""
        return f"{self.valued} {self.chdir} {self.env} {self.script} {self.program} {self.starts}".split()


PLAIN = Wrapper()
AFTER_DASHES = Wrapper(skip=ALL)


class Program:
    """One program, or several that behave alike. Of `destroys`, the first form that fits decides."""

    def __init__(
        self,
        names: str,  # in any case; a final `*` is any ending
        *destroys: Destroys,
        roles: str = "",  # see `ROLES`
        valued: str = "",  # options that take a value, besides those named below
        leading: str = "",  # those that take one only before the subcommand
        subcommands: Mapping[str, str] | None = None,  # those that take one only after a subcommand
        wraps: Wrapper | None = None,
        reads: Sequence[Reads] = (),
        code: str = "",  # options that give inline code
        writes_to: str = "",  # options that give a file which it replaces
        edits: tuple[str, int] | None = None,  # the form that edits in place, and operands before the files
        clears: tuple[str, str] | None = None,  # the form that empties a folder, and the options naming it
        mirrors: str = "",  # the form that makes its last operand a copy of the one before
        uploads: Sequence[Uploads] = (),
        runs_package: Sequence[str] = (),  # subcommands that fetch a package and run it
        installs: Sequence[str] = (),  # subcommands that install packages
        persists: Sequence[str] = (),  # forms that change the user's or the machine's set-up for good
        prints_secret: Sequence[str] = (),  # forms
        prints_setting: str = "",  # the form that prints one setting, which is a secret or not by its name
    ) -> None:
        self.names = names.lower().split()
        self.name = self.names[0] if names else ""
        self.destroys = destroys
        self.roles = roles.split()
        self.valued = f"{valued} {code} {writes_to}".split()
        self.leading = leading.split() + (wraps.options if wraps else [])
        self.subcommands = subcommands or {}
        self.wraps = wraps
        self.reads = reads
        self.code = code.split()
        self.writes_to = writes_to.split()
        self.edits = edits
        self.clears = clears
        self.mirrors = mirrors
        self.uploads = uploads
        self.runs_package = runs_package
        self.installs = installs
        self.persists = persists
        self.prints_secret = prints_secret
        self.prints_setting = prints_setting
