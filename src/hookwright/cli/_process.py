"""Readies this process's streams and signals, so that no verb has to think of them."""

import io
import os
import signal
import sys
from typing import Any, TextIO


class _Outlet(io.FileIO):
    """Output whose reader may leave, as `head` does. The verb then ends its work, with its true status."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            with open(os.devnull, "wb") as nowhere:  # or what is buffered would fail again at the exit
                os.dup2(nowhere.fileno(), self.fileno())
            if not isinstance(error, BrokenPipeError):
                raise
            return len(data)


def prepare() -> None:
    """Call it once, before anything is printed."""
    # A caller may have closed a stream. The next file to be opened would then take its number.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BytesIO())
    sys.stdout, sys.stderr = _output(sys.stdout, 1), _output(sys.stderr, 2)
    # A verb unwinds as on Ctrl-C: it takes back half an install, removes its scratch files and ends its
    # hooks, which have sessions of their own and get no signal otherwise.
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)


def _output(stream: TextIO | None, descriptor: int) -> TextIO:
    """The stream, made to spell out what its encoding lacks."""
    if isinstance(stream, io.TextIOWrapper) and stream.isatty():
        stream.reconfigure(errors="backslashreplace")
        return stream
    outlet = io.BufferedWriter(_Outlet(descriptor, "w", closefd=False))
    encoding = stream.encoding if stream else "utf-8"
    return io.TextIOWrapper(outlet, encoding, "backslashreplace", line_buffering=True)
