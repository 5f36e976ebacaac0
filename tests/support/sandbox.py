"""A scratch home and project, and real processes run inside them."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
# Where .ci/run puts the pinned agent clients and formatters.
TOOLS = ROOT / ".tools" / "node_modules" / ".bin"


@dataclass(frozen=True)
class Sandbox:
    base: Path
    name: str = "project"

    @property
    def home(self):
        return self.base / "home"

    @property
    def project(self):
        return self.base / self.name

    @property
    def env(self):
        """The whole environment: nothing of the developer's own is inherited but PATH."""
        return {
            "HOME": str(self.home),
            "CLAUDE_CONFIG_DIR": str(self.home / ".claude"),
            "XDG_RUNTIME_DIR": str(self.base / "run"),
            "TMPDIR": str(self.base / "tmp"),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_AUTHOR_NAME": "Test",
            "GIT_AUTHOR_EMAIL": "test@example.invalid",
            "GIT_COMMITTER_NAME": "Test",
            "GIT_COMMITTER_EMAIL": "test@example.invalid",
            "HOOKWRIGHT_SERVER": "off",
        }

    def create(self):
        for folder in (self.home / ".claude", self.project, self.base / "run", self.base / "tmp"):
            folder.mkdir(mode=0o700, parents=True)
        return self

    def with_project(self, name):
        """Another project of the same user."""
        (self.base / name).mkdir()
        return Sandbox(self.base, name)

    def write(self, name, content=""):
        """Write text as it is and anything else as JSON; a `#!` line makes the file executable."""
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content, indent=2) + "\n"
        path.write_bytes(text.encode())
        if text.startswith("#!"):
            path.chmod(0o755)
        return path

    def run(self, *argv, stdin="", cwd=None, env=None, timeout=120):
        return subprocess.run(
            [str(word) for word in argv],
            input=stdin if isinstance(stdin, str) else json.dumps(stdin),
            cwd=cwd or self.project,
            env={**self.env, **(env or {})},
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
        )

    def hookwright(self, *args, **options):
        return self.run("hookwright", *args, **options)

    def git(self, *args, cwd=None):
        done = self.run("git", "-c", "init.defaultBranch=main", *args, cwd=cwd)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def commit_all(self, message="Start", cwd=None):
        for args in (["init", "-q"], ["add", "-A"], ["commit", "-q", "--allow-empty", "-m", message]):
            self.git(*args, cwd=cwd)
