import contextlib
import os
import signal
import sys

import pytest

from hookwright.runtime.server import control
from tests.support.launching import is_alive, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="processes are watched through /proc")


def test_it_gets_a_session_of_its_own_also_where_posix_spawn_cannot_give_one(launcher, sandbox):
    lacking = sandbox.write("python/sitecustomize.py", "import os\ndel os.posix_spawn\n")
    launcher.env["PYTHONPATH"] = str(lacking.parent)
    server = launcher.warm_up()
    assert os.getsid(server) == server


def test_one_that_starts_while_it_is_stopped_cannot_keep_its_folder(launcher, monkeypatch):
    (launcher.folder / "slot.0.1").mkdir(parents=True)
    remove = os.rmdir

    def rmdir(path, **options):
        with contextlib.suppress(FileNotFoundError):
            (launcher.folder / control.PID_FILE).touch()  # the server's first write
        remove(path, **options)

    with monkeypatch.context() as patch:
        patch.setattr(os, "rmdir", rmdir)
        control.stop()
    assert not launcher.folder.parent.exists()


def test_the_id_of_a_killed_one_is_not_taken_for_its_successors(launcher, sandbox):
    killed = launcher.warm_up()
    os.kill(killed, signal.SIGKILL)
    wait_until(lambda: not is_alive(killed))
    slow_start = "import sys, time\nif 'hookwright.runtime.server' in sys.orig_argv: time.sleep(1)\n"
    launcher.call(
        launcher.payload(), PYTHONPATH=str(sandbox.write("site/sitecustomize.py", slow_start).parent)
    )
    assert launcher.server != killed
