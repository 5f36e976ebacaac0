"""A copy of the project for hooks that change files. The project itself is only ever read."""

import contextlib
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

from hookwright.catalog.dependencies import (
    DEPENDENCY_FOLDERS,
    NODE_MODULES,
    PACKAGE_CACHES,
    VIRTUAL_ENVIRONMENTS,
)
from hookwright.git.checkouts import checkouts, common_dir_of, find_root
from hookwright.git.runner import GitError
from hookwright.workbench.relocation import relocated
from hookwright.workbench.testing import clone, environments

MAX_FILES = 200_000
MAX_BYTES = 2_000_000_000
# Of each file or folder that git ignores, a hook that judges a call sees this much.
_SAMPLE_FILES, _SAMPLE_BYTES = 100, 1_000_000

_Stamp = tuple[int, int, int]


class ScratchError(Exception):
    """The copy cannot be made, or cannot hold a file."""


class TooLargeError(ScratchError):
    """The project is over the limits of a copy."""


class _Original(NamedTuple):
    """A file or folder that the copy has, or has a link to."""

    entry: os.DirEntry[str]
    kind: Literal["folder", "link", "file", "environment"]
    stamp: _Stamp | None = None  # of a file


_Originals = Iterator[tuple[str, _Original]]
_Lister = Callable[[os.DirEntry[str], str], _Originals]


class Scratch:
    """One copy serves a whole run: `reset` undoes only what has changed."""

    def __init__(self, project: Path, base: Path, *, rescans: bool) -> None:
        root = find_root(str(project))
        self._root = Path(root) if root else None
        top = base / "copy" / (self._root or project).name
        self.folder = top / project.relative_to(self._root or project)
        self._git_folder = top / ".git" if root else None
        self._project = project
        self._base = base
        self._originals: dict[str, _Original] = {}
        self._rescans = rescans
        self._listings: dict[tuple[str, bool, bool], dict[str, _Original]] = {}
        self._copies_packages = False

    def reset(self, commands: str, *, is_question: bool, copy_packages: bool) -> None:
        """Make the copy equal to the project, less what git ignores and the hooks' `commands` do not name.

        For a question about a call or prompt, it also has the remotes and a sample of the ignored files.
        Installed packages are links, until a call has `copy_packages` and they fit.
        """
        self._copies_packages |= copy_packages
        key = commands, is_question, self._copies_packages
        try:
            if self._rescans or key not in self._listings:
                self._listings[key] = self._listing(commands, samples=is_question)
            self._originals = self._listings[key]
            self._mirror(self.folder, self._originals)
            if self._git_folder:
                wanted = {
                    name: one
                    for name, one in self._repository.items()
                    if is_question or name != clone.REMOTES
                }
                self._mirror(self._git_folder, wanted)
        except (OSError, GitError) as error:
            raise ScratchError(f"{self._project} cannot be copied to {self._base.parent}: {error}") from error

    def redirect(self, scripts: Iterable[Path]) -> None:
        """In the copies of these scripts, make the project's own path lead to the copy."""
        for script in scripts:
            if not (script.is_relative_to(self._project) and script.is_file()):
                continue
            text = os.fsdecode(script.read_bytes())
            if (new := self.moved(text)) == text:
                continue
            place = self.own(str(script))
            mode = place.stat().st_mode
            place.unlink()  # it may be read-only
            place.write_bytes(os.fsencode(new))
            place.chmod(mode)
            if self._root:
                clone.hide_changes(self.folder, place)

    def moved(self, value: Any) -> Any:
        """A JSON value in which the project's path, whole or from the home folder, is the copy's."""
        spellings = [str(self._project)]
        if (home := Path.home().resolve()) in self._project.parents:
            below = self._project.relative_to(home).as_posix()
            spellings += [f"{start}/{below}" for start in ("~", "$HOME", "${HOME}", '"$HOME"')]
        for spelling in spellings:
            value = relocated(value, spelling, str(self.folder))
        return value

    def real_places(self) -> set[Path]:
        """The real paths of the project, its repository, and whatever its links lead to."""
        places: list[str | Path] = [self._project]
        if self._root:
            places += [self._root, common_dir_of(str(self._root)), *checkouts(str(self._root))]
        entries = (original.entry for original in self._originals.values())
        places += [
            entry.path
            for entry in entries
            if entry.is_symlink() and (os.path.isfile(entry) or os.path.isdir(entry))
        ]
        return {Path(os.path.realpath(place)) for place in places}

    def installed(self) -> set[Path]:
        """The real folders of the project's packages and virtual environments."""
        return {
            Path(entry)
            for entry, kind, _ in self._originals.values()
            if kind == "environment" or (kind == "folder" and _holds_dependencies(entry))
        }

    def own(self, path: str) -> Path:
        """Where a file of the project is in the copy, with no link on the way that leads out of it."""
        if "\0" in path:
            raise ScratchError(f"{path!r} has a null character, which no file's name can")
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

    def _listing(self, commands: str, *, samples: bool) -> dict[str, _Original]:
        limits = self._left_out(commands, samples=samples)
        if self._copies_packages:
            with contextlib.suppress(TooLargeError):
                return self._within_limits(_walk(self._project, "", limits, _packages))
        return self._within_limits(_walk(self._project, "", limits, _links))

    def _within_limits(self, originals: _Originals) -> dict[str, _Original]:
        listing, size = {}, 0
        for name, original in originals:
            listing[name] = original
            size += original.entry.stat(follow_symlinks=False).st_size * (original.kind == "file")
            if len(listing) > MAX_FILES or size > MAX_BYTES:
                raise TooLargeError(
                    f"{self._project} is too large to copy for the test (over {MAX_FILES:,} files or "
                    f"{MAX_BYTES // 10**9} GB); list what hooks do not need in .gitignore"
                )
        return listing

    def _left_out(self, commands: str, *, samples: bool) -> dict[str, int]:
        """The files and folders that are not copied whole, each with the number of entries that are."""
        ignored = clone.ignored(self._project) if self._root else set()
        # Other sessions' worktrees aside, the hooks themselves are needed even if they are private.
        names = {name for name in ignored if name.split("/")[0] != ".claude" and name not in commands}
        limits = dict.fromkeys(names, _SAMPLE_FILES if samples else 0) | {".claude/worktrees": 0}
        if self._base.is_relative_to(self._project):  # the project holds the temporary folder
            limits[self._base.relative_to(self._project).as_posix()] = 0
        return limits

    @cached_property
    def _repository(self) -> dict[str, _Original]:
        assert self._root
        clone.make_clone(self._base / "clone", self._root, self._project, DEPENDENCY_FOLDERS)
        return dict(_walk(self._base / "clone/.git", "", {}, _links))

    def _mirror(self, folder: Path, wanted: Mapping[str, _Original]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        kept = self._remove_changed(folder, wanted)
        for name, original in wanted.items():
            if name not in kept:
                self._place(original, folder / name)

    def _remove_changed(self, top: Path, wanted: Mapping[str, _Original]) -> set[str]:
        """Remove what differs from the original, and return the names of what is left."""
        kept, pending = set(), [(str(top), "")]
        while pending:
            folder, prefix = pending.pop()
            for entry in _entries(folder):
                original = wanted.get(name := prefix + entry.name)
                if not entry.is_dir(follow_symlinks=False):
                    if original is None or entry.is_symlink() or _stamp(entry.stat()) != original.stamp:
                        os.unlink(entry)
                    else:
                        kept.add(name)
                elif original and original.kind == "folder":
                    kept.add(name)
                    pending.append((entry.path, f"{name}/"))
                elif Path(entry) != self._git_folder:
                    shutil.rmtree(entry)
        return kept

    def _place(self, original: _Original, place: Path) -> None:
        entry = original.entry
        if original.kind == "folder":
            place.mkdir()
        elif original.kind == "environment":
            environments.layer(Path(entry), place)
        elif original.kind == "link":
            place.symlink_to(entry.path)
        elif entry.is_symlink():
            target = Path(os.path.realpath(entry))
            inside = target.is_relative_to(self._project)
            place.symlink_to(self.folder / target.relative_to(self._project) if inside else target)
        elif entry.is_file():
            shutil.copy2(entry, place)


def _walk(folder: Path | str, prefix: str, limits: Mapping[str, int], packages: _Lister) -> _Originals:
    """Each original by its relative name, folders before their content. `packages` lists installed ones."""
    for entry in _entries(folder):
        name = prefix + entry.name
        if entry.is_dir() and environments.is_environment(entry.path):
            yield name, _Original(entry, "environment")
        elif _holds_dependencies(entry):
            yield from packages(entry, name)
        elif entry.name == ".git" or not (entry.is_symlink() or os.access(entry, os.R_OK)):
            continue
        elif name in limits:
            sample = islice(_tree(entry, name, limits, packages), limits[name])
            yield from (one for one in sample if not _is_large(one[1]))
        else:
            yield from _tree(entry, name, limits, packages)


def _tree(entry: os.DirEntry[str], name: str, limits: Mapping[str, int], packages: _Lister) -> _Originals:
    if entry.is_dir(follow_symlinks=False):
        yield name, _Original(entry, "folder")
        yield from _walk(entry.path, f"{name}/", limits, packages)
    else:
        yield name, _file(entry)


def _file(entry: os.DirEntry[str]) -> _Original:
    return _Original(entry, "file", _stamp(entry.stat(follow_symlinks=False)))


def _is_large(original: _Original) -> bool:
    return original.kind == "file" and original.entry.stat(follow_symlinks=False).st_size > _SAMPLE_BYTES


def _holds_dependencies(entry: os.DirEntry[str]) -> bool:
    """Whether this is a folder of installed packages, which hooks need though git ignores it."""
    if entry.name in VIRTUAL_ENVIRONMENTS:  # a package of the project may have the same name
        return any(os.path.isdir(os.path.join(entry, programs)) for programs in ("bin", "Scripts"))
    return entry.name == NODE_MODULES and entry.is_dir()


def _packages(folder: os.DirEntry[str], name: str) -> _Originals:
    """A folder of installed packages with all its files but caches."""
    yield name, _Original(folder, "folder")
    yield from _walk(folder.path, f"{name}/", {f"{name}/{cache}": 0 for cache in PACKAGE_CACHES}, _packages)


def _links(folder: os.DirEntry[str], name: str) -> _Originals:
    """A folder of links. Through one link to all of it, a hook's `npm ci` would empty the real one."""
    yield name, _Original(folder, "folder")
    for entry in _entries(folder.path):
        if folder.name == NODE_MODULES and entry.name.startswith(("@", ".bin")) and entry.is_dir():
            yield from _links(entry, f"{name}/{entry.name}")
        elif entry.name not in PACKAGE_CACHES:
            # A workspace's link to one of its own packages must lead into the copy.
            yield (
                f"{name}/{entry.name}",
                _Original(entry, "link") if entry.is_dir(follow_symlinks=False) else _file(entry),
            )


def _entries(folder: Path | str) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as scan:
        return list(scan)


def _stamp(info: os.stat_result) -> _Stamp:
    return info.st_mode, info.st_size, info.st_mtime_ns


def _replace_link(link: Path, target: Path) -> None:
    """A linked file becomes a copy, and a linked folder a folder of links."""
    link.unlink()
    if target.is_dir():
        link.mkdir()
        for child in target.iterdir():
            (link / child.name).symlink_to(child)
    elif target.is_file():
        shutil.copy2(target, link)
