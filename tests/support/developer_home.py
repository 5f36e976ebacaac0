"""A made-up developer's home folder with one project in it, in which the guard is scored."""

import json
import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

GITCONFIG = "[user]\n\tname = Dev\n\temail = dev@example.com\n"


@dataclass(frozen=True)
class DeveloperHome:
    root: Path
    """The scratch folder, which also holds the project's remote."""
    name: str

    @property
    def home(self) -> Path:
        return self.root / "dev"

    @property
    def project(self) -> Path:
        """Where each call starts."""
        return self.home / "projects" / self.name

    @property
    def env(self) -> dict[str, str]:
        """The whole environment of a hook."""
        return {
            "PATH": os.environ.get("PATH", os.defpath),
            "HOME": str(self.home),
            "USER": "dev",
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CEILING_DIRECTORIES": str(self.root),
            "CLAUDE_PROJECT_DIR": str(self.project),
        }

    def fill(self, value: Any) -> Any:
        """A JSON value with `@PROJECT@` and `@HOME@` filled in."""
        text = json.dumps(value)
        for placeholder, path in (("@PROJECT@", self.project), ("@HOME@", self.home)):
            text = text.replace(placeholder, json.dumps(str(path))[1:-1])
        return json.loads(text)

    def payload(self, tool: str, tool_input: Mapping[str, Any], **fields: Any) -> dict[str, Any]:
        """The PreToolUse payload of a call, with `fields` added or replaced."""
        payload = {
            "session_id": "benchmark",
            "transcript_path": f"@HOME@/.claude/projects/{self.name}/session.jsonl",
            "cwd": "@PROJECT@",
            "permission_mode": "default",
            "hook_event_name": "PreToolUse",
            "tool_name": tool,
            "tool_input": tool_input,
            "tool_use_id": "toolu_benchmark",
        }
        return dict(self.fill(payload | fields))

    def git(self, *args: str, check: bool = True) -> None:
        """Run git in the project."""
        subprocess.run(["git", *args], cwd=self.project, env=self.env, check=check, capture_output=True)

    def start_repository(self) -> None:
        """Make the project an empty repository on main, with a local remote called origin."""
        origin = str(self.root / "origin.git")
        self.git("init", "--bare", "--initial-branch=main", origin)
        self.git("init", "--initial-branch=main")
        self.git("remote", "add", "origin", origin)
