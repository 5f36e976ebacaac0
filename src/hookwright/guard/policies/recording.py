"""Finds the secrets that a commit would record or a push would publish."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence

from hookwright.git import diffs
from hookwright.git.diffs import FileDiff
from hookwright.git.runner import Git, GitError
from hookwright.guard.context import CallContext
from hookwright.guard.effects import Delete, Harm, Record, Step, listed
from hookwright.guard.repository import pathspec_test
from hookwright.secrets.contents import holds_only_settings, is_encrypted, secrets_of
from hookwright.secrets.files import is_test_data
from hookwright.secrets.known import read_secret_file
from hookwright.secrets.masking import Masker
from hookwright.secrets.scope import Scope
from hookwright.snapshots.old_secrets import masker_for
from hookwright.system.resident import before_slow_work

MAX_COMMITS = 200
# Past this, further new files are known by their names only.
MAX_NEW_TEXT = 20_000_000

_INSTEAD = {
    "commit": "Leave the file out and list it in .gitignore, or read the value from the environment.",
    "push": "Rewrite those commits without it first. A later commit would leave it in the history.",
}


class Recording:
    """Follows the steps of one call. `is_secret` tells secret files by their absolute paths."""

    def __init__(self, context: CallContext, scope: Scope, is_secret: Callable[[str], bool]) -> None:
        self._context = context
        self._scope = scope
        self._is_secret = is_secret

    def harms(self, steps: Sequence[Step]) -> Iterator[Harm]:
        """Raises `GitError`."""
        staging: list[Record] = []
        for step in steps:
            record = step.effect
            if isinstance(record, Delete) and record.path.known:
                staging.append(Record("delete", "", [self._context.located(record.path)]))
            elif isinstance(record, Record) and record.action not in _INSTEAD:
                staging.append(record)
            elif isinstance(record, Record) and (places := self._places(record, staging)):
                consequence = f"{record.action} the secret in {listed(places)}"
                yield Harm("secret-commit", consequence, _INSTEAD[record.action])

    def _places(self, record: Record, staging: Sequence[Record]) -> list[str]:
        root = record.root
        if repository := self._context.repository(root):
            git = repository.git
            if record.action == "push":
                newest = ("--ignore-missing", f"--max-count={MAX_COMMITS}")
                sources = [*record.paths, *(["HEAD"] if repository.previous_branch else [])]
                return self._secrets(git, diffs.log(git, *newest, *sources, "--not", "--remotes", "--"))
            return self._secrets(git, self._committed(git, staging))
        if not os.path.isdir(root):
            return []
        with tempfile.TemporaryDirectory() as empty:  # stands in for the repository that the line will make
            Git(empty, self._context.env, trusted=True).call("init", "--bare", "--template=")
            git = Git(root, self._context.env, variables={"GIT_DIR": empty, "GIT_WORK_TREE": root})
            return self._secrets(git, self._committed(git, staging))

    def _committed(self, git: Git, staging: Sequence[Record]) -> list[FileDiff]:
        """What the index will hold by the time of the commit."""
        root = git.folder
        files = {f"{root}/{file.path}": file for file in diffs.diff(git, "--cached")}
        deleted: list[str] = []
        has_unstaged = False
        for record in staging:
            if record.action == "delete":
                deleted += record.paths
            elif record.root == root:
                within, is_deleted = pathspec_test(record.paths), pathspec_test(deleted)
                files = {path: file for path, file in files.items() if not within(path)}
                has_unstaged = has_unstaged or record.action == "unstage"
                if record.action == "stage":
                    # An ignored file that has left the index does not come back.
                    ignored = self._listed(git, "--cached", "--ignored") if has_unstaged else []
                    for file in self._in_work_tree(git, record):
                        if file.path not in ignored and not is_deleted(f"{root}/{file.path}"):
                            files[f"{root}/{file.path}"] = file
        return list(files.values())

    def _listed(self, git: Git, *args: str) -> list[str]:
        """`git ls-files`, counting what the line itself adds to .gitignore."""
        added = self._context.earlier.written.get(f"{git.folder}/.gitignore", "").split("\n")
        exclusions = ("--exclude-standard", *(f"--exclude={line}" for line in added if line.strip()))
        return git.run("ls-files", "-z", *exclusions, *args).split("\0")[:-1]

    def _in_work_tree(self, git: Git, record: Record) -> Iterator[FileDiff]:
        root, written = git.folder, self._context.earlier.written
        paths = [path for path in record.paths if f"{path}/".startswith(f"{root}/")]
        if not paths:
            return
        try:
            yield from diffs.diff(git, "HEAD", "--", *paths)
        except GitError:  # there is no commit yet
            yield from diffs.diff(git, git.run("hash-object", "-t", "tree", "--stdin").strip(), "--", *paths)
        if record.reach == "tracked":
            return
        if record.reach == "ignored":
            names = git.run("ls-files", "-z", "--others", "--", *paths).split("\0")[:-1]
        else:
            names = self._listed(git, "--others", "--", *paths)
        for path in filter(pathspec_test(paths), written):
            if record.reach == "ignored" or not git.run("check-ignore", path, accept=(0, 1)):
                names.append(path[len(root) + 1 :])
        if names:
            before_slow_work()
        room = MAX_NEW_TEXT
        for name in names:
            path = f"{root}/{name}"
            if not os.path.islink(path):
                text = written.get(path) or (read_secret_file(path) if room > 0 else "")
                room -= len(text)
                yield FileDiff(name, dict(enumerate(text.split("\n"), 1)), is_new=True)

    def _secrets(self, git: Git, files: Sequence[FileDiff]) -> list[str]:
        """The first place in each file that has a secret. No value is named."""
        if not files:
            return []
        masker = masker_for(self._scope, self._context.cwd)
        # What is only moved is in the history already.
        removed = "\n".join(file.removed for file in files if not file.commit)
        places = ((file, self._place(file, git.folder, masker, removed + file.removed)) for file in files)
        return [
            place + (f" in commit {file.commit}" if file.commit else "")
            for file, place in places
            if place and not _is_filtered(git, file.path)
        ]

    def _place(self, file: FileDiff, root: str, masker: Masker, removed: str) -> str | None:
        path, text = f"{root}/{file.path}", "\n".join(file.added.values())
        if self._scope.allows(path):
            return None
        is_secret = self._is_secret(path) and not is_encrypted(text)
        own = secrets_of(file.path, text) if is_secret else []
        spans = (Masker([*masker.secrets, *own]) if own else masker).find(text)
        for start, end, label in spans:
            if text[start:end] not in removed and (label in masker.labels or not is_test_data(file.path)):
                line = list(file.added)[text.count("\n", 0, start)]
                return f"{self._context.show(path)}:{line} ({label})"
        if is_secret and file.is_new and not holds_only_settings(file.path, text):
            return self._context.show(path)
        return None


def _is_filtered(git: Git, path: str) -> bool:
    """git-crypt and its kin encrypt a file on its way into the repository."""
    return "crypt" in git.run("check-attr", "filter", "--", path).rpartition(":")[2]
