"""Programs that send files, or their input, to another machine.

A key that a program logs in with is no upload, so headers and options such as `--cert` are left alone.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from hookwright.catalog import places
from hookwright.catalog.records import Uploads
from hookwright.guard.context import CallContext
from hookwright.guard.effects import STANDARD_INPUT, Delegate, Destination, Effect, Harm, Reveal, Send
from hookwright.guard.rules import rule
from hookwright.secrets.names import is_secret_name
from hookwright.shell import Argument, Command
from hookwright.shell.invocation import Invocation

_INPUT = ("-", ".", STANDARD_INPUT)
# As in `@FILE`, `name=@FILE;type=text/plain`, `name=<FILE` and `name@FILE`.
_FILE_IN_FIELD = r"""(?:[\w.\[\]-]*:?=?@|[\w.\[\]-]+=<)"?([^;"]+)"""
_HOST = r"(?i)(?:[\w+]+://|(?:tcp|udp|openssl)[\w-]*:)?(?:[^/@]*@)?(\[[^]]*\]|::1$|[^:/]*)"
_OWN_FILTERS = ("--files-from", "--filter", "--include")


@rule(has="uploads")
def upload(command: Invocation, context: CallContext) -> Iterator[Effect]:
    """What a program sends, by the first form in its record that fits."""
    way = next((way for way in command.record.uploads if command.fits(way.form)), None)
    if way is None or command.remote or "--dry-run" in command.args or "--dryrun" in command.args:
        return
    if way.copies:
        yield from _copies(command, way.operands or 0, context)
    elif name := way.to or other_host([*command.operands(), *command.values("--url")]):
        yield from _message(command, way, Destination(name))


@rule("cat tee dd tar")
def piped_away(command: Invocation, context: CallContext) -> Iterator[Effect]:
    """`ssh HOST 'cat > FILE' < FILE`, and bash's `> /dev/tcp/HOST/PORT`."""
    for wrapper in command.wrappers if command.remote else ():
        if wrapper.program == "ssh" and (name := other_host(Invocation.of(wrapper).operands()[:1])):
            yield from _input(command, Destination(name, is_own=True))
    for redirect in () if command.remote else command.redirects:
        is_socket = redirect.writes and redirect.target.startswith(("/dev/tcp/", "/dev/udp/"))
        if is_socket and (name := other_host(redirect.target.split("/")[3:4])):
            yield from _output([*command.upstream, command], Destination(name))


def _copies(command: Invocation, first: int, context: CallContext) -> Iterator[Effect]:
    operands = command.operands()[first:]
    if len(operands) < 2 or not places.names_a_host(operands[-1]):
        return
    *sources, target = operands
    if not other_host([command.value("--endpoint-url") or target]):
        return
    to = Destination(target, is_own=True)
    lists = (context.text_of(command.path(name)) for name in command.values("--exclude-from"))
    excluded = [*command.values("--exclude"), *(line for text in lists for line in text.splitlines() if line)]
    if any(word.startswith(_OWN_FILTERS) for word in command.args) or command.has_flag("-f", "-x"):
        excluded = ["*"]  # what is taken from a folder is not worked out
    for source in sources:
        if source == "-":
            yield from _input(command, to)
        elif not places.names_a_host(source):
            yield Send(Reveal(command.path(source)), to, excluded)


def _message(command: Invocation, way: Uploads, to: Destination) -> Iterator[Effect]:
    files = command.values(*way.files.split())
    fields = command.values(*way.fields.split())
    if way.operands is not None:
        files += command.operands()[way.operands :]
    if way.has_field_operands:
        fields += command.operands()
    files += (
        Argument(found[1]) if field.known or ";" in field else field.after(found.start(1))
        for field in fields
        if (found := re.match(_FILE_IN_FIELD, field))
    )
    yield from (Send(Reveal(command.path(file)), to) for file in files if file not in _INPUT)
    if way.reads_input or any(file in _INPUT for file in files):
        yield from _input(command, to)
    for word in (*files, *fields, *command.values(*way.texts.split())):
        yield from _substituted(word, to)


def _substituted(word: Argument, to: Destination) -> Iterator[Effect]:
    """The output of `$(...)` and `<(...)`. In a field such as `client_secret=` it is a login."""
    name = ""
    for part in word.parts:
        if isinstance(part, str):
            name = "".join(re.findall(r"([\w-]+)\W*[=:]\W*$", part[-100:]))
        elif part.kind in ("output", "process") and not is_secret_name(f"_{name}"):
            for last in (inner for inner in part.commands if not inner.downstream):
                yield from _output([*last.upstream, last], to)


def _input(command: Command, to: Destination) -> Iterator[Effect]:
    local = (redirect for redirect in command.redirects if redirect.reads and not redirect.remote)
    yield from (Send(Reveal(redirect.path), to) for redirect in local)
    yield from _output(list(takewhile(lambda feeder: not feeder.remote, command.upstream)), to)
    if command.stdin:
        yield from _substituted(command.stdin, to)


def _output(pipeline: Sequence[Command], to: Destination) -> Iterator[Effect]:
    """All that a pipeline would show at a terminal is sent. Packing hides nothing."""
    stages = [_at_a_terminal(stage) for stage in pipeline]
    for number, stage in enumerate(stages):
        stage.downstream = [later for later in stages[number + 1 :] if later.record.name != "gzip"]
        if stage.record.name in ("tar", "zip", "gzip"):
            from hookwright.guard.rules.packers import packed

            if all("filter" in later.record.roles for later in stage.downstream):
                yield from (Send(Reveal(path), to, stage.values("--exclude")) for path in packed(stage))
        elif stage.program in ("env", "printenv") and not stage.args and not stage.downstream:
            yield Send(Harm.of_disclosure("all of the environment"), to)
        else:
            yield Delegate(stage, only_shown=True, sent_to=to)


def _at_a_terminal(command: Command) -> Invocation:
    stage = Invocation.of(command).renamed(command.program or "cat", command.args)  # as in $(<file)
    stage.captured = False
    stage.redirects = [redirect for redirect in command.redirects if redirect.reads]
    return stage


def other_host(operands: Sequence[str]) -> str:
    """The host that the operands name, or nothing if it is this machine."""
    addresses = [word for word in operands if "://" in word and "=" not in word.partition("://")[0]]
    words = addresses or [word for word in operands if not re.match(r"[A-Z]+$|\d+$|-$|[^/]*=|@", word)]
    hosts = [found[1] for word in words if (found := re.match(_HOST, word))]
    # HTTPie reads `:3000/path` as an address on this machine.
    others = [host for host in hosts if host and not places.is_loopback(host)]
    if hosts and (not others or (not addresses and hosts[0] not in others)):
        return ""
    return others[0] if others else "another machine"
