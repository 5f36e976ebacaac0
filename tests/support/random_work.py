"""Seeded sequences of an agent's and a user's changes, with the checks that undo must pass on any of them."""

import contextlib
import os
import random
import shutil
from unittest import mock

from hookwright.snapshots import watcher
from tests.support.undoing import Session, git_state, outline, steps, tree
from tests.support.verbs import verb

NAMES = ("a", "b", "c d", "é", "ignored")
GIT = (
    "git add -A",
    "git add -A; git commit -qm Work",
    "git commit -qam Tracked",
    "git stash -qu",
    "git stash pop -q",
    "git stash drop -q",
    "git reset -q --hard",
    "git reset -q --hard HEAD~",
    "git reset -q --soft HEAD~",
    "git clean -qfdx",
    "git switch -qC side",
    "git checkout -qf main",
    "git branch -qD side",
    "git tag -f mark",
    "git gc -q --prune=now",
)


class Work:
    """Random changes to a sandbox's project. No change follows a link, so none leaves it."""

    def __init__(self, sandbox, seed):
        self.sandbox = sandbox
        self.random = random.Random(seed)

    def path(self, *, existing=False):
        if existing and (paths := sorted(tree(self.sandbox.project))):
            return self.sandbox.project / self.random.choice(paths)
        path = self.sandbox.project
        for _ in range(self.random.randint(0, 2)):
            path /= self.random.choice(NAMES)
            if path.is_symlink() or path.is_file():  # a file gives way to a folder
                path.unlink()
            path.mkdir(exist_ok=True)
        return path / self.random.choice(NAMES)

    def text(self):
        return "".join(f"{self.random.getrandbits(32):08x}\n" for _ in range(self.random.randint(0, 6)))

    def write(self):
        path = self.path()
        if path.is_symlink() or path.is_dir():
            remove(path)
        path.write_text(self.text())

    def append(self):
        if (path := self.path(existing=True)).is_file() and not path.is_symlink():
            with path.open("a") as file:
                file.write(self.text())

    def delete(self):
        remove(self.path(existing=True))

    def rename(self):
        source, target = self.path(existing=True), self.path()
        if (
            os.path.lexists(source)
            and source not in (target, *target.parents)
            and target not in source.parents
        ):
            remove(target)
            source.rename(target)

    def chmod(self):
        if (path := self.path(existing=True)).exists() and not path.is_symlink():
            path.chmod(self.random.choice((0o700, 0o755) if path.is_dir() else (0o600, 0o644, 0o755)))

    def link(self):
        remove(path := self.path())
        path.symlink_to(self.random.choice(NAMES))

    def folder(self):
        remove(path := self.path())
        path.mkdir()

    def git(self):
        self.sandbox.run("sh", "-ec", self.random.choice(GIT))  # Some fail, which is part of the work.

    def change(self):
        kinds = (
            self.write,
            self.write,
            self.append,
            self.delete,
            self.rename,
            self.chmod,
            self.link,
            self.folder,
        )
        for _ in range(self.random.randint(1, 4)):
            self.random.choice((*kinds, self.git, self.git))()


def remove(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif os.path.lexists(path):
        path.unlink()


@contextlib.contextmanager
def scanning(sandbox):
    """A second store of the same project, which has no watcher."""
    state = {"HOOKWRIGHT_STATE_DIR": str(sandbox.base / "scanned")}
    with mock.patch.dict(os.environ, state), mock.patch.dict(watcher._watchers, clear=True):
        yield


def check(sandbox, seed, calls=6):
    """Play a sequence in the current folder's project, and take it back. Returns the number of steps."""
    work, agent = Work(sandbox, seed), Session(sandbox)

    def state():
        return tree(sandbox.project), git_state(sandbox)

    sandbox.write(".gitignore", "ignored\n")
    for _ in range(5):
        work.write()
    sandbox.commit_all()
    work.change()
    watcher.start(str(sandbox.project))
    states = [state()]
    for _ in range(calls):
        call = agent.begin("./git-and-more")
        with scanning(sandbox):
            agent.send("PreToolUse", **call)
        states.append(state())
        work.change()
        agent.end(call)
        with scanning(sandbox):
            agent.end(call)
        states.append(state())
        if work.random.random() < 0.5:
            work.random.choice((work.write, work.append, work.delete))()
    last = work.path()
    remove(last)
    last.write_text("the user's last word\n")
    agent.prompt()
    with scanning(sandbox):
        agent.prompt()
        scanned = outline()
    assert outline() == scanned, f"the watcher found {outline()}, and the scan {scanned}"

    recorded, final = steps(), state()
    if agents := [step["step"] for step in recorded if step["actor"] == "agent"]:
        verb("undo", "--since", agents[0], status=None)
        assert last.read_text() == "the user's last word\n"
        if (undo := steps()[-1])["actor"] == "undo":
            verb("undo", undo["step"])
        assert state() == final, "undoing the undo changed something"
    for step in reversed(recorded):
        verb("undo", step["step"])
        assert state() in states, f"undoing step {step['step']} gave a state that never was"
    assert state() == states[0]
    return len(recorded)
