"""Kills this process when it overruns. Its FIFOs then close, and each waiting launcher goes on alone."""

import ctypes
import faulthandler
import signal
import sys
import time

# Added to what a step says it needs, so that the step's own timeout comes first.
GRACE = 3


class Watchdog:
    """On Linux the kernel sends SIGKILL, which ends even a stopped process. Elsewhere a thread does."""

    def __init__(self) -> None:
        self._timer = ctypes.c_void_p()
        self._libc = ctypes.CDLL(None) if sys.platform == "linux" else None
        if self._libc and not (hasattr(self._libc, "timer_create") and self._create_timer(self._libc)):
            self._libc = None

    def allow(self, seconds: float) -> None:
        """Replace the deadline."""
        if self._libc:
            itimerspec = (ctypes.c_long * 4)(0, 0, round(seconds) + GRACE, 0)
            self._libc.timer_settime(self._timer, 0, itimerspec, None)
        else:
            faulthandler.dump_traceback_later(seconds + GRACE, exit=True)

    def rest(self) -> None:
        """Call before a fork: a thread does not survive one, and the child would wait for it."""
        faulthandler.cancel_dump_traceback_later()

    def _create_timer(self, libc: ctypes.CDLL) -> bool:
        sigevent = (ctypes.c_int * 16)()
        sigevent[ctypes.sizeof(ctypes.c_void_p) // ctypes.sizeof(ctypes.c_int)] = signal.SIGKILL
        return bool(libc.timer_create(time.CLOCK_MONOTONIC, sigevent, ctypes.byref(self._timer)) == 0)
