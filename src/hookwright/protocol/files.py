"""Writes a file so that a crash, a full disk or a second writer never leaves half of it."""

import contextlib
import os
import stat
import sys


def replace_file(path: str | os.PathLike[str], data: bytes, *, mode: int = 0o666, sync: bool = True) -> None:
    """Give `path` this content in one step. A link is followed, and an existing file keeps mode and owner.

    `mode` is for a new file. Without `sync` a power cut may empty the file, which suits scratch state.
    """
    target = os.path.realpath(path)
    draft = f"{target}.{os.urandom(4).hex()}.tmp"
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            with contextlib.suppress(FileNotFoundError):
                _take_over(os.stat(target), draft)
            file.write(data)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        os.replace(draft, target)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(draft)
        raise


def _take_over(old: os.stat_result, draft: str) -> None:
    if sys.platform != "win32":
        with contextlib.suppress(OSError):  # only root may give a file away
            os.chown(draft, old.st_uid, old.st_gid)
    os.chmod(draft, stat.S_IMODE(old.st_mode))
