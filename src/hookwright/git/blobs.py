"""Compares a file on disk with what git holds, without running the repository's filters."""

import os
from collections.abc import Collection

from hookwright.system.resident import before_slow_work

_LARGEST = 20_000_000
_LARGEST_IN_LFS = 500_000_000


def is_blob(path: str, object_ids: Collection[str]) -> bool:
    """Whether the file has the content of one of the blobs, line endings aside. A large one is not read."""
    if not object_ids or not os.path.isfile(path) or os.path.getsize(path) > _LARGEST:
        return False
    before_slow_work()
    with open(path, "rb") as file:
        content = file.read()
    import hashlib  # it loads OpenSSL, and most calls compare no file

    algorithm = "sha1" if len(next(iter(object_ids))) == 40 else "sha256"
    forms = {content, content.replace(b"\r\n", b"\n")}
    return any(hashlib.new(algorithm, b"blob %d\0%b" % (len(f), f)).hexdigest() in object_ids for f in forms)


def is_lfs_object(path: str, sha256: str) -> bool:
    """Whether the file is the one that a Git LFS pointer names. A very large one is not read."""
    if not os.path.isfile(path) or os.path.getsize(path) > _LARGEST_IN_LFS:
        return False
    import hashlib

    before_slow_work()
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == sha256
