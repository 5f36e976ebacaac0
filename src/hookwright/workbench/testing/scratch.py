"""A copy of the project for hooks that change files. The project itself is only ever read."""

import os
import shutil
import stat
import subprocess
from collections.abc import Iterator
from pathlib import Path

from hookwright.guard.git import Git, GitError
from hookwright.protocol.worktrees import find_root, is_work_tree

MAX_FILES = 200_000
MAX_BYTES = 2_000_000_000
# Hooks need the programs in these, and they are too large to copy.
_DEPENDENCIES = ("node_modules", ".venv", "venv")
# Git sets these for its own hooks. Passed on, they would lead back to the real repository.
GIT_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


class ScratchError(Exception):
    """The copy cannot be made, or cannot hold a file."""


class Scratch:
    """One copy serves a whole run: `reset` undoes only what has changed."""

    def __init__(self, project: Path, base: Path) -> None:
        self.folder = base / "copy" / project.name
        self._project = project
        self._base = base
        self._clone = base / "clone"
        self._has_clone = False

    def reset(self, commands: str) -> None:
        """Make the copy equal to the project, less what git ignores and the hooks' `commands` do not name."""
        try:
            wanted = self._listing(commands)
            self.folder.mkdir(parents=True, exist_ok=True)
            _remove_changed(self.folder, "", wanted)
            for name, original in wanted.items():
                self._place(original, self.folder / name)
        except (OSError, GitError, subprocess.CalledProcessError) as error:
            raise ScratchError(f"{self._project} cannot be copied for the test: {error}") from error

    def own(self, path: str) -> Path:
        """Where a file of the project is in the copy, with no link on the way that leads out of it."""
        original = Path(os.path.normpath(self._project / os.path.expanduser(path)))
        if not original.is_relative_to(self._project):
            raise ScratchError(f"{path} is outside the project, so a test cannot have a scratch copy of it")
        place = self.folder
        for name in original.relative_to(self._project).parts:
            place /= name
            if not (target := Path(os.path.realpath(place))).is_relative_to(self.folder):
                _replace_link(place, target)
        place.parent.mkdir(parents=True, exist_ok=True)
        if original.is_file() and not place.exists():  # git ignores it
            shutil.copy2(original, place)
        return place

    def _listing(self, commands: str) -> dict[str, os.DirEntry[str]]:
        listing, size = {}, 0
        ignored = {name for name in self._ignored() if name not in commands}
        if self._base.is_relative_to(self._project):  # the project holds the temporary folder
            ignored.add(self._base.relative_to(self._project).as_posix())
        for name, entry in _walk(self._project, "", ignored):
            listing[name] = entry
            size += entry.stat(follow_symlinks=False).st_size
            if len(listing) > MAX_FILES or size > MAX_BYTES:
                raise ScratchError(
                    f"{self._project} is too large to copy for the test (over {MAX_FILES:,} files or "
                    f"{MAX_BYTES // 10**9} GB); list what hooks do not need in .gitignore"
                )
        if find_root(str(self._project)):
            self._make_clone()
            with os.scandir(self._clone) as entries:
                listing |= {entry.name: entry for entry in entries}
            listing |= _walk(self._clone / ".git", ".git/", set())
        return listing

    def _ignored(self) -> set[str]:
        if not find_root(str(self._project)):
            return set()
        options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
        names = (
            name.rstrip("/")
            for name in Git(str(self._project), timeout=60).run("ls-files", *options).split("\0")
        )
        # Other sessions' worktrees aside, the hooks themselves are needed even if they are private.
        return {name for name in names if name.split("/")[0] != ".claude"} | {".claude/worktrees"}

    def _make_clone(self) -> None:
        """The same history and branch, with no remote that a hook could push to."""
        if self._has_clone:
            return
        self._clone.mkdir(exist_ok=True)
        if is_work_tree(str(self._project)):
            self._git(
                "clone", "--shared", "--no-checkout", "--template=", "-o", "origin", str(self._project), "."
            )
            self._git("remote", "remove", "origin")
            self._git("read-tree", "HEAD", check=False)  # there may be no commit yet
        else:
            self._git("init", "--template=")
        (self._clone / ".git/info").mkdir(exist_ok=True)
        (self._clone / ".git/info/exclude").write_text("\n".join(_DEPENDENCIES), encoding="utf-8")
        self._has_clone = True

    def _git(self, *args: str, check: bool = True) -> None:
        env = {name: value for name, value in os.environ.items() if name not in GIT_LOCATIONS}
        subprocess.run(["git", *args], cwd=self._clone, env=env, capture_output=True, check=check)

    def _place(self, original: os.DirEntry[str], place: Path) -> None:
        if os.path.lexists(place):
            return
        if original.name in _DEPENDENCIES:
            place.symlink_to(original.path)
        elif original.is_symlink():
            target = Path(os.path.realpath(original))
            inside = target.is_relative_to(self._project)
            place.symlink_to(self.folder / target.relative_to(self._project) if inside else target)
        elif original.is_dir():
            place.mkdir()
        elif original.is_file():
            shutil.copy2(original, place)


def _walk(folder: Path | str, prefix: str, ignored: set[str]) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Each entry by its relative name, folders before their content."""
    with os.scandir(folder) as scan:
        entries = list(scan)
    for entry in entries:
        name = prefix + entry.name
        if entry.name in _DEPENDENCIES:
            yield name, entry
        elif entry.name != ".git" and name not in ignored:
            yield name, entry
            if entry.is_dir(follow_symlinks=False):
                yield from _walk(entry.path, f"{name}/", ignored)


def _remove_changed(folder: Path | str, prefix: str, wanted: dict[str, os.DirEntry[str]]) -> None:
    with os.scandir(folder) as scan:
        entries = list(scan)
    for entry in entries:
        original = wanted.get(prefix + entry.name)
        if not entry.is_dir(follow_symlinks=False):
            if original is None or entry.is_symlink() or _stamp(entry) != _stamp(original):
                os.unlink(entry)
        elif original and original.is_dir(follow_symlinks=False) and entry.name not in _DEPENDENCIES:
            _remove_changed(entry.path, f"{prefix}{entry.name}/", wanted)
        else:
            shutil.rmtree(entry)


def _stamp(entry: os.DirEntry[str]) -> tuple[int, int, int]:
    info = entry.stat(follow_symlinks=False)
    return stat.S_IMODE(info.st_mode), info.st_size, info.st_mtime_ns


def _replace_link(link: Path, target: Path) -> None:
    """A linked file becomes a copy, and a linked folder a folder of links."""
    link.unlink()
    if target.is_dir():
        link.mkdir()
        for child in target.iterdir():
            (link / child.name).symlink_to(child)
    elif target.is_file():
        shutil.copy2(target, link)
