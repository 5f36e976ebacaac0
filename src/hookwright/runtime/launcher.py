"""The sh script that a host's settings call, and what it expects of `hookwright run`."""

import os

# Committed launchers outlive the release that wrote them. One that speaks differently gets a new
# flag and a new folder name, and these two keep working.
FLAG = "--launcher-1"
FOLDER = "@1"


def text() -> str:
    with open(os.path.join(os.path.dirname(__file__), "launcher.sh"), encoding="utf-8") as file:
        return file.read()


def framed(reply: str) -> bytes:
    """A reply as the launcher takes it: it can tell an empty one from none at all."""
    return f"={reply}\n".encode()
