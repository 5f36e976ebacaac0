"""Gives this process the environment of the shell that is calling."""

import os
import re
import time
from collections.abc import Mapping
from functools import lru_cache

from hookwright import shell

# One variable of `export -p`, as dash, busybox and bash write it. Values may span lines.
_EXPORTED = re.compile(
    r"""^(?:export|declare -\w+) (\w+)=((?:\$'(?:[^'\\]|\\.)*+'|'[^']*+'|"(?:[^"\\]|\\.)*+"|\\.|\S)*+)$""",
    re.MULTILINE | re.DOTALL,
)


@lru_cache(maxsize=8)
def parse_exports(text: bytes) -> Mapping[str, str]:
    """The variables in the output of `export -p`."""
    return {name: _unquoted(word) for name, word in _EXPORTED.findall(os.fsdecode(text))}


def adopt(exports: bytes) -> None:
    """Make `os.environ` exactly what `export -p` listed."""
    wanted, present = parse_exports(exports), dict(os.environ)
    if wanted != present:
        for name in present.keys() - wanted.keys():
            del os.environ[name]
        os.environ.update(wanted)
        time.tzset()


def _unquoted(word: str) -> str:
    (command,) = shell.commands(f": {word}", env={})
    return str(command.args[0]) if command.args else ""
