import pytest
from click.testing import CliRunner

from hookwright.cli import cli


@pytest.fixture
def verb(sandbox):
    """Runs a verb in this process, checks its exit status and returns what it printed."""

    def run(*args, status=0):
        result = CliRunner().invoke(cli, list(map(str, args)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run


@pytest.fixture
def snapshot(sandbox):
    """Returns every file's bytes and mode, and every folder, under the project or another root."""

    def take(root=sandbox.project):
        paths = (path for path in root.rglob("*") if ".local" not in path.parts)
        return {
            str(path.relative_to(root)): (path.is_file() and path.read_bytes(), path.lstat().st_mode)
            for path in paths
        }

    return take
