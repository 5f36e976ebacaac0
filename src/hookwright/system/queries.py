"""Runs a program for its output alone. The resident server does so without waiting and without a fork.

Within `resident.repeatable`, `ask` unwinds the hook. The server starts the program, serves other calls,
and runs the hook again from its start once the answer is there.
"""

import contextlib
import os
import subprocess
import time
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from hookwright.system import resident

_CHUNK = 1 << 16
_EXIT_SECONDS = 0.000_05  # what a program usually takes to exit once it has closed its outputs


class Query(NamedTuple):
    argv: tuple[str, ...]
    env: tuple[tuple[str, str], ...]
    timeout: float


class Answer(NamedTuple):
    """The exit status and output of a query. `status` is None if it ran out of time."""

    status: int | None
    stdout: bytes = b""
    stderr: bytes = b""


class Unanswered(resident.SlowWork):
    """Unwinds a hook in the server, which may either get the answer for it or fork."""

    def __init__(self, query: Query) -> None:
        self.query = query


_answers: Mapping[Query, Answer] = {}


@contextlib.contextmanager
def knowing(answers: Mapping[Query, Answer]) -> Iterator[None]:
    """Give `ask` the answers that the server has got for the present call."""
    global _answers
    _answers = answers
    try:
        yield
    finally:
        _answers = {}


def ask(query: Query, stdin: bytes = b"") -> Answer:
    """Run the program to its end. Raises `OSError` or `ValueError` if it cannot start."""
    if resident.is_repeatable() and not stdin:
        if query in _answers:
            return _answers[query]
        if resident.must_not_wait():
            raise Unanswered(query)
    resident.before_slow_work()
    try:
        done = subprocess.run(
            query.argv, env=dict(query.env), input=stdin, capture_output=True, timeout=query.timeout
        )
    except subprocess.TimeoutExpired:
        return Answer(None)
    return Answer(done.returncode, done.stdout, done.stderr)


class Running:
    """A query that the server has started, and reads whenever `select` names one of its `pipes`."""

    def __init__(self, query: Query) -> None:
        self.query = query
        self._deadline = time.monotonic() + query.timeout
        self._process = subprocess.Popen(
            query.argv,
            env=dict(query.env),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self._streams = [stream for stream in (self._process.stdout, self._process.stderr) if stream]
        self._outputs = {stream.fileno(): bytearray() for stream in self._streams}
        self.pipes = set(self._outputs)
        for pipe in self.pipes:
            os.set_blocking(pipe, False)

    @property
    def patience(self) -> float:
        """The seconds after which `poll` is due, even if no pipe is ready."""
        return max(0, self._deadline - time.monotonic()) if self.pipes else _EXIT_SECONDS

    def poll(self) -> Answer | None:
        """Read what has arrived. Returns the answer once the program has ended or run out of time."""
        for pipe in list(self.pipes):
            with contextlib.suppress(BlockingIOError):
                if chunk := os.read(pipe, _CHUNK):
                    self._outputs[pipe] += chunk
                else:
                    self.pipes.remove(pipe)
        if not self.pipes and (status := self._process.poll()) is not None:
            return Answer(status, *map(bytes, self._outputs.values()))
        return Answer(None) if time.monotonic() >= self._deadline else None

    def end(self) -> None:
        """Kill the program, unless it has ended."""
        self._process.kill()
        self._process.wait()
        self.close()

    def close(self) -> None:
        for stream in self._streams:
            stream.close()
