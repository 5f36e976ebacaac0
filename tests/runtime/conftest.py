import pytest

from tests.support.launching import Launcher


@pytest.fixture
def launcher(sandbox):
    launching = Launcher(sandbox)
    yield launching
    launching.stop()


@pytest.fixture
def python_hook(sandbox):
    """Writes a file of hooks and lists it in the configuration."""

    def write(source):
        sandbox.write(".claude/hookwright.toml", '[python]\nhooks = [".claude/hooks/team.py"]\n')
        sandbox.write(".claude/hooks/team.py", f"import os, time\nfrom hookwright import *\n{source}\n")

    return write
