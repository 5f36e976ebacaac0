"""Tracks a repository's unsaved work, including the effects of earlier commands on the line."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from hookwright.git import checkouts
from hookwright.git.blobs import is_blob, is_lfs_object
from hookwright.git.index import Index
from hookwright.git.runner import Git
from hookwright.git.status import PathStatus, status
from hookwright.guard.effects import RefChange, Save
from hookwright.system.files import read_start
from hookwright.system.paths import composed, is_within, posix

# More paths than this are asked about through the folder that they share.
_MAX_PATHSPECS = 100
_MAX_LOOKUPS = 20_000


class Entry(NamedTuple):
    """A path whose content is in no commit. An untracked or ignored one may be a folder."""

    path: str
    staged: bool = False
    unstaged: bool = False
    untracked: bool = False
    ignored: bool = False
    conflicted: bool = False
    skipped: bool = False
    """Whether it has `--skip-worktree` set, so that git leaves its changes alone."""
    top: str = ""
    """The untracked or ignored folder around it, if git named that instead."""

    @property
    def tracked(self) -> bool:
        """Whether git knows the path."""
        return not (self.untracked or self.ignored)


def pathspec_test(specs: Sequence[str]) -> Callable[[str], bool]:
    """Whether a path is within absolute pathspecs, in which `*` also crosses folders."""
    literal = set(specs)
    wild = [spec for spec in specs if "*" in spec or "?" in spec or "[" in spec]
    return lambda path: (
        not literal.isdisjoint(_upwards(path)) or any(fnmatchcase(path, spec) for spec in wild)
    )


def _upwards(path: str) -> Iterable[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]


class Repository:
    """One work tree, for the length of one call."""

    def __init__(self, root: str, env: Mapping[str, str]) -> None:
        self.root = root
        self.git = Git(root, env)
        self.committed_on: set[str | None] = set()
        """The branches that the line has added commits to."""
        self.anchors: list[str] = []
        """The revisions that the line has given a new branch or tag, or pushed."""
        self.upstreams: dict[str, str] = {}
        """For each branch that the line creates or sets up, the revision that it follows."""
        self.previous_branch: str | None = None
        self.applied_stash = False
        self.has_dropped_stash = False
        self._asked: set[str] = set()
        self._flagged: dict[str, Entry | None] = {}
        self._listed = 0
        self._entries: dict[str, Entry] = {}

    @cached_property
    def git_folder(self) -> str:
        """The work tree's own `.git` folder, which a linked work tree or submodule keeps elsewhere."""
        return posix(checkouts.git_dir_of(self.root))

    @cached_property
    def branch(self) -> str | None:
        """The branch checked out, if any. It follows the switches of the line."""
        head = checkouts.head_of(self.root)
        if head.endswith("/.invalid"):  # the reftable format keeps HEAD elsewhere
            head = "ref: " + self.git.run("symbolic-ref", "-q", "HEAD", accept=(0, 1)).strip()
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else None

    @cached_property
    def refs(self) -> list[str]:
        """Every branch and the stash, by full name."""
        return self.git.run("for-each-ref", "--format=%(refname)", "refs/heads", "refs/stash").splitlines()

    @property
    def branches(self) -> list[str]:
        """The local branches."""
        return [ref.removeprefix("refs/heads/") for ref in self.refs if ref.startswith("refs/heads/")]

    @cached_property
    def submodules(self) -> list[str]:
        """The submodules that are checked out."""
        return checkouts.submodules(self.root)

    def apply(self, change: RefChange) -> None:
        """Note what a command of the line does to the branches. Only the reducer calls this."""
        if change.kind == "switch":
            self.previous_branch, self.branch = self.branch, change.name
        elif change.kind == "rename":
            self.branch = change.name
        elif change.kind == "commit":
            self.committed_on.add(self.branch)
        elif change.kind == "anchor":
            self.anchors.append(change.name or "HEAD")
        elif change.kind == "track":
            self.upstreams[change.name or self.branch or ""] = change.upstream
        else:
            self.applied_stash = change.kind == "apply-stash"
            self.has_dropped_stash |= not self.applied_stash

    def default_branch(self, remote: str) -> str | None:
        """The branch that the remote's HEAD pointed to when it was last recorded."""
        return checkouts.default_branch(self.root, remote)

    def last_left(self) -> str | None:
        """The branch that `git switch -` goes back to."""
        name = self.git.run("rev-parse", "--symbolic-full-name", "@{-1}", accept=(0, 128)).strip()
        return name.removeprefix("refs/heads/") if name.startswith("refs/heads/") else None

    def setting(self, key: str) -> str | None:
        """The value of a configuration key."""
        return self.git.config.get(key, [None])[-1]

    def look_at(self, paths: Iterable[str]) -> None:
        """Ask git about all of `paths` at once, so that `unsaved` need not ask about each."""
        new = [path for path in dict.fromkeys(paths) if not self._has_seen(path)]
        if not new:
            return
        for item in status(self.git, self._pathspecs(new), ignored=True).paths:
            if entry := self._entry(item):
                self._entries[composed(entry.path)] = entry
        self._asked.update(new)
        changed = [e.path for e in self._entries.values() if e.unstaged and not (e.staged or e.conflicted)]
        if changed and self._uses_lfs():
            self._drop_unchanged_lfs_files(changed)

    def _uses_lfs(self) -> bool:
        return "filter=lfs" in read_start(f"{self.root}/.gitattributes") or os.path.isdir(
            f"{self.git_folder}/lfs"
        )

    def _drop_unchanged_lfs_files(self, changed: Sequence[str]) -> None:
        """With filters off, git takes a file of Git LFS for changed as soon as its time is."""
        search = ("--cached", "-z", "--no-line-number", "--no-color", "-e", "^oid sha256:", "--")
        listing = self.git.run("grep", *search, *self._pathspecs(changed), accept=(0, 1))
        for name, sha256 in re.findall(r"(?m)^(.+)\0oid sha256:(\w+)", listing):
            if (path := f"{self.root}/{name}") in changed and is_lfs_object(path, sha256):
                del self._entries[composed(path)]

    def may_track(self, sign: str) -> bool:
        """False if no tracked path holds this text. The index is searched, which starts no process."""
        return self._index.may_hold(sign.removeprefix(f"{self.root}/"))

    @cached_property
    def _index(self) -> Index:
        return Index(self.git_folder)

    def overlooked(self, path: str) -> Iterator[Entry]:
        """The changed files at or below `path` that git was told not to look at. No save takes them."""
        if not self._index.may_overlook(path[len(self.root) :].lstrip("/")):
            return
        self.look_at([path])
        if self._listed != len(self._asked):
            self._listed = len(self._asked)
            listing = self.git.run("ls-files", "-vsz", "--", *self._pathspecs([*self._asked]))
            for flag, blob, name in re.findall(r"\0([a-zS]) \d+ (\w+) 0\t([^\0]+)", f"\0{listing}"):
                file = f"{self.root}/{name}"
                if file not in self._flagged and os.path.isfile(file):
                    entry = Entry(file, unstaged=True, skipped=flag in "sS")
                    self._flagged[file] = None if is_blob(file, [blob]) else entry
        yield from (entry for entry in self._flagged.values() if entry and is_within(entry.path, path))

    def resolved(self) -> list[str]:
        """The files of an unfinished merge in which someone has worked the conflict out by hand."""
        sides: dict[str, set[str]] = {}
        for listing in ("--unmerged", "--resolve-undo"):
            for blob, name in re.findall(r"(\w+) [23]\t([^\0]+)", self.git.run("ls-files", "-z", listing)):
                sides.setdefault(f"{self.root}/{name}", set()).add(blob)
        return [
            path
            for path, blobs in sides.items()
            if os.path.isfile(path)
            and "\n<<<<<<< " not in f"\n{read_start(path)}"
            and not is_blob(path, blobs)
        ]

    def is_in(self, *states: str) -> bool:
        """Whether one of the files or folders is there that mark an unfinished merge or rebase."""
        return any(os.path.exists(f"{self.git_folder}/{name}") for name in states)

    def unsaved(self, path: str, saves: Sequence[Save] = ()) -> list[Entry]:
        """The entries at or below `path` once `saves` have run."""
        self.look_at([path])
        # Where a folder around `path` is untracked or ignored, git names only that.
        around = ((top, self._entries.get(composed(top))) for top in _upwards(path))
        holders = (entry._replace(path=path, top=top) for top, entry in around if entry)
        entries = list(islice(holders, 1))
        if os.path.isdir(path):
            inside = f"{composed(path)}/"
            entries += (entry for key, entry in self._entries.items() if key.startswith(inside))
        return _after(entries, [save for save in saves if save.root == self.root])

    def tracked(self, *paths: str) -> list[str]:
        """The files in the index at or below `paths`."""
        return self._paths(self.git.run("ls-files", "-z", "--", *self._pathspecs(paths)))

    def committed(self, paths: Sequence[str]) -> list[str]:
        """The files in the last commit at or below `paths`."""
        # Before the first commit there is no HEAD, which is status 128.
        specs = self._pathspecs(paths)
        listing = self.git.run("ls-tree", "-rz", "--name-only", "HEAD", "--", *specs, accept=(0, 128))
        as_asked = {composed(path): path for path in paths}
        return [as_asked.get(composed(path), path) for path in self._paths(listing)]

    def published(self, paths: Sequence[str]) -> list[str]:
        """The committed files that a remote has, as far as is known here. If none is known, all of them."""
        committed = self.committed(paths)
        listing = self.git.run("for-each-ref", "--format=%(objectname)", "refs/remotes") if committed else ""
        tips = set(listing.split())
        if not tips or len(tips) * len(committed) > _MAX_LOOKUPS or "\n" in "".join(committed):
            return committed
        asked = [(path, f"{tip}:{path[len(self.root) + 1 :]}\n") for path in committed for tip in tips]
        question = os.fsencode("".join(name for _, name in asked))
        answers = self.git.call("cat-file", "--batch-check=%(objecttype)", stdin=question).splitlines()
        present = {
            path for (path, _), line in zip(asked, answers, strict=True) if not line.endswith(b" missing")
        }
        return [path for path in committed if path in present]

    def stranded(self, revisions: Sequence[str], gone: Collection[str], kept: Sequence[str] = ()) -> int:
        """How many commits of `revisions` nothing else would reach without the branches in `gone`."""
        excluded = [f"--exclude={branch}" for branch in gone]
        others = [*excluded, "--branches", "--tags", *excluded, "--remotes"]
        safe = [revision for revision in (*kept, *self.anchors) if not revision.startswith("-")]
        return int(
            self.git.run("rev-list", "--count", "--ignore-missing", *revisions, "--not", *safe, *others, "--")
        )

    def unpushed(self) -> int:
        """How many commits exist in this repository alone."""
        return int(
            self.git.run("rev-list", "--count", "--branches", "--glob=refs/stash*", "--not", "--remotes")
        )

    def _has_seen(self, path: str) -> bool:
        return not self._asked.isdisjoint(_upwards(path))

    def _pathspecs(self, paths: Sequence[str]) -> list[str]:
        if len(paths) > _MAX_PATHSPECS:
            paths = [posix(os.path.commonpath(paths))]
        return [":(literal)" + (path[len(self.root) :].lstrip("/") or ".") for path in paths]

    def _paths(self, listing: str) -> list[str]:
        return [f"{self.root}/{name}" for name in listing.split("\0") if name]

    def _entry(self, item: PathStatus) -> Entry | None:
        path = f"{self.root}/{item.path.rstrip('/')}"
        if item.state in ("untracked", "ignored"):
            return Entry(path, untracked=item.state == "untracked", ignored=item.state == "ignored")
        if item.state == "conflicted":
            return Entry(path, unstaged=True, conflicted=True)
        # A deletion holds no content, so undoing one loses nothing.
        entry = Entry(path, staged=item.staged not in " D", unstaged=item.unstaged not in " D")
        return entry if entry.staged or entry.unstaged else None


def _takes(save: Save, entry: Entry) -> bool:
    if save.paths and not pathspec_test(save.paths)(entry.path):
        return False
    if save.reach == "staged":
        return entry.staged
    if save.reach == "unstaged":
        return entry.unstaged and not entry.staged
    return entry.tracked or save.reach == "ignored" or (entry.untracked and save.reach == "untracked")


def _after(entries: list[Entry], saves: Sequence[Save]) -> list[Entry]:
    stashed: list[Entry] = []
    for save in saves:
        taken = [entry for entry in entries if _takes(save, entry)]
        left = [entry for entry in entries if not _takes(save, entry)]
        if save.action == "unstash":
            entries, stashed = entries + stashed, []
        elif save.action == "unstage":
            entries = left + [entry._replace(staged=False, unstaged=True) for entry in taken]
        elif save.action == "stage":
            entries = left + [Entry(entry.path, staged=True) for entry in taken]
        elif save.reach == "staged":
            entries = left + [entry._replace(staged=False) for entry in taken if entry.unstaged]
        else:
            entries = left
            stashed += taken if save.action == "stash" else ()
    return entries
