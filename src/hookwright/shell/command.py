"""A command that a line would run, and the questions that rules ask of one."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence

from hookwright.shell.arguments import Argument, as_pattern
from hookwright.shell.tree import Node


class Redirection:
    """An expanded redirection. The `target` of a here-document or here-string is its text.

    `cwd` is the folder in which it is opened, which for one inherited from `{ cd x; ...; } >out`
    or `ssh host ... >out` is not the command's. `path` joins the two.
    """

    __slots__ = ("cwd", "descriptor", "operator", "remote", "target")

    def __init__(self, descriptor: str, operator: str, target: Argument, cwd: Argument, remote: bool) -> None:
        self.descriptor = descriptor
        self.operator = operator
        self.target = target
        self.cwd = cwd
        self.remote = remote

    @property
    def path(self) -> Argument:
        """The target as an absolute path."""
        return resolve(self.cwd, self.target)

    @property
    def reads(self) -> bool:
        """Whether a file is opened for reading."""
        return self.operator in ("<", "<>")

    @property
    def writes(self) -> bool:
        """Whether a file is opened for writing, which `2>&1` does not do."""
        if self.operator == ">&":
            return not (self.target == "-" or self.target.removesuffix("-").isdigit())
        return ">" in self.operator

    @property
    def diverts_output(self) -> bool:
        """Whether standard output is sent somewhere else."""
        return self.operator[0] != "<" and self.descriptor in ("", "1")

    @property
    def truncates(self) -> bool:
        """Whether a file is emptied first."""
        return self.writes and self.operator not in (">>", "&>>", "<>")

    def __repr__(self) -> str:
        return f"Redirection({self.descriptor}{self.operator}{self.target})"


class Command:
    """One run of a program or builtin, or a redirection with no command."""

    program: str
    """The base name: `rm` for `/bin/rm`. Empty for a bare redirection. See `name.known`."""
    name: Argument
    """The first word, whole."""
    args: Sequence[Argument]
    """The words after it."""
    cwd: Argument
    """The absolute folder it runs in. Not `known` after `cd "$(...)"`, or when remote."""
    env: Mapping[str, Argument]
    """What the line itself puts in its environment: `A=b cmd`, `env A=b`, an earlier `export`."""
    redirects: Sequence[Redirection]
    """Those of enclosing compounds and wrappers, then its own."""
    stdin: Argument | None
    """Its input, where a here-document, here-string, `echo` or `printf` gives it."""
    upstream: Sequence[Command]
    """The commands that feed it through pipes or `< <(...)`, nearest last, without wrappers."""
    downstream: Sequence[Command] = ()
    """The commands that it feeds through pipes, nearest first, without wrappers."""
    captured: bool
    """Whether its output goes into a substitution rather than to the terminal."""
    wrappers: Sequence[Command]
    """What it runs under, outermost first: `sudo`, `xargs`, `bash -c`, `find -exec`, `ssh`, ..."""
    is_wrapper = False
    """Whether all it does is run other commands, which follow it in the list."""
    remote: bool
    """Whether it runs on another machine or in a container; `wrappers` says where."""
    node: Node
    """Its syntax. Under `sh -c` or `eval`, offsets count within that inner script."""

    @property
    def argv(self) -> list[Argument]:
        """The name and the arguments."""
        return [self.name, *self.args] if self.name or self.args else []

    def path(self, argument: str) -> Argument:
        """`argument` as a normalised absolute path, with its unknown parts and its pattern."""
        return resolve(self.cwd, argument if isinstance(argument, Argument) else Argument(argument))

    def has_flag(self, *flags: str, valued: Collection[str] = ()) -> bool:
        """Whether any of `flags` is given before `--`; `-f` is also found in `-rf`."""
        return any(option in flags for option, _ in scan(self.args, valued, whole=flags))

    def operands(self, valued: Collection[str] = ()) -> list[Argument]:
        """The arguments that are neither options nor values of the `valued` options."""
        return [value for option, value in scan(self.args, valued) if not option and value is not None]

    def values(self, *options: str, valued: Collection[str] = ()) -> list[Argument]:
        """Each value given to `options`, as `-o x`, `-ox`, `--opt x` or `--opt=x`."""
        found = scan(self.args, (*options, *valued))
        return [value for option, value in found if option in options and value is not None]

    def value(self, *options: str, valued: Collection[str] = ()) -> Argument | None:
        """The last of `values`, if there is one."""
        found = self.values(*options, valued=valued)
        return found[-1] if found else None

    def with_args(self, args: Sequence[Argument], cwd: Argument | None = None) -> Command:
        """A copy with other arguments, for asking about a subcommand: `git -C x push` less `-C x`."""
        copy = Command()
        vars(copy).update(vars(self), args=args, cwd=self.cwd if cwd is None else cwd)
        return copy

    def matches(self, pattern: str) -> bool:
        """Whether the words, joined by spaces, fit `pattern`, in which `*` is any text.

        The program may be given by its base name or as written. A final ` *` also matches no
        arguments, so `npm *` matches `npm` but not `npmx`.
        """
        pattern = " ".join(pattern.split())
        names = {self.program, self.name, self.name.removeprefix("./")}
        lines = [" ".join([name, *self.args]) for name in names]
        return any(_fits(line, pattern) or _fits(line, pattern.removesuffix(" *")) for line in lines)

    def __str__(self) -> str:
        return " ".join(map(_shown, self.argv))

    def __repr__(self) -> str:
        return f"Command({str(self)!r})"


def scan(
    args: Sequence[Argument], valued: Collection[str] = (), whole: Collection[str] = ()
) -> Iterator[tuple[str, Argument | None]]:
    """Read arguments as GNU programs do, into (option, value or None) and ("", operand).

    `valued` options take a value. `-abc` is three options unless it is in `valued` or `whole`.
    """
    rest = iter(args)
    for argument in rest:
        if argument == "--":
            yield from (("", operand) for operand in rest)
        elif argument.startswith("-") and argument != "-":
            yield from read_option(argument, rest, valued, whole)
        else:
            yield "", argument


def read_option(
    argument: Argument, rest: Iterator[Argument], valued: Collection[str], whole: Collection[str] = ()
) -> Iterator[tuple[str, Argument | None]]:
    """The options in one argument, taking a value from `rest` where it needs one."""
    name, equals, _ = argument.partition("=")
    if name.startswith("--") or (len(name) > 2 and (name in valued or name in whole)):
        if equals:
            yield name, argument.after(len(name) + 1)
        else:
            yield name, next(rest, None) if name in valued else None
        return
    letters = argument.parts[0]
    for end, letter in enumerate(str(letters)[1:], start=2):
        option = "-" + letter
        if option in valued:
            yield option, argument.after(end) if end < len(argument) else next(rest, None)
            return
        if letter == "=":
            return
        yield option, None


def resolve(cwd: Argument, path: Argument) -> Argument:
    """`path` as seen from `cwd`. One that starts with an unknown part may be absolute, so it is kept."""
    first = path.parts[0]
    if not path or (not isinstance(first, str) and first.kind != "number"):
        return path
    absolute = path.startswith("/") or path[1:3] in (":/", ":\\")
    result = path if absolute else Argument.of((cwd, "/" if cwd != "/" else "", path))
    if result.known:
        result = Argument(_normal(result))
    if path.pattern is not None:
        result = Argument.of((result,))
        result.pattern = _normal(path.pattern if absolute else f"{as_pattern(cwd)}/{path.pattern}")
    return result


def _normal(path: str) -> str:
    return posixpath.normpath(path).replace("//", "/")


def _fits(text: str, pattern: str) -> bool:
    """Match `*` wildcards in linear time."""
    first, *others = pattern.split("*")
    if not others:
        return text == pattern
    if not text.startswith(first):
        return False
    at = len(first)
    for piece in others[:-1]:
        at = text.find(piece, at)
        if at < 0:
            return False
        at += len(piece)
    return text.endswith(others[-1], at)


def _shown(argument: Argument) -> str:
    import shlex

    return shlex.quote(argument) if argument.known and argument.pattern is None else argument
