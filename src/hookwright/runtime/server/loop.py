"""Runs the server's main loop, which answers calls until the server is no longer needed.

Ready-made hooks run here until they reach slow work (see `system.resident`). From there on a call gets
a forked process, unless it only waits for a query, such as the guard's to git (see `system.queries`).
With users' own Python each call gets a process, which is forked ahead of time: the spare.
The server has one way to fail: it closes the slot, and the launcher runs `hookwright run`.
"""

import contextlib
import gc
import itertools
import os
import select
import shutil
import signal
import time
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection, Pipe

from hookwright.runtime import installs
from hookwright.runtime.dispatch import QUICK, Caller, load_config, project_of
from hookwright.runtime.server import control, environment, forked, rehearsal
from hookwright.runtime.server.exchange import Exchange
from hookwright.runtime.server.preload import Preloader
from hookwright.runtime.server.slots import HEADER_FIELDS, Slot
from hookwright.runtime.server.watchdog import Watchdog
from hookwright.system import resident
from hookwright.system.files import replace_file
from hookwright.system.queries import Running, Unanswered

# A call that finds none free starts Python, and many such would starve the server.
SLOTS = 64
TICK_SECONDS = 2
IDLE_SECONDS = 15 * 60
# The next spare is forked after this pause, so as not to compete with the call that took the last.
_SPARE_DELAY = 0.005


class Server:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._folder = control.folder_of(caller.project)
        self._slots: dict[int, Slot] = {}
        self._exchanges: dict[Slot, Exchange] = {}
        self._queries: dict[Slot, Running] = {}
        self._silent: set[Slot] = set()
        self._children: set[int] = set()
        self._inboxes: dict[int, Connection] = {}
        self._environment_of: Slot | None = None
        self._spare: Connection | None = None
        self._wants_spare = False
        self._numbers = itertools.count()

    def serve(self) -> None:
        os.set_inheritable(control.LOCK_DESCRIPTOR, False)
        self._watchdog = Watchdog(forks=True)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        resident.become_server()
        try:
            self._prepare()
            self._wait_for_calls()
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            if resident.is_server():
                if self._owns_folder():
                    control.remove(self._folder)
                for running in self._queries.values():
                    running.end()

    def _prepare(self) -> None:
        self._watchdog.allow(QUICK * 6)
        for name in os.listdir(control.LOCK_DESCRIPTOR):  # left by a server that was killed
            shutil.rmtree(os.path.join(self._folder, name), ignore_errors=True)
        replace_file(os.path.join(self._folder, control.PID_FILE), b"%d" % os.getpid(), sync=False)
        config = load_config(self._caller.level, project_of(self._caller, "/"))
        self._preloader = Preloader(config)
        self._has_python = self._wants_spare = bool(config.python)
        gc.freeze()  # a collection in a child would otherwise copy every page

    def _wait_for_calls(self) -> None:
        last_call = last_tick = time.monotonic()
        while time.monotonic() - last_call < IDLE_SECONDS:
            os.chdir("/")  # so as to keep no folder busy
            self._watchdog.allow(TICK_SECONDS)
            self._add_slots()
            ready = self._select()
            if self._wants_spare and not ready:
                self._add_spare()
            calls = [descriptor for descriptor in ready if descriptor in self._slots]
            for descriptor in self._inboxes.keys() & ready:
                self._hear(descriptor)
            for descriptor in calls:
                last_call = time.monotonic()
                if not self._attend(self._slots[descriptor]):
                    return
            for slot in list(self._queries):
                self._resume(slot)
            if time.monotonic() - last_tick >= TICK_SECONDS:
                last_tick = time.monotonic()
                if not (self._owns_folder() and self._is_installed()):
                    return
                self._sweep()

    def _select(self) -> list[int]:
        """Wait for a launcher, a forked call or a query, or until something else is due."""
        descriptors = [*self._inboxes, *self._slots]
        patience = _SPARE_DELAY if self._wants_spare else TICK_SECONDS
        for running in self._queries.values():
            descriptors += running.pipes
            patience = min(patience, running.patience)
        return select.select(descriptors, [], [], patience)[0]

    def _add_slots(self) -> None:
        while len(self._slots) < SLOTS:
            slot = Slot(self._folder, next(self._numbers))
            self._slots[slot.request] = slot

    def _add_spare(self) -> None:
        self._wants_spare = False
        self._watchdog.allow(QUICK)
        rehearsal.rehearse_new()
        with contextlib.suppress(OSError):  # the next call tries again
            self._spare = self._fork(forked.stand_by)

    def _attend(self, slot: Slot) -> bool:
        """Read what a launcher has sent, and answer once it is all there. False if the server is stale."""
        try:
            if not slot.in_use:
                slot.accept()
            slot.receive()
            if len(slot.fields) < HEADER_FIELDS:
                return True
            self._enter(slot)
            # The header comes before the launcher reads the payload, so this costs the call no time.
            if slot not in self._exchanges and self._preloader.is_stale():
                return False
            if self._has_python:
                self._hand_over(slot)
            else:
                if slot not in self._exchanges:
                    self._watchdog.allow(QUICK)
                    self._exchanges[slot] = Exchange(slot)
                if len(slot.fields) == HEADER_FIELDS:
                    return True
                if not self._answer(self._exchanges[slot]):
                    return True
        except OSError:
            pass
        self._drop(slot)
        return True

    def _resume(self, slot: Slot) -> None:
        """Read from the query that a call waits for, and go on with the call once it is answered."""
        running, exchange = self._queries[slot], self._exchanges[slot]
        if (answer := running.poll()) is None:
            return
        self._queries.pop(slot).end()
        exchange.answers[running.query] = answer
        with contextlib.suppress(OSError):
            self._enter(slot)
            if not self._answer(exchange):
                return
        self._drop(slot)

    def _enter(self, slot: Slot) -> None:
        os.chdir(slot.cwd)
        if self._environment_of is not slot:
            environment.adopt(slot.exports)
            self._environment_of = slot

    def _answer(self, exchange: Exchange) -> bool:
        """Answer a call, or leave it to a fork. False if it waits for a query instead."""
        self._watchdog.allow(QUICK)
        try:
            with resident.without_waiting():
                exchange.run(self._watchdog.allow)
            return True
        except Unanswered as unanswered:
            if running := exchange.start(unanswered.query):
                self._queries[exchange.slot] = running
                return False
        except resident.SlowWork:
            pass
        self._fork(partial(forked.go_on, exchange), keep=exchange.slot)
        self._has_python |= exchange.runs_python  # of another install than the one that started the server
        return True

    def _hand_over(self, slot: Slot) -> None:
        spare = self._spare or self._fork(forked.stand_by)
        self._spare, self._wants_spare = None, True
        slot.send_to(spare)

    def _fork(self, work: Callable[[Connection], None], *, keep: Slot | None = None) -> Connection:
        """Do the work in a child that holds none of the server's files. Returns the connection to it."""
        ours, theirs = Pipe()
        self._inboxes[ours.fileno()] = ours
        if not (child := os.fork()):
            with forked.until_exit():
                os.close(control.LOCK_DESCRIPTOR)
                for inbox in self._inboxes.values():
                    inbox.close()
                for running in self._queries.values():
                    running.close()
                for slot in self._slots.values():
                    if slot is not keep:
                        slot.close()
                work(theirs)
        self._children.add(child)
        theirs.close()
        return ours

    def _hear(self, descriptor: int) -> None:
        """Do what a forked call has asked for with `tell_server`."""
        while (inbox := self._inboxes.get(descriptor)) and inbox.poll():
            try:
                function, args, kwargs = inbox.recv()
            except (EOFError, OSError):
                self._hang_up(inbox)
                return
            function(*args, **kwargs)
            if self._spare and function is not rehearsal.remember:  # the spare lacks what has changed
                self._hang_up(self._spare)
                self._wants_spare = True

    def _hang_up(self, inbox: Connection) -> None:
        del self._inboxes[inbox.fileno()]
        inbox.close()
        if inbox is self._spare:
            self._spare = None

    def _drop(self, slot: Slot) -> None:
        del self._slots[slot.request]
        self._exchanges.pop(slot, None)
        if running := self._queries.pop(slot, None):
            running.end()
        slot.withdraw()
        slot.close()
        self._preloader.watch_new_modules()

    def _sweep(self) -> None:
        """Drop the slots of launchers that claimed one and then said nothing, and bury ended children."""
        silent = {slot for slot in self._slots.values() if not slot.in_use and slot.is_claimed}
        for slot in silent & self._silent:
            self._drop(slot)
        self._silent = silent
        self._children = {child for child in self._children if not _has_ended(child)}

    def _is_installed(self) -> bool:
        """A call that was running during `uninstall` may have started this server afterwards."""
        host, level, _, start = self._caller
        return os.path.isdir(start) and installs.is_wanted(
            host, level, installs.project_of(host, level, start)
        )

    def _owns_folder(self) -> bool:
        with contextlib.suppress(OSError):
            return os.path.samestat(os.fstat(control.LOCK_DESCRIPTOR), os.stat(self._folder))
        return False


def _has_ended(child: int) -> bool:
    return os.waitpid(child, os.WNOHANG)[0] != 0
