"""What is remembered for the length of a session: notices given, and which install took an event.

When nothing can be written, a notice is repeated and a hook runs, rather than the reverse.
"""

import contextlib
import os
import time
import zlib
from collections.abc import Collection

from hookwright.protocol.folders import state_folder
from hookwright.sdk.base import SESSIONS, Event

_KEPT_SECONDS = 30 * 24 * 3600
# Two installs are called at the same moment; this allows for a slow start of one.
_CLAIM_SECONDS = 20
_CLAIM_TAIL = 32_768


def checksum(data: bytes | str) -> str:
    return f"{zlib.crc32(data if isinstance(data, bytes) else data.encode(errors='replace')):x}"


def is_news(event: Event, text: str) -> bool:
    """Whether this is the first time in the session that `text` is to be said."""
    name = f"said-{checksum(text)}"
    with contextlib.suppress(OSError):
        return _creates(os.path.join(event.state_folder, name))
    # The notice may well be that the state folder cannot be written.
    import tempfile

    with contextlib.suppress(OSError):
        session = checksum(state_folder() + event.session_id)
        return _creates(os.path.join(tempfile.gettempdir(), f"hookwright-{session}-{name}"))
    return True


def _creates(path: str) -> bool:
    try:
        open(path, "x").close()
    except FileExistsError:
        return False
    return True


def claim(event: Event, digest: str, level: str, keys: Collection[str], rivals: Collection[str]) -> set[str]:
    """Claim hooks on one event for the install at `level`. Returns the keys that a rival has taken.

    Neither install waits for the other or counts on its being called: whoever appends its line
    first acts. A level that appears again starts a new round, since a payload can recur.
    """
    now = time.time()
    line = " ".join([digest, level, repr(now), str(os.getpid()), *keys]).encode()
    try:
        with open(os.path.join(event.state_folder, "claims"), "a+b", buffering=0) as file:
            file.write(line + b"\n")
            end = file.tell()
            start = file.seek(max(0, end - _CLAIM_TAIL))
            earlier = file.read(end - start).splitlines()[:-1]
    except OSError:
        return set()
    taken: dict[str, list[str]] = {}
    for other in (other for other in earlier if other.startswith(f"{digest} ".encode())):
        _, other_level, then, _, *other_keys = other.decode().split()
        if other_level in taken:
            taken.clear()
        if now - float(then) < _CLAIM_SECONDS:
            taken[other_level] = other_keys
    return set() if level in taken else {key for rival in rivals for key in taken.get(rival, ())}


def forget_old_sessions() -> None:
    import shutil

    with contextlib.suppress(OSError), os.scandir(os.path.join(state_folder(), SESSIONS)) as folders:
        for folder in folders:
            if time.time() - folder.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)
