"""A machine that was set up with 0.1.0 keeps working, with all its data, once the program is replaced."""

import io
import json
import shutil
import subprocess
import sysconfig
import tarfile
import venv
from pathlib import Path

import pytest

import hookwright
from hookwright.runtime.server import control
from tests.support.launching import decision, reason, stop_servers, wait_until
from tests.support.sandbox import ROOT

FIRST_RELEASE = "36f5234"
CONFIGURATION = """
[guard]
allow = ["git push origin main"]

[python]
hooks = [".claude/hooks/team.py"]

[[rule]]
name = "pnpm-only"
command = "npm *"
deny = "This project uses pnpm."

[[rule]]
name = "no-yarn"
command = "yarn *"
deny = "No yarn."
"""
TEAM_HOOK = """
from hookwright import PreToolUse, deny, hook

@hook(matcher="Bash")
def no_manual_deploys(event: PreToolUse):
    if event.runs("make deploy*"):
        return deny("Deploys go through CI.")
"""


class Machine:
    """An environment of its own for the program, which borrows its libraries from the tests'."""

    def __init__(self, sandbox):
        self.sandbox = sandbox
        folder = sandbox.base / "tool"
        venv.create(folder, symlinks=True)
        (packages,) = folder.glob("lib/*/site-packages")
        (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
        self.package = packages / "hookwright"
        sandbox.write(
            folder / "bin/hookwright",
            f"#!{folder}/bin/python\nfrom hookwright.__main__ import main\nmain()\n",
        )
        self.env = {
            "PATH": f"{folder}/bin:{sandbox.env['PATH']}",
            "CLAUDE_PROJECT_DIR": str(sandbox.project),
            "HOOKWRIGHT_SERVER": "",
        }
        self.calls = 0

    def install_first_release(self):
        archive = ["git", "-C", ROOT, "archive", f"{FIRST_RELEASE}:src/hookwright"]
        done = subprocess.run(archive, capture_output=True)
        if done.returncode:
            pytest.skip("this clone lacks the history of the first release")
        with tarfile.open(fileobj=io.BytesIO(done.stdout)) as tar:
            tar.extractall(self.package, filter="data")

    def upgrade(self):
        self.package.rename(self.sandbox.base / "replaced")
        shutil.copytree(Path(hookwright.__file__).parent, self.package)

    def verb(self, *args):
        done = self.sandbox.hookwright(*args, env=self.env)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def send(self, event, file=".claude/settings.json", **fields):
        """The reply of the entry that the project has at this moment."""
        self.calls += 1
        entry = json.loads((self.sandbox.project / file).read_text())["hooks"][event][0]["hooks"][0]
        payload = {"hook_event_name": event, "session_id": f"s{self.calls}", "cwd": str(self.sandbox.project)}
        done = self.sandbox.run("sh", "-c", entry["command"], stdin=payload | fields, env=self.env)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout or "{}")

    def runs(self, command, **options):
        return self.send("PreToolUse", tool_name="Bash", tool_input={"command": command}, **options)

    def notices(self, **options):
        return self.send("SessionStart", source="startup", **options).get("systemMessage", "").splitlines()

    def logged(self):
        return self.verb("log", "--all", "--json")


@pytest.fixture
def machine(sandbox):
    machine = Machine(sandbox)
    machine.install_first_release()
    sandbox.write(".claude/hookwright.toml", CONFIGURATION)
    sandbox.write(".claude/hooks/team.py", TEAM_HOOK)
    sandbox.commit_all()
    assert "0.1.0" in machine.verb("--version")
    machine.verb("trust")
    machine.verb("init", "--host", "claude", "--host", "codex")
    sandbox.commit_all()
    yield machine
    stop_servers()


def test_hooks_and_stored_data_outlast_the_upgrade(sandbox, machine):
    sandbox.write("notes/plan.md", "The only copy.\n")
    machine.verb("pause", "no-yarn")
    assert decision(machine.runs("npm install before-the-upgrade")) == "deny"
    wait_until(lambda: "before-the-upgrade" in machine.logged())
    wait_until(lambda: any(Path(control.folder_of(str(sandbox.project))).glob("slot.*")))

    machine.upgrade()  # while the old server runs

    assert hookwright.__version__ in machine.verb("--version")
    assert "[guard.rules]" in reason(machine.runs("rm -rf notes")), "the old server answered"
    assert "uses pnpm" in reason(machine.runs("npm install"))
    assert "through CI" in reason(machine.runs("make deploy"))
    assert "through CI" in reason(machine.runs("make deploy", file=".codex/hooks.json"))
    assert machine.runs("git push origin main") == {}
    assert machine.runs("yarn add zod") == {}, "the pause was lost"
    assert "before-the-upgrade" in machine.logged()
    assert json.loads(machine.verb("list", "--json"))["trusted"]
    assert sandbox.git("status", "--porcelain", "--untracked-files=no") == ""


def test_one_notice_leads_to_what_is_new(sandbox, machine):
    assert machine.notices() == []
    machine.upgrade()
    for file in (".claude/settings.json", ".codex/hooks.json"):
        (notice,) = machine.notices(file=file)
        assert "`hookwright init` switches on what is new" in notice

    machine.verb("init")

    assert machine.notices() == machine.notices(file=".codex/hooks.json") == []
    assert "through CI" in reason(machine.runs("make deploy"))
    sandbox.write(".env", "API_KEY=kQ7vX2mZ9pLw4RtY8nBc3HdF\n")
    result = {"stdout": "kQ7vX2mZ9pLw4RtY8nBc3HdF", "stderr": ""}
    reply = machine.send("PostToolUse", tool_name="Bash", tool_input={"command": "ls"}, tool_response=result)
    assert reply["hookSpecificOutput"]["updatedToolOutput"]["stdout"] == "[secret:API_KEY]"
