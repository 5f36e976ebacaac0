"""Where a command's input comes from and its output goes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from hookwright.analysis.machine import Machine, Sink
from hookwright.analysis.shell.words import Shell
from hookwright.analysis.sources import Language
from hookwright.analysis.values import UNKNOWN, Value
from hookwright.shell import tree

_DEVICES = {"/dev/stdout": "1", "/dev/stderr": "2", "/dev/fd/1": "1", "/dev/fd/2": "2", "/dev/null": ""}


@contextmanager
def redirected(shell: Shell, redirects: Sequence[tree.Redirect]) -> Iterator[None]:
    """Apply redirections for the length of a block."""
    if not redirects:  # then an `exec >&2` inside the block outlasts it
        yield
        return
    stdin, sinks = redirections(shell, redirects)
    with shell.machine.setting(stdin=stdin, sinks=sinks):
        yield


def redirections(shell: Shell, redirects: Sequence[tree.Redirect]) -> tuple[Value, dict[str, Sink]]:
    """The input and the outputs that the redirections lead to."""
    machine = shell.machine
    stdin, sinks = machine.stdin, dict(machine.sinks)
    for redirect in redirects:
        operator, target = redirect.operator, shell.text(redirect.body or redirect.target)
        machine.reopen(target)
        if operator.startswith("<") and operator != "<>":
            source = _input(machine, operator, target)
            stdin = source if redirect.descriptor in ("", "0") else stdin
            continue
        if shell.code.language is Language.BASH:  # which, unlike sh, splits this word too
            shell.note_splitting(redirect.target)
        is_copy = operator == ">&" and (target.isdigit() or target == "-")
        sink = sinks.get(_DEVICES.get(target, target))
        if not is_copy and target not in _DEVICES:
            sink = _output(machine, target)
        takes_both = operator.startswith("&") or (operator == ">&" and not is_copy)
        sinks |= dict.fromkeys("12" if takes_both else [redirect.descriptor or "1"], sink)
    return stdin, sinks


def _input(machine: Machine, operator: str, target: str) -> Value:
    if operator.startswith("<<"):
        return target
    if operator == "<&" or target == "/dev/stdin":
        return machine.stdin if target in ("0", "/dev/stdin") else UNKNOWN
    return machine.read_file(target)


def _output(machine: Machine, target: str) -> Sink:
    if target.startswith(("/dev/tcp/", "/dev/udp/")):
        machine.request(target.split("/")[3], machine.stdin)
        return None
    machine.open(target, writes=True)
    return machine.path(target)
