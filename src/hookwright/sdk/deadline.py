"""Interrupts a hook that takes too long."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


class HookTimeout(BaseException):
    """Not an `Exception`, so that a hook's own `except Exception` cannot swallow it."""


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Raise `HookTimeout` in the block once the time is up.

    Signals reach only the main thread, and Windows has no timer. There the caller's own limit applies.
    """
    try:
        previous = signal.signal(signal.SIGALRM, _interrupt)
    except (AttributeError, ValueError):
        previous = None
    if previous is None:
        yield
        return
    outer, _ = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, outer)
        signal.signal(signal.SIGALRM, previous)


def _interrupt(number: int, frame: object) -> None:
    raise HookTimeout
