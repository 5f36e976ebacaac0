"""Calls SDK hooks on threads, so that a slow one holds up neither an event loop nor other events."""

import asyncio
import contextlib
import ctypes
import queue
import threading
import time
from collections import Counter, deque
from collections.abc import Sequence

from hookwright.sdk import Event, HookError
from hookwright.sdk.deadline import HookTimeout
from hookwright.sdk.running import AnyHook, Result, failed, run_hook

# A thread that waits in a system call cannot be ended. A hook that has left this many behind fails at once.
MAX_STUCK = 64
_IDLE_SECONDS = 60


class Workers:
    """Threads that are started as they are needed. None keeps the program from exiting."""

    def __init__(self) -> None:
        self._shifts: queue.SimpleQueue[_Shift] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._idle = 0
        self._stuck: Counter[AnyHook] = Counter()

    async def run_hooks(self, hooks: Sequence[AnyHook], event: Event) -> None:
        """Call the hooks in turn, and add one result for each to `event.results`."""
        waiting = deque(hooks)
        while waiting:
            shift = _Shift(waiting, event)
            with self._lock:
                if self._idle:
                    self._idle -= 1
                else:
                    threading.Thread(target=self._serve, name="hookwright-hook", daemon=True).start()
            self._shifts.put(shift)
            await shift.ended

    def _serve(self) -> None:
        while True:
            try:
                shift = self._shifts.get(timeout=_IDLE_SECONDS)
            except queue.Empty:
                with self._lock:
                    if self._idle:
                        self._idle -= 1
                        return
                continue
            if not shift.work(self._stuck):
                return  # an interruption may still be on its way to this thread
            with self._lock:
                self._idle += 1
            shift.report()


class _Shift:
    """One thread's work on one event. It lasts until no hook is waiting, or until one is overdue."""

    def __init__(self, waiting: deque[AnyHook], event: Event) -> None:
        self._waiting, self._event = waiting, event
        self._loop = asyncio.get_running_loop()
        self._lock = threading.Lock()
        self._began = time.monotonic()
        self._thread = 0
        self._stuck: Counter[AnyHook] = Counter()
        self._overdue: AnyHook | None = None
        self._shortest = min(hook.timeout for hook in waiting)
        self._timer = self._loop.call_later(self._shortest, self._check)
        self.ended: asyncio.Future[None] = self._loop.create_future()

    def work(self, stuck: Counter[AnyHook]) -> bool:
        """Run on the thread. Gives False if the shift was ended for it."""
        try:
            with self._lock:
                self._thread, self._stuck = threading.get_ident(), stuck
                self._began = time.monotonic()
            while self._waiting:
                result = self._call(self._waiting[0])
                with self._lock:
                    if self._overdue:
                        break
                    self._take(result)
        except HookTimeout:
            pass
        if self._overdue:
            stuck[self._overdue] -= 1
        return not self._overdue

    def report(self) -> None:
        """Tell the loop, if it is still there, that the work is done."""
        with contextlib.suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._end)

    def _call(self, hook: AnyHook) -> Result:
        try:
            if self._stuck[hook] >= MAX_STUCK:
                raise HookError(f"{MAX_STUCK} of its earlier calls have not returned")
            return run_hook(hook, self._event)
        except BaseException as error:  # such as the CancelledError of an async hook
            return failed(hook, self._event, error, time.monotonic() - self._began)

    def _take(self, result: Result) -> None:
        self._event.results.append(result)
        self._waiting.popleft()
        self._began = time.monotonic()

    def _check(self) -> None:
        with self._lock:
            if not self._waiting:
                return
            hook, spent = self._waiting[0], time.monotonic() - self._began
            if spent < hook.timeout or not self._thread:
                delay = min(max(hook.timeout - spent, 0.001), self._shortest)
                self._timer = self._loop.call_later(delay, self._check)
                return
            self._overdue = hook
            self._stuck[hook] += 1
            self._take(failed(hook, self._event, HookTimeout(), spent))
            # Otherwise a hook that loops would compete with every later one for good.
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(self._thread), ctypes.py_object(HookTimeout)
            )
        self._end()

    def _end(self) -> None:
        self._timer.cancel()
        if not self.ended.done():
            self.ended.set_result(None)
