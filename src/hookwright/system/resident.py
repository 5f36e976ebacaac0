"""What a ready-made hook needs to know about the resident server. Elsewhere all of this does nothing.

The server answers calls one after another, so no call may wait there. Code that is about to wait or
to work for long calls `before_slow_work`. The server then unwinds the present hook, forks, and runs
that hook again from its start in the child. No lock, transaction or open file crosses the fork.
A hook with a timeout of over 10 s is forked before it starts, and so is a call with users' Python.
A `repeatable` block is spared the fork when it only waits for a program's output (see `queries`).

A module's globals live as long as the server, and each child starts with a copy of them. A child
changes the server's own with `tell_server`.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import ParamSpec

Arguments = ParamSpec("Arguments")
Message = tuple[Callable[..., object], tuple[object, ...], dict[str, object]]

_must_not_wait = False
_is_repeatable = False
_is_server = False
_send: Callable[[Message], None] | None = None


class SlowWork(KeyboardInterrupt):
    """Unwinds a hook in the server. To the hook it is a cancellation, which no handler may swallow."""


def before_slow_work() -> None:
    """Leave the server. What the hook did before this point must be safe to do a second time."""
    if _must_not_wait:
        raise SlowWork


def must_not_wait() -> bool:
    """Whether `before_slow_work` would unwind the hook."""
    return _must_not_wait


@contextmanager
def repeatable() -> Iterator[None]:
    """Declare that the block changes nothing, so that it may be cut short and run again many times."""
    global _is_repeatable
    _is_repeatable = True
    try:
        yield
    finally:
        _is_repeatable = False


def is_repeatable() -> bool:
    return _is_repeatable


def is_server() -> bool:
    """Whether this process is the server itself, where what is kept serves later calls."""
    return _is_server


def has_server() -> bool:
    """Whether this process is the server or a call that it forked."""
    return _is_server or _send is not None


def tell_server(
    function: Callable[Arguments, object], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> None:
    """Have the server call a quick, module-level function before it answers any later call.

    From a forked call the arguments are pickled and sent through a pipe.
    """
    if _is_server:
        function(*args, **kwargs)
    elif _send:
        _send((function, args, kwargs))


def at_fork(
    *,
    before: Callable[[], object] = lambda: None,
    after_in_parent: Callable[[], object] = lambda: None,
    after_in_child: Callable[[], object] = lambda: None,
) -> None:
    """`os.register_at_fork`, which Windows lacks."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=before, after_in_parent=after_in_parent, after_in_child=after_in_child)


def become_server() -> None:
    global _is_server
    _is_server = True


def become_child(send: Callable[[Message], None] | None) -> None:
    global _is_server, _send
    _is_server, _send = False, send


@contextmanager
def without_waiting() -> Iterator[None]:
    """Make `before_slow_work` raise `SlowWork` within the block."""
    global _must_not_wait
    _must_not_wait = True
    try:
        yield
    finally:
        _must_not_wait = False
