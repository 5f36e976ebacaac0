import pytest

from tests.support import verbs


@pytest.fixture
def verb(sandbox):
    """`verbs.verb`, in a sandbox."""
    return verbs.verb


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
