"""Starts, finds and stops the server of a project. Holding a lock on its folder is what makes it one."""

import contextlib
import os
import signal
import sys
from collections.abc import Iterator

from hookwright.runtime.dispatch import Caller
from hookwright.runtime.launcher import FOLDER
from hookwright.system.folders import make_state_folder, state_folder
from hookwright.system.locks import locked_folder

LOCK_DESCRIPTOR = 9
PID_FILE = "pid"


def run_folder() -> str:
    """The folder under which each project's path is repeated, as the launcher does it."""
    return os.path.join(os.environ.get("XDG_RUNTIME_DIR") or state_folder(), "hookwright-run")


def folder_of(project: str) -> str:
    return f"{run_folder()}{project}/{FOLDER}"


def start(caller: Caller) -> None:
    """Start the project's server unless it runs. Any failure just leaves calls on the one-shot path."""
    switched_off = os.environ.get("HOOKWRIGHT_SERVER") == "off" or os.environ.get("HOOKWRIGHT_TESTING")
    plain_path = caller.project.startswith("/") and ".." not in caller.project.split("/")
    if switched_off or not plain_path or not hasattr(os, "mkfifo"):
        return
    with contextlib.suppress(OSError):
        _make_private_run_folder()
        os.makedirs(folder_of(caller.project), exist_ok=True)
        with locked_folder(folder_of(caller.project), wait=False) as lock:
            with contextlib.suppress(FileNotFoundError):  # a killed server's id may be another's by now
                os.unlink(PID_FILE, dir_fd=lock)
            if os.fork() == 0:
                _become_server(caller, lock)


def _become_server(caller: Caller, lock: int) -> None:
    """Not `posix_spawn`: in Pythons built for an old libc, such as conda's, it cannot start a session."""
    try:
        os.setsid()
        os.set_inheritable(os.dup2(lock, LOCK_DESCRIPTOR), True)
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in range(3):
            os.dup2(nowhere, stream)
        # Whoever passed us a pipe or a lock would otherwise wait for the server to leave.
        for descriptor in map(int, os.listdir("/dev/fd")):
            if descriptor > 2 and descriptor != LOCK_DESCRIPTOR:
                with contextlib.suppress(OSError):  # the listing's own is closed already
                    os.close(descriptor)
        # -P keeps a project's files from standing in for modules.
        os.execv(sys.executable, [sys.executable, "-P", "-m", "hookwright.runtime.server", *caller])
    finally:
        os._exit(1)


def running(project: str | None = None) -> dict[str, int]:
    """The folder and process id of the project's server, or of every server of this user."""
    found = {}
    for folder in _folders(project):
        try:
            with locked_folder(folder, wait=False):
                pass
        except BlockingIOError:
            with contextlib.suppress(OSError, ValueError), open(os.path.join(folder, PID_FILE)) as file:
                found[folder] = int(file.read())
        except OSError:
            pass
    return found


def stop(project: str | None = None) -> None:
    """End the project's server, or every one. One that is only starting finds its folder gone."""
    for pid in running(project).values():
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGTERM)
            os.kill(pid, signal.SIGCONT)
    for folder in list(_folders(project)):
        remove(folder)


def remove(folder: str) -> None:
    """Remove a server's folder, and those above it that only led there."""
    import shutil

    # A server that is starting would refill a folder that was emptied in place, and so keep it.
    moved = f"{folder}.{os.urandom(4).hex()}"
    with contextlib.suppress(OSError):
        os.rename(folder, moved)
    shutil.rmtree(moved, ignore_errors=True)
    with contextlib.suppress(OSError):
        while (folder := os.path.dirname(folder)).startswith(run_folder()):
            os.rmdir(folder)


def _folders(project: str | None) -> Iterator[str]:
    for above, names, _ in os.walk(run_folder()):
        if FOLDER in names:
            names.remove(FOLDER)
            served = above.removeprefix(run_folder()) or "/"
            if project is None or os.path.realpath(served) == os.path.realpath(project):
                yield os.path.join(above, FOLDER)


def _make_private_run_folder() -> None:
    if not os.environ.get("XDG_RUNTIME_DIR"):
        make_state_folder()
    with contextlib.suppress(FileExistsError):
        os.mkdir(run_folder(), 0o700)
    info = os.lstat(run_folder())
    if info.st_uid != os.geteuid() or info.st_mode & 0o077:
        raise PermissionError(f"others can reach {run_folder()}")
