"""Runs a function in a child process whose network has nothing but loopback."""

import functools
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.sandbox import ROOT

_WITH_LOOPBACK = ["sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', "sh"]
# A prefix for a command: it runs as an ordinary user, who owns the files that the caller owns.
ORDINARY_USER = ["unshare", "--map-user=1000", "--map-group=1000"]


def works(*prefix):
    """Whether this machine lets a program start behind these words."""
    return shutil.which(prefix[0]) and not subprocess.run([*prefix, "true"], capture_output=True).returncode


@functools.cache
def entrance():
    """The words that start a program in a new network namespace, or None if none can be made."""
    for flags in (["--net"], ["--net", "--map-current-user", "--keep-caps"]):
        if works("unshare", *flags, *_WITH_LOOPBACK):
            return ["unshare", *flags, *_WITH_LOOPBACK]
    return None


def is_isolated():
    return os.environ.get("CONFORMANCE_ISOLATED") == "1"


def isolated(function, *args, **options):
    """Call a module-level function inside a namespace. Its arguments and result must pickle."""
    if is_isolated():
        return function(*args, **options)
    if entrance() is None:
        raise RuntimeError("cannot make a network namespace: `unshare --net` and `ip` are needed")
    # Files, not pipes: a process that a hook left behind may hold these open.
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as output:
        exchange = Path(folder, "call")
        exchange.write_bytes(pickle.dumps((function, args, options)))
        status = subprocess.call(
            [*entrance(), sys.executable, "-m", __name__, exchange],
            cwd=ROOT,
            env={**os.environ, "CONFORMANCE_ISOLATED": "1"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        if status:
            output.seek(0)
            raise RuntimeError(f"{function.__name__} failed in its namespace:\n{output.read()}")
        return pickle.loads(exchange.read_bytes())


def _answer(exchange):
    function, args, options = pickle.loads(exchange.read_bytes())
    exchange.write_bytes(pickle.dumps(function(*args, **options)))


if __name__ == "__main__":
    _answer(Path(sys.argv[1]))
