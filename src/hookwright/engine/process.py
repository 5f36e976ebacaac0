"""A child process in its own session, with bounded output, that can be ended with all its children."""

import asyncio
import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import IO, Self, cast

from hookwright.protocol.replies import Answer, announces_async

MAX_OUTPUT = 16_000_000  # bytes kept of each stream; the rest is read and dropped
_PIPE_GRACE = 0.5  # how long the client listens to the children of a hook that has exited
_KILL_GRACE = 1.0  # between asking a process to end and making it
_STDOUT, _STDERR = 1, 2


class Process(asyncio.SubprocessProtocol):
    """Make one with `start`, and always `close` it."""

    def __init__(self) -> None:
        loop = asyncio.get_running_loop()
        # Set when it has exited and been heard out, and when that or an `{"async": true}` comes.
        self.finished = loop.create_future()
        self.answered = loop.create_future()
        self.announced = False
        self._released = False
        self._exited = loop.create_future()
        self._output = {_STDOUT: bytearray(), _STDERR: bytearray()}
        self._open = {_STDOUT, _STDERR}
        self._transport: asyncio.SubprocessTransport

    @classmethod
    async def start(
        cls, argv: Sequence[str], cwd: str, env: Mapping[str, str], stdin: bytes | IO[bytes]
    ) -> Self:
        """Start the program. Raises OSError or ValueError if it cannot start."""
        process = cls()
        spawn = asyncio.get_running_loop().subprocess_exec(
            lambda: process,
            *argv,
            stdin=subprocess.PIPE if isinstance(stdin, bytes) else stdin,
            cwd=cwd,
            env=env,
            start_new_session=True,
        )
        # Cancelled in mid-start, asyncio would kill the shell and leave what it had already started.
        starting = asyncio.ensure_future(spawn)
        try:
            await asyncio.shield(starting)
        except asyncio.CancelledError:
            with contextlib.suppress(OSError, ValueError):
                await starting
                await process.close()
            raise
        if isinstance(stdin, bytes):
            pipe = cast(asyncio.WriteTransport, process._transport.get_pipe_transport(0))
            pipe.write(stdin)
            pipe.write_eof()
        return process

    def answer(self) -> Answer:
        """What it has printed, and its exit code as a shell would give it."""
        stdout, stderr = (self._output[fd].decode(errors="replace") for fd in (_STDOUT, _STDERR))
        code = self._transport.get_returncode()
        return Answer(stdout, stderr, 128 - code if code and code < 0 else code)

    @property
    def flooded(self) -> bool:
        """Whether some of its output was dropped."""
        return any(len(kept) >= MAX_OUTPUT for kept in self._output.values())

    async def close(self) -> None:
        """End it with its children if it is still at work. Children of a finished hook may live on."""
        if self._released:
            return
        try:
            if not self.finished.done():
                await self._end()
        finally:
            stdin = cast(asyncio.WriteTransport | None, self._transport.get_pipe_transport(0))
            if stdin is not None and stdin.get_write_buffer_size():
                stdin.abort()
            self._transport.close()

    def release(self) -> None:
        """Let it outlive this program: something else must then read its output, or it dies printing."""
        self._released = True
        # Closing a transport kills its process, unless that seems to have ended.
        self._transport.get_extra_info("subprocess").returncode = 0
        for fd in self._open if sys.platform != "win32" else ():
            pipe = self._transport.get_pipe_transport(fd)
            assert pipe is not None
            source = pipe.get_extra_info("pipe")
            os.set_blocking(source.fileno(), True)
            quiet = subprocess.DEVNULL
            subprocess.run(["sh", "-c", "exec 3<&0; cat <&3 &"], stdin=source, stdout=quiet, stderr=quiet)
        self._transport.close()

    async def _end(self) -> None:
        import psutil

        pid = self._transport.get_pid()
        family = []
        with contextlib.suppress(psutil.Error):
            if not self._exited.done():
                leader = psutil.Process(pid)
                family = [leader, *leader.children(recursive=True)]

        def send(number: int) -> None:
            # The group holds orphans, and the tree holds those who have left the group.
            if sys.platform != "win32":
                with contextlib.suppress(OSError):
                    os.killpg(pid, number)
            for member in family:
                with contextlib.suppress(psutil.Error, OSError):
                    if sys.platform == "win32" or os.getpgid(member.pid) != pid:
                        member.send_signal(number)

        try:
            send(signal.SIGTERM)
            await asyncio.wait([self.finished], timeout=_KILL_GRACE)
        finally:
            send(getattr(signal, "SIGKILL", signal.SIGTERM))
        await asyncio.wait([self._exited], timeout=_KILL_GRACE)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        kept = self._output[fd]
        is_first = fd == _STDOUT and not kept
        kept += cast(bytes, data)[: MAX_OUTPUT - len(kept)]
        if is_first and announces_async(kept.lstrip().partition(b"\n")[0].decode(errors="replace")):
            self.announced = True
            _settle(self.answered)

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self._open.discard(fd)
        if self._exited.done() and not self._open:
            self._finish()

    def process_exited(self) -> None:
        _settle(self._exited)
        if self._open:
            asyncio.get_running_loop().call_later(_PIPE_GRACE, self._finish)
        else:
            self._finish()

    def _finish(self) -> None:
        _settle(self.finished)
        _settle(self.answered)


def _settle(future: asyncio.Future[None]) -> None:
    if not future.done():
        future.set_result(None)
