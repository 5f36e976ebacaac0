"""An ASGI application under real uvicorn, on loopback."""

import socket
import subprocess
import sys
import time
from contextlib import contextmanager

from tests.support.sandbox import ROOT

CENTRAL = "hookwright.adapters.server:from_environment"
EXAMPLE = ROOT / "examples" / "central-server"
TOKEN = "a-token-for-tests-only"


@contextmanager
def uvicorn(factory, env):
    """Yields the port, once the server listens."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    argv = [
        sys.executable,
        "-m",
        "uvicorn",
        "--factory",
        factory,
        "--port",
        str(port),
        "--log-level",
        "warning",
    ]
    with subprocess.Popen(argv, env=env, cwd=ROOT) as server:
        try:
            _wait_for(port, server)
            yield port
        finally:
            server.terminate()


def _wait_for(port, server):
    while server.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)
    raise RuntimeError(f"uvicorn exited with {server.returncode}")
