"""One call in the server, from its request to its last observer."""

import _thread
import contextlib
import os
import signal
import time

from hookwright.runtime.dispatch import Call, Caller, Install, Pace, install_in, project_of
from hookwright.runtime.server import rehearsal
from hookwright.runtime.server.slots import HEADER_FIELDS, Slot
from hookwright.system import queries
from hookwright.system.resident import SlowWork, before_slow_work, tell_server, without_waiting

_LARGE = 500_000  # bytes of payload, which take longer to read and judge than a fork does
_LONG_ANSWERS = 16_000  # bytes from git, of which the same holds
# After this long a fork costs little beside the wait so far, and it puts the hook under one deadline.
_QUERYING_SECONDS = 0.1


class Exchange:
    """If `SlowWork` cuts `run` short, the next `run` goes on with the step that was cut."""

    def __init__(self, slot: Slot) -> None:
        """Begin with the slot's header, while the launcher is still reading the payload."""
        self.slot = slot
        self._caller = Caller(*map(os.fsdecode, slot.fields[: len(Caller._fields)]))
        self._install: Install | None = None
        if self._caller.project:  # otherwise the payload says where it is
            with contextlib.suppress(Exception, SlowWork), without_waiting():  # `run` meets the same again
                self._install = install_in(project_of(self._caller, cwd=""), self._caller)
        self._call: Call | None = None
        self._answered = False
        self._first_query: float | None = None
        self.answers: dict[queries.Query, queries.Answer] = {}

    @property
    def runs_python(self) -> bool:
        return bool(self._call and self._call.config.python)

    def start(self, query: queries.Query) -> queries.Running | None:
        """Start a query that has cut `run` short, or return None if the call should go on in a fork."""
        self._first_query = self._first_query or time.monotonic()
        if time.monotonic() - self._first_query < _QUERYING_SECONDS:
            with contextlib.suppress(OSError, ValueError):  # the fork meets the same, and reports it
                return queries.Running(query)
        return None

    def run(self, pace: Pace) -> None:
        data = self.slot.fields[HEADER_FIELDS]
        if len(data) > _LARGE or sum(len(answer.stdout) for answer in self.answers.values()) > _LONG_ANSWERS:
            before_slow_work()
        if self._call is None:
            self._call = Call(data, self._caller, self._install)
        if self.runs_python:  # users' code must leave nothing behind in the server
            before_slow_work()
        if not self._answered:
            with queries.knowing(self.answers):
                reply = self._call.reply(pace)
            self._answered = True
            self.slot.answer(reply)
            if self.runs_python and self._call.can_rehearse and len(data) <= _LARGE:
                tell_server(rehearsal.remember, self._call.event_name, data, self._caller)
        self._call.finish(pace)

    def interrupt_when_cancelled(self) -> None:
        """Unwind the hooks if the launcher leaves before it has its answer. For a forked call only.

        A thread waits for that, because macOS sends no SIGIO for a FIFO.
        """
        signal.signal(signal.SIGIO, self._interrupt)
        _thread.start_new_thread(self._wait_for_launcher, (_thread.get_ident(),))

    def _wait_for_launcher(self, main_thread: int) -> None:
        self.slot.wait_until_left()
        if not self._answered:
            signal.pthread_kill(main_thread, signal.SIGIO)

    def _interrupt(self, number: int, frame: object) -> None:
        if not self._answered:
            raise KeyboardInterrupt
