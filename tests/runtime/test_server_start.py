import os
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="processes are watched through /proc")


def test_it_gets_a_session_of_its_own_also_where_posix_spawn_cannot_give_one(launcher, sandbox):
    lacking = sandbox.write("python/sitecustomize.py", "import os\ndel os.posix_spawn\n")
    launcher.env["PYTHONPATH"] = str(lacking.parent)
    server = launcher.warm_up()
    assert os.getsid(server) == server
