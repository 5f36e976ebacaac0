"""An agent's session as its hooks see it. Events go through the real dispatch, in this process."""

import contextlib
import itertools
import json
import os
import stat

from hookwright.runtime.dispatch import Call, Caller
from tests.support.verbs import verb

_ids = itertools.count(1)


class Session:
    def __init__(self, sandbox, name="one", agent=None):
        self.sandbox = sandbox
        self.fields = {"session_id": name, **({"agent_id": agent} if agent else {})}
        self.reply = {}

    def send(self, event, **fields):
        project = str(self.sandbox.project)
        payload = {"hook_event_name": event, "cwd": project, **self.fields, **fields}
        self.reply = json.loads(Call(json.dumps(payload).encode(), Caller(project=project)).reply() or "{}")
        return self.reply

    def begin(self, command="./script", tool="Bash", cwd=None, **tool_input):
        tool_input = {"command": command, **tool_input} if tool == "Bash" else tool_input
        call = {"tool_name": tool, "tool_input": tool_input, "tool_use_id": f"toolu_{next(_ids)}"}
        call |= {"cwd": str(cwd)} if cwd else {}
        self.send("PreToolUse", **call)
        return call

    def end(self, call, event="PostToolUse", **fields):
        return self.send(event, **call, **{"tool_response": {"stdout": "", "stderr": ""}, **fields})

    @contextlib.contextmanager
    def call(self, *args, **options):
        """What the block does to the files is what the call did."""
        call = self.begin(*args, **options)
        yield
        self.end(call)

    def run(self, line):
        """A shell call that really runs. It may put only the sandbox's own files at risk."""
        with self.call("./script" if "git" not in line else "./git-script"):
            done = self.sandbox.run("sh", "-ec", line)
            assert done.returncode == 0, done.stderr

    def write(self, name, content):
        with self.call(tool="Write", file_path=str(self.sandbox.project / name), content=content):
            self.sandbox.write(name, content)

    def prompt(self):
        return self.send("UserPromptSubmit", prompt="Go on")

    @property
    def told_user(self):
        return self.reply.get("systemMessage", "")

    @property
    def told_model(self):
        return self.reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    @property
    def decision(self):
        return self.reply.get("hookSpecificOutput", {}).get("permissionDecision")


def steps():
    """The project's steps, oldest first."""
    return json.loads(verb("history", "--json", "--limit", 0))["steps"][::-1]


def outline():
    """Each step's actor, with the kind of each file's change."""
    return [(step["actor"], {c["path"]: c["kind"] for c in step["changes"]}) for step in steps()]


def tree(top):
    """Every path below `top` but git's own, with its mode and its bytes or target."""
    found = {}
    for folder, folders, files in os.walk(top):
        folders[:] = [name for name in folders if name != ".git"]
        for path in (os.path.join(folder, name) for name in (*folders, *files)):
            mode = os.lstat(path).st_mode
            content = os.readlink(path) if stat.S_ISLNK(mode) else None
            if stat.S_ISREG(mode):
                with open(path, "rb") as file:
                    content = file.read()
            found[os.path.relpath(path, top)] = stat.filemode(mode), content
    return found


def git_state(sandbox, cwd=None):
    """Status, index, refs and stashes, as git itself reports them."""
    line = "git status -sb --ignored -uall; git ls-files -sv; git for-each-ref; git stash list --format=%H%gs"
    done = sandbox.run("sh", "-ec", line, cwd=cwd, env={"GIT_OPTIONAL_LOCKS": "0"})
    assert done.returncode == 0, done.stderr
    return done.stdout
